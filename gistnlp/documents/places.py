"""The location of a part of a document in its file."""

import bisect
import functools
import re
from dataclasses import dataclass

from gistnlp.patterns import deferred

_BLANK_AFTER = deferred(r"[ \t]*+(?:\r\n?+|\n)[ \t]*+[\r\n]")
_BLANK_BEFORE = deferred(r"(?:\r\n?+|\n)[ \t]*+(?:\r\n?|\n)[ \t]*+\Z")
_INDENTATION = deferred(r"[ \t]{0,80}")


@dataclass(frozen=True)
class Place:
    """Numbers count from 1, and a time is in seconds. Text above the first heading has no section."""

    line: int | None = None
    page: int | None = None
    time: float | None = None
    section: str | None = None
    sheet: str | None = None
    row: int | None = None
    slide: int | None = None

    def as_dict(self) -> dict[str, int | float | str]:
        """Those that are set, for JSON: `{"page": 3}`."""
        return {name: value for name, value in vars(self).items() if value is not None}

    def __str__(self) -> str:
        """`line 12`, `page 3`, `1:02:03`, `section "Refunds"`, `sheet "Fares", row 4` or `slide 2`."""
        if self.time is not None:
            hours, seconds = divmod(int(self.time), 3600)
            return f"{hours}:{seconds // 60:02}:{seconds % 60:02}"
        if self.sheet is not None:
            return f'sheet "{self.sheet}"' + f", row {self.row}" * (self.row is not None)
        if self.section is not None:
            return f'section "{self.section}"'
        return next((f"{name} {value}" for name, value in self.as_dict().items()), "the start")


Places = tuple[tuple[int, Place], ...]
"""The offsets at which the place changes, in order, each with the place that begins there."""


class Lines:
    """The lines of a text. They are numbered as `grep -n` and `sed` number them."""

    def __init__(self, text: str) -> None:
        self.text = text

    @functools.cached_property
    def newline(self) -> str:
        """The text's own line ending."""
        return "\r\n" if "\r\n" in self.text else "\r" if "\n" not in self.text and "\r" in self.text else "\n"

    @functools.cached_property
    def starts(self) -> list[int]:
        """The offset of each line."""
        return [0, *(match.end() for match in re.finditer(self.newline[-1], self.text))]

    @functools.cached_property
    def last(self) -> int:
        """The number of the last line that is not blank."""
        return self.number(len(self.text.rstrip()))

    def number(self, offset: int) -> int:
        """The number of the line that holds `text[offset]`, from 1."""
        return bisect.bisect(self.starts, offset)

    def indentation(self, offset: int) -> str:
        """The spaces and tabs that start at `offset`."""
        match = _INDENTATION.match(self.text, offset)
        return match[0] if match else ""

    def is_blank_after(self, offset: int) -> bool:
        """Whether a line ends at `offset`, and the next is blank."""
        return bool(_BLANK_AFTER.match(self.text, offset))

    def is_blank_before(self, offset: int) -> bool:
        """Whether a line starts at `offset`, and the one before is blank."""
        return bool(_BLANK_BEFORE.search(self.text, max(0, offset - 20), offset))
