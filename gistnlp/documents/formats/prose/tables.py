"""Tables in plain text: rows that end in figures, and rows whose columns are aligned."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from gistnlp.documents.formats.prose.outline import Outline
from gistnlp.documents.kinds import HEADER, ROW
from gistnlp.language import Span
from gistnlp.patterns import deferred

_FIGURE = deferred(r"[(+−-]?[$€£¥]?\(?\d[\d,.]*+(?<![,.])%?\)?%?|[—–-]|n/a")
_YEAR = deferred(r"(?:19|20)\d\d")
_MAY_BE_A_ROW = deferred(
    r"^[ \t]*+\S(?=.{1,250}$)(?:.*[\d)%—] ++\S*[\d)%—] *+$|.*\S(?: {3}|\t| \| )\s*\S.*)", re.MULTILINE
)
_COLUMN_BREAK = deferred(r" {3,}|\t+| {2}(?=\S+ {2})| +\| +")
_RULE = deferred(r"[-=+|: _]{3,}")
_LINE = deferred(r"^[^\S\n]*+\S.*+", re.MULTILINE)
_MAX_HEADER_LINES, _LONGEST_LABEL = 10, 60


class _Line(NamedTuple):
    start: int
    end: int
    content: str
    figures: int
    """How many figures end it, if it is a row of them, and otherwise 0."""
    columns: int


class PlainTables:
    """Adds the tables of a plain text to an outline. A row needs the column labels above it, and its group's label."""

    def __init__(self, outline: Outline, turns: Container[int]) -> None:
        self._outline, self._turns = outline, turns
        self._header: tuple[int, int] | None = None  # The latest header's block, and the figures in its rows.

    def between(self, start: int, end: int) -> Iterator[Span]:
        """Yield the stretches outside tables, which the caller adds, and add each table in its turn."""
        text = self._outline.text
        lines = list(map(self._line, _LINE.finditer(text, start, end))) if _has_rows(text, start, end) else []
        index = done = 0
        while index < len(lines):
            stop = _table_end(lines, index)
            if stop == index:
                index += 1
                continue
            labels = index - (index > done and _is_group_label(lines[index - 1]))
            first = _header_start(lines, labels, max(done, labels - _MAX_HEADER_LINES), lines[index].figures)
            yield start, lines[first].start
            self._add(lines[first:labels], lines[labels:stop])
            start, index, done = lines[stop - 1].end, stop, stop
        yield start, end

    def _line(self, match: re.Match[str]) -> _Line:
        content = match[0].strip()
        words = content.split() if len(content) <= 250 and match.start() not in self._turns else []
        cells = [word for word in words if word not in "$€£¥"]
        figures = next((count for count, cell in enumerate(reversed(cells)) if not _FIGURE.fullmatch(cell)), len(cells))
        is_row = figures > 1 and not all(map(_YEAR.fullmatch, cells[-figures:])) and len(cells) - figures <= 12
        return _Line(*match.span(), content, figures * is_row, len(_COLUMN_BREAK.split(content)) if words else 1)

    def _add(self, header: list[_Line], body: list[_Line]) -> None:
        outline, figures = self._outline, next((line.figures for line in body if line.figures), 0)
        if not header and not body[0].figures and body[0].columns > 1:
            size = 1 + bool(_RULE.fullmatch(body[1].content))
            header, body = body[:size], body[size:]
        if header:
            self._header = outline.add(HEADER, header[0].start, header[-1].end, header[0].start), figures
            outline.link(self._header[0], leads=True)
        # A statement goes on under its first header, past the titles of its parts.
        parent = top = self._header[0] if self._header and self._header[1] == figures else None
        for line in body:
            is_label = line.columns == 1 and not line.figures and not _RULE.fullmatch(line.content)
            index = outline.add(ROW, line.start, line.end, line.start, top if is_label else parent)
            if is_label:
                outline.link(parent := index, leads=True)


def _has_rows(text: str, start: int, end: int) -> bool:
    first = _MAY_BE_A_ROW.search(text, start, end)
    return first is not None and _MAY_BE_A_ROW.search(text, first.end(), end) is not None


def _table_end(lines: list[_Line], first: int) -> int:
    """The end of the table whose first row is this line, or `first` if it is none."""
    stop = first
    if lines[first].figures:
        while stop < len(lines) and lines[stop].figures:
            has_label = stop + 2 < len(lines) and _is_group_label(lines[stop + 1]) and lines[stop + 2].figures
            stop += 2 if has_label else 1
        return stop if stop - first > 1 else first
    while stop < len(lines) and (stop == first or lines[stop].start == lines[stop - 1].end + 1):
        if lines[stop].columns < 3 and not (stop > first and _RULE.fullmatch(lines[stop].content)):
            break
        stop += 1
    return stop if stop - first > 2 else first


def _is_group_label(line: _Line) -> bool:
    return line.content.endswith(":") and len(line.content.split()) <= 5 and not line.figures


def _header_start(lines: list[_Line], stop: int, earliest: int, figures: int) -> int:
    """The first line of the labels above rows of figures: those with dates, and one with a word for each column."""
    first = stop
    while figures and first > earliest:
        line = lines[first - 1]
        is_dated = any(map(str.isdigit, line.content)) or bool(_RULE.fullmatch(line.content))
        is_prose = line.content.endswith((".", ":")) or (len(line.content) > _LONGEST_LABEL and line.columns < figures)
        if is_prose or not (is_dated or len(line.content.split()) >= figures):
            break
        first -= 1
        if not is_dated:
            break
    return first
