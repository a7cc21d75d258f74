"""The lines of a text, and which encloses which."""

from collections.abc import Sequence
from typing import NamedTuple

from gistnlp.documents.formats.signs import COLOUR
from gistnlp.documents.places import Lines


class Line(NamedTuple):
    """A line that is not blank. `content` has no indentation and no colour codes."""

    start: int
    end: int
    content: str
    indent: int
    follows_blank: bool


def text_lines(text: str) -> list[Line]:
    """The lines that are not blank. Each keeps its white space, apart from its line ending."""
    found, start, follows_blank, has_colour = [], 0, True, "\x1b" in text
    for line in text.split(Lines(text).newline[-1]):
        plain = COLOUR.sub("", line) if has_colour else line
        if content := plain.lstrip():
            margin = plain[: len(plain) - len(content)]
            end = start + len(line) - line.endswith("\r")
            found.append(Line(start, end, content.rstrip(), len(margin.expandtabs(4)) if margin else 0, follows_blank))
        start, follows_blank = start + len(line) + 1, not content
    return found


def without_colour(text: str) -> str:
    """For `Document.decoded`: the text with blanks for its colour codes, or nothing if it has none."""
    return COLOUR.sub(lambda code: " " * len(code[0]), text) if "\x1b" in text else ""


def enclosing(depths: Sequence[float]) -> tuple[list[int | None], list[int]]:
    """For each line, the nearest earlier one that is less deep, and the index after the last that it encloses."""
    parents: list[int | None] = []
    stops, stack = [len(depths)] * len(depths), list[int]()
    for index, depth in enumerate(depths):
        while stack and depths[stack[-1]] >= depth:
            stops[stack.pop()] = index
        parents.append(stack[-1] if stack else None)
        stack.append(index)
    return parents, stops
