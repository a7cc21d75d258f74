"""Finding the turns of a conversation in a text that may just as well be prose."""

import itertools
from collections import Counter

from gistnlp.documents.conversations.layout import Transcript, best_layout
from gistnlp.documents.conversations.turns import Reading
from gistnlp.errors import DataError
from gistnlp.language import word_set
from gistnlp.patterns import deferred

_NOT_NAMES = word_set(
    "note notes nb warning caution important tip hint example examples see source sources summary abstract title "
    "author authors date subject from to cc status type version created license licence doi url ps todo error "
    "update usage default returns args step figure table background methods results conclusion conclusions"
)
_MARKER = deferred(r"(?:#+|[-*+|•]|\(?\w{1,3}[.)](?<!Dr.|Mr.|Ms.|rs.))\s")
_SAMPLE_LINES, _LONGEST_LABEL = 200, 100


def speaker_labels(text: str) -> dict[int, int]:
    """Where each turn's line starts, and where its words do. It is empty unless the text is a conversation."""
    lines = text.split("\n")
    labelled = [
        index for index, line in enumerate(lines) if ":" in line[:_LONGEST_LABEL] or "：" in line[:_LONGEST_LABEL]
    ]
    worded = sum(map(bool, map(str.strip, lines)))
    if len(labelled) < max(2, worded / 10):
        return {}
    try:
        layout, reading = best_layout(Transcript("", "\n".join(lines[labelled[0] : labelled[0] + _SAMPLE_LINES])))
        if not _named_turns(reading):
            return {}
        turns = _named_turns(layout.read(Transcript("", text)))
    except DataError:
        return {}
    speakers = Counter(speaker for speaker, _ in turns.values())
    is_mostly_turns = 2 * len(turns) > worded or (reading.recognised > len(reading.openings) and len(speakers) > 1)
    returning = sum(count for count in speakers.values() if count > 1)
    speakers_return = sum(count > 1 for count in speakers.values()) > 1 and 2 * returning > len(turns) >= worded / 10
    if len(turns) < 2 or not (is_mostly_turns or speakers_return):
        return {}
    starts = list(itertools.accumulate((len(line) + 1 for line in lines), initial=0))
    labels = {}
    for index, (_, words) in turns.items():
        line = lines[index].rstrip()
        if words:
            labels[starts[index]] = starts[index] + max(0, line.rfind(words))
        else:  # The words are on the next line.
            below = lines[index + 1] if index + 1 < len(lines) else ""
            labels[starts[index]] = starts[index + 1] + len(below) - len(below.lstrip())
    return labels


def _named_turns(reading: Reading) -> dict[int, tuple[str, str]]:
    """The speaker and the words of each line that opens a turn, unless the label is one of prose, such as `Note:`."""
    return {
        index: (turn.speaker, turn.text.strip())
        for index, turn in reading.openings.items()
        if turn.speaker and not _MARKER.match(turn.speaker)
        if turn.speaker.split()[0].lower() not in _NOT_NAMES
    }
