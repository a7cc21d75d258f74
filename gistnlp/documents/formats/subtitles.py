"""Subtitles as a document: the spoken words, with their times."""

import io

from gistnlp.documents.blocks import Block
from gistnlp.documents.conversations import Turn, subtitle_turns
from gistnlp.documents.document import Document
from gistnlp.documents.places import Place

_PAUSE_SECONDS = 2


def read_speech(source: str, name: str) -> Document:
    """A block for each turn. Cues are joined, because a sentence often runs over several."""
    turns: list[list[Turn]] = []
    for cue in subtitle_turns(source, name):
        if turns and _goes_on(turns[-1][-1], cue):
            turns[-1].append(cue)
        else:
            turns.append([cue])
    text, blocks, places = io.StringIO(), [], []
    for cues in turns:
        start, speaker = text.tell(), cues[0].speaker
        prefix_end = start + text.write(f"{speaker}: " if speaker else "")
        for cue in cues:
            places.append((start if cue is cues[0] else text.tell(), Place(time=cue.start)))
            text.write(cue.text + ("\n" if cue is cues[-1] else " "))
        blocks.append(Block("turn" if speaker else "prose", start, text.tell() - 1, prefix_end))
    return Document(text.getvalue(), tuple(blocks), name, tuple(places))


def _goes_on(before: Turn, cue: Turn) -> bool:
    """Whether a cue continues a turn: it has the same speaker, and is not a new sentence after a pause."""
    if cue.speaker != before.speaker or cue.start == before.start:
        return False
    return cue.text[0].islower() or (cue.start or 0) - (before.end or 0) < _PAUSE_SECONDS
