"""From cells, some of them merged, to rows in which each value stands under one whole label."""

import bisect
import re
from collections.abc import Sequence
from typing import NamedTuple

from gistnlp.errors import DataError

MAX_SLOTS = 3_000_000
"""The most that a table's rows times its columns may come to."""

_FIGURE = re.compile(
    r"[-−–+~<>(\s]*+(?:[A-Z]{0,3}[$€£¥₹])?[-−–(\s]*+\.?\d(?:[\d.]|[,'](?=\d)| (?=\d{3}))*+"
    r"(?:[%)\s*]|pts?|bps|[kKmMx]|bn)*+(?:\^\S+|\(\w\))?"
)
_YEAR = re.compile(r"(?:19|20)\d\d(?: ?\(\w\)|\^\S+|\*+)?|.*[$€£¥'’] ?000\)?|\(000\)")
_PERIOD_OR_UNIT = re.compile(
    r"(?<!\d)(?:19|20)\d\d\b|\b(?:thousands?|millions?|billions?|unaudited|restated)\b|000|^\D*[$€£¥%]\D*$",
    re.IGNORECASE,
)
_TOTAL = re.compile(r"(?:sub-?)?total\b", re.IGNORECASE)
_OPENERS, _CLOSERS = frozenset(["$", "€", "£", "¥", "US$", "($", "$("]), frozenset([")", "%", ")%", "%)"])
_MAX_HEADER_ROWS = 8
_LONGEST_REPEAT = 300


class Cell(NamedTuple):
    """A cell's text, and how many columns and rows it spans."""

    text: str
    columns: int = 1
    rows: int = 1


class Row(NamedTuple):
    """One row as it is written."""

    number: int
    """Its index among the rows that were given."""
    cells: list[str]
    group: int | None = None
    """The index in the table's body of the row that says what it belongs to."""


class Table(NamedTuple):
    """A table with one row of labels. Rows above these that span the table are its titles."""

    titles: list[Row]
    header: Row
    body: list[Row]
    has_labels: bool
    """False if the header may be just the first row of data."""


_Grid = list[list[Cell]]
"""A merged cell is the same object in each of its slots."""
_EMPTY = Cell("")


def is_figure(text: str) -> bool:
    """Whether a cell holds an amount. A year is more likely a label."""
    return bool(_FIGURE.fullmatch(text)) and not _YEAR.fullmatch(text)


def too_many_cells(name: str) -> DataError:
    """The error for a table that is past the limit."""
    return DataError(f"{name} has a table of more than {MAX_SLOTS:,} cells. Split it.")


def arranged(rows: Sequence[Sequence[Cell]], header_rows: int, name: str) -> Table | None:
    """The table that these rows make, as in HTML: a slot that a merged cell covers has no cell of its own.

    `header_rows` is how many the file marks as the header, or 0, or -1 if it marks the first cell of each row instead.
    The result is None if all cells are empty.
    """
    grid = _grid(rows, name)
    numbers = [number for number, row in enumerate(grid) if any(cell.text for cell in row)]
    if not numbers:
        return None
    grid = _without_split_columns([grid[number] for number in numbers])
    first = 0
    while first < min(len(grid) - 2, _MAX_HEADER_ROWS) and _is_title(grid, first):
        first += 1
    marked = bisect.bisect_left(numbers, header_rows) - first
    size = _header_size(grid[first:], marked if 0 < marked < len(grid) - first else 1)
    if len(grid[0]) == 2 and (header_rows < 0 or all(row[0].text.endswith(":") for row in grid[first : first + 2])):
        size = 0  # Each row is a name and its value.
    titles = [Row(numbers[index], [_texts(grid[index])[0]]) for index in range(first)]
    columns = zip(*grid[first : first + size], strict=True)
    labels = [" ".join(dict.fromkeys(cell.text for cell in column if cell.text)) for column in columns] or ["", ""]
    body = _grouped(grid[first + size :], numbers[first + size :])
    is_sure = marked > 0 or size != 1 or (len(labels) > 2 and not any(map(is_figure, labels)))
    return Table(titles, Row(numbers[first], labels), body, is_sure and bool(body))


def _grid(rows: Sequence[Sequence[Cell]], name: str) -> _Grid:
    """It has a column wherever some text starts, so a span of a thousand empty columns costs no more than one."""
    if sum(min(cell.rows, len(rows) - number) for number, row in enumerate(rows) for cell in row) > MAX_SLOTS:
        raise too_many_cells(name)
    placed: list[list[tuple[int, Cell]]] = []
    hanging: list[tuple[int, Cell, int]] = []  # Cells from above, right to left, each with the row at which it stops.
    for number, row in enumerate(rows):
        above, hanging, own, column = hanging, [], [], 0
        for cell in (*row, None):
            while above and (cell is None or above[-1][0] <= column):
                start, merged, stop = above.pop()
                own.append((start, merged))
                column = max(column, start + merged.columns)
                if stop > number + 1:
                    hanging.append((start, merged, stop))
            if cell is not None:
                own.append((column, cell))
                if cell.rows > 1:
                    hanging.append((column, cell, number + cell.rows))
                column += cell.columns
        hanging.reverse()
        placed.append([one for one in own if one[1].text])
    starts = sorted({start for own in placed for start, _ in own})
    if len(starts) * len(placed) > MAX_SLOTS:
        raise too_many_cells(name)
    grid, indices = [], {start: index for index, start in enumerate(starts)}
    for own in placed:
        grid.append(line := [_EMPTY] * len(starts))
        for start, cell in own:
            first = indices[start]
            stop = first + 1 if cell.columns == 1 else bisect.bisect_left(starts, start + cell.columns)
            line[first:stop] = [cell] * (stop - first)
    return grid


