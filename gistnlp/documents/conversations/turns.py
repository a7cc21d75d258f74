"""Turns, and the result of parsing a conversation into them."""

import logging
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from gistnlp.files import split_lines, warn_left_out
from gistnlp.patterns import deferred

logger = logging.getLogger(__name__)

# Terminal colours, and the byte-order and direction marks that exports put round names and times.
_INVISIBLE = deferred(r"\x1b\[[0-9;]*[mK]|[\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")


@dataclass(frozen=True)
class Turn:
    """One message, or one stretch of speech. Times are seconds from the start of a recording."""

    speaker: str | None
    text: str
    start: float | None = None
    end: float | None = None


@dataclass
class Reading:
    """The result of parsing a file with one layout."""

    turns: list[Turn] = field(default_factory=list)
    recognised: int = 0
    """How many of the file's lines have a form that is particular to the layout. The highest count wins."""
    left_out: list[tuple[str, str]] = field(default_factory=list)
    """The lines that have words but belong to no turn, as pairs of a location (`line 3`) and the text."""
    openings: Mapping[int, Turn] = field(default_factory=dict)
    """What `from_lines` was given. With these, `compress` finds the turns in the text."""

    @classmethod
    def from_lines(cls, lines: Sequence[str], openings: Mapping[int, Turn], notices: Container[int] = ()) -> Self:
        """Assign each of a file's lines to a turn.

        A line that starts no turn continues the previous one. Lines above the first turn make a turn of their
        own, without a speaker.

        Args:
            lines: The file's lines.
            openings: For the index of each line that opens a turn, the speaker and the words on that line.
            notices: The indices of the lines to leave out, such as `Ann joined`. One may also open a turn.
        """
        reading = cls(recognised=len(openings), openings=openings)
        worded = (index for index, line in enumerate(lines) if index not in notices and any(map(str.isalnum, line)))
        if (first := next(worded, len(lines))) < min(openings, default=0):
            openings = {first: Turn(None, lines[first]), **openings}
        parts: list[list[str]] = []
        for index, line in enumerate(lines):
            if index in openings:
                parts.append([openings[index].text])
            if index in notices or not parts:
                if any(map(str.isalnum, line)):
                    reading.left_out.append((f"line {index + 1}", line.strip()))
            elif index not in openings:
                parts[-1].append(line)
        texts = zip(starts := sorted(openings), map(" ".join, parts), strict=True)
        reading.turns = [replace(openings[index], text=text) for index, text in texts]
        for place in wordless_labels(reading.turns):
            if (index := starts[place]) not in notices:
                reading.left_out.append((f"line {index + 1}", lines[index].strip()))
        return reading

    def report(self, name: str, warn: Callable[[str], object] = logger.warning) -> list[Turn]:
        """Warn of what was left out, and return the turns that have words, each on one line."""
        warn_left_out(name, "not speech", self.left_out, warn)
        turns = (turn for turn in self.turns if turn.text.strip())
        return [Turn(one_line(turn.speaker or "") or None, one_line(turn.text), turn.start, turn.end) for turn in turns]


def wordless_labels(turns: Sequence[Turn]) -> list[int]:
    """The indices of turns whose speaker never says anything, and whose label may therefore not be a name."""
    speakers = {None, *(turn.speaker for turn in turns if turn.text.strip())}
    return [place for place, turn in enumerate(turns) if turn.speaker not in speakers]


def visible_lines(text: str) -> list[str]:
    """All of a text's lines, without invisible marks or white space at their ends."""
    return [line.rstrip() for line in split_lines(_INVISIBLE.sub("", text))]


def one_line(text: str) -> str:
    """A text with single spaces between its words, and without invisible marks."""
    return " ".join(_INVISIBLE.sub("", text).split())


def seconds(time: str) -> float:
    """The seconds in `1:02:03.5`, `02:03,500` or `2:03`."""
    return sum(float(part) * 60**power for power, part in enumerate(reversed(time.replace(",", ".").split(":"))))
