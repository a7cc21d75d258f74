"""Subtitles as a document: the spoken words, with their times."""

import io

from gistnlp.documents.blocks import Block
from gistnlp.documents.conversations import Turn
from gistnlp.documents.conversations.subtitles import is_subtitles, read_subtitles
from gistnlp.documents.conversations.turns import visible_lines
from gistnlp.documents.document import Document
from gistnlp.documents.format import Format, RawDocument
from gistnlp.documents.kinds import PARAGRAPH, TURN
from gistnlp.documents.places import Place

_PAUSE_SECONDS = 2


@Format.register("subtitles")
class Subtitles(Format):
    """WebVTT and SRT, with a block for each turn. Cues are joined, because a sentence often runs over several."""

    suffixes, priority = (".vtt", ".srt"), 90

    def claims(self, raw: RawDocument) -> bool:
        return False  # A file of this name without a cue is still read, as text.

    def accepts(self, raw: RawDocument) -> bool:
        return bool(raw.data) and is_subtitles(raw.opening)

    def read(self, raw: RawDocument) -> Document:
        return _speech(read_subtitles(visible_lines(raw.text), raw.name).report(raw.name, raw.warnings.append))


def _speech(all_cues: list[Turn]) -> Document:
    turns: list[list[Turn]] = []
    for cue in all_cues:
        if turns and _goes_on(turns[-1][-1], cue):
            turns[-1].append(cue)
        else:
            turns.append([cue])
    text, blocks, places = io.StringIO(), [], []
    for cues in turns:
        start, speaker = text.tell(), cues[0].speaker
        prefix = text.write(f"{speaker}: " if speaker else "")
        for cue in cues:
            places.append((start if cue is cues[0] else text.tell(), Place(time=cue.start)))
            text.write(cue.text + ("\n" if cue is cues[-1] else " "))
        blocks.append(Block(TURN if speaker else PARAGRAPH, start, text.tell() - 1, prefix))
    return Document(text.getvalue(), tuple(blocks), places=tuple(places))


def _goes_on(before: Turn, cue: Turn) -> bool:
    """Whether a cue continues a turn: it has the same speaker, and is not a new sentence after a pause."""
    if cue.speaker != before.speaker or cue.start == before.start:
        return False
    return cue.text[0].islower() or (cue.start or 0) - (before.end or 0) < _PAUSE_SECONDS