def _without_split_columns(grid: _Grid) -> _Grid:
    """Financial statements give `$` and `)` columns of their own, which join that of their amount."""
    columns: list[Sequence[Cell]] = []
    for column in zip(*grid, strict=True):
        joined = _joined(columns[-1], column) if columns else None
        columns[len(columns) - (joined is not None) :] = [joined or column]
    return [list(row) for row in zip(*columns, strict=True)]


def _joined(lefts: Sequence[Cell], rights: Sequence[Cell]) -> list[Cell] | None:
    cells, is_one = [], False
    for left, right in zip(lefts, rights, strict=True):
        if not left.text or not right.text or left is right:
            cells.append(left if left.text else right)
            is_one |= left is right and is_figure(left.text)
        elif (left.text in _OPENERS and right.text not in _OPENERS) or (
            right.text in _CLOSERS and is_figure(left.text)
        ):
            cells.append(Cell(left.text + right.text))
            is_one = True
        else:
            return None
    return cells if is_one else None


def _texts(row: Sequence[Cell]) -> list[str]:
    """The text of each of a row's cells that has any."""
    return [cell.text for index, cell in enumerate(row) if cell.text and not (index and cell is row[index - 1])]


def _is_label(row: Sequence[Cell]) -> bool:
    """Whether a row has text only in its first cell."""
    return len(row) > 1 and bool(row[0].text) and all(cell is row[0] or not cell.text for cell in row)


def _is_title(grid: _Grid, index: int) -> bool:
    """Whether a row is a lone label, with the column labels still to come."""
    if not _is_label(grid[index]) or grid[index][0].rows > 1:
        return False
    below = next((row for row in grid[index + 1 : index + _MAX_HEADER_ROWS + 1] if not _is_label(row)), None)
    return below is not None and (grid[index][0] is grid[index][-1] or not any(map(is_figure, _texts(below))))


def _header_size(grid: _Grid, size: int) -> int:
    """How many rows hold labels. The first `size` do."""
    has_figures = [any(is_figure(cell.text) for cell in row[1:]) for row in grid[: _MAX_HEADER_ROWS + 3]]
    while size < min(_MAX_HEADER_ROWS, len(grid) - 1) and not any(has_figures[: size + 1]):
        above, row = grid[size - 1], grid[size]
        pairs = [(one, other) for one, other in zip(above, row, strict=True) if other.text]
        divides = len({id(one) for one, _ in pairs if one.text}) < len({id(other) for one, other in pairs if one.text})
        fills = any(
            not any(line[index].text for line in grid[:size]) for index in range(1, len(row)) if row[index].text
        )
        dates = any(_PERIOD_OR_UNIT.search(cell.text) for cell in row[1:])
        repeats = len(set(_texts(above))) < len(_texts(above))
        has_sign = fills or dates or repeats or not row[0].text or row[0] is above[0]
        is_above_figures = has_sign and any(has_figures[size:])
        if _is_label(row) or not (divides or is_above_figures):
            break
        size += 1
    return size


def _grouped(grid: _Grid, numbers: list[int]) -> list[Row]:
    """A row belongs to the lone label above it, up to a total. One with no label belongs to the last that had one."""
    body: list[Row] = []
    group = labelled = None
    for index, (row, number) in enumerate(zip(grid, numbers, strict=True)):
        cells = [cell.text for cell in row]
        for column, cell in enumerate(row):
            if cell.columns > 1 or len(cell.text) > _LONGEST_REPEAT:
                is_repeat = column and cell is row[column - 1]
                if is_repeat and (cell is row[0] or len(cell.text) > _LONGEST_REPEAT):
                    cells[column] = ""
                elif index and cell is grid[index - 1][column] and len(cell.text) > _LONGEST_REPEAT:
                    cells[column] = "(as above)"
        if _is_label(row):
            is_nested = group == index - 1
            body.append(Row(number, cells, group if is_nested and body[-1].group is None else None))
            below = _texts(grid[index + 1]) if index + 1 < len(grid) else []
            opens = row[0] is row[1] or cells[0].endswith(":") or len(below) == 1 or any(map(is_figure, below[1:]))
            group, labelled = index if opens else None, None
            continue
        body.append(Row(number, cells, group if cells[0] or labelled is None else labelled))
        if cells[0]:
            labelled, group = index, None if _TOTAL.match(cells[0]) else group
    return body
