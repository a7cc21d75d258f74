"""From the pieces of text in a table to its columns, its rows and its merged cells."""

import bisect
import itertools
import re
import statistics
from dataclasses import dataclass, field
from typing import NamedTuple

from gistnlp.documents.formats.converted.tables import Cell, is_figure
from gistnlp.documents.formats.converted.writer import cell_text
from gistnlp.documents.formats.pdf.layout import HYPHEN, Piece
from gistnlp.documents.formats.pdf.paragraphs import Spelling

_MAX_HEADER_LINES, _MAX_COLUMNS, _WIDEST_SPAN = 16, 100, 30
_NO_AMOUNT = re.compile(r"[$€£]? ?[-–—]+ ?%?|(?i:n/?[am])|\*")
_PERIOD = re.compile(r"(?i)\b(?:ended|ending|as (?:of|at)|thousands|millions|years?|fiscal|000)\b|^[a-z]+\.? \d\d?,$")


class Placed(NamedTuple):
    """A piece, the index of its line, and its place in the order of drawing. It may be `merged` from several."""

    piece: Piece
    line: int
    order: int
    merged: int = 1


@dataclass(eq=False)
class _Column:
    left: float
    right: float
    lines: set[int] = field(default_factory=set)
    """The baselines on which it has text."""


@dataclass(eq=False)
class _Cell:
    pieces: list[Piece]
    line: int
    first: int
    last: int
    """Its first and last columns."""

    @property
    def middle(self) -> float:
        return (min(piece.left for piece in self.pieces) + max(piece.right for piece in self.pieces)) / 2


_Row = list[_Cell]


def has_figures(line: list[Placed]) -> bool:
    """Whether a line has an amount after its first piece."""
    return any(is_figure(one.piece.text) or _NO_AMOUNT.fullmatch(one.piece.text) for one in line[1:])


def table_rows(lines: list[list[Placed]], spelling: Spelling) -> list[tuple[int, list[Cell]]]:
    """The rows that these pieces make, each with the index of its first line. There are none without columns."""
    body = next((index for index, line in enumerate(lines[:_MAX_HEADER_LINES]) if has_figures(line)), 0)
    if max(map(len, lines)) > _MAX_COLUMNS or not 1 < len(columns := _columns(lines, body)) <= _MAX_COLUMNS:
        return []
    placed = sorted(itertools.chain.from_iterable(lines), key=lambda one: one.order)
    cells = [_Cell([one.piece], one.line, *_span(one.piece, columns)) for one in placed]
    below = [cell for cell in cells if cell.pieces[0].height <= lines[body][0].piece.height + 1]
    if 4 * sum(cell.first < cell.last for cell in below) > len(below):
        return []
    returns = sum(after.first < before.first for before, after in itertools.pairwise(cells))
    if not returns or (4 * returns < len(lines) - 2 and sum(not cell.first for cell in cells) > 2 * returns + 2):
        # It is drawn column by column.
        if statistics.median(one.piece.text.count(" ") for one in placed) > 3:  # They are columns of prose.
            return []
        cells = [_Cell([one.piece], one.line, *_span(one.piece, columns)) for line in lines for one in line]
    rows = _rows(cells, columns)
    is_numeric = any(map(has_figures, lines))
    has_labels = any(row[0].pieces[-1].text.endswith(":") for row in rows)
    if sum(sum(cell.first == cell.last for cell in row) > 1 for row in rows) < (
        2 if is_numeric or has_labels or len(columns) > 2 else 3
    ):
        return []
    _widen_labels(rows, columns)
    return [(row[0].line, cells) for row, cells in zip(rows, _written(rows, len(columns), spelling), strict=True)]


def _columns(lines: list[list[Placed]], body: int) -> list[_Column]:
    """Narrow pieces mark out the columns, and wider ones widen them. The body goes first, since labels may span."""
    numbered = [(number, one.piece) for number, line in enumerate(lines) for one in line]
    numbered.sort(key=lambda one: (max(0, body - one[0]), len(lines[one[0]]) == 1, one[1].right - one[1].left))
    columns: list[_Column] = []
    for number, piece in numbered:
        first, stop = _overlapped(piece, columns)
        if first == stop:
            columns.insert(first, _Column(piece.left, piece.right, {number}))
        elif stop - first == 1:
            column = columns[first]
            column.left, column.right = min(column.left, piece.left), max(column.right, piece.right)
            column.lines.add(number)
        elif len(lines[number]) > 1 and not _share_lines(columns[first:stop]) and number >= body:
            own = columns[first:stop]  # Short cells that are aligned in different ways.
            merged = _Column(min(own[0].left, piece.left), max(own[-1].right, piece.right), {number})
            columns[first:stop] = [merged]
            merged.lines.update(*(column.lines for column in own))
    while True:  # A label need not be right above its values.
        pairs = enumerate(itertools.pairwise(columns))
        gaps = [(two.left - one.right, at) for at, (one, two) in pairs if _is_label_of(one, two, body, len(lines))]
        if not gaps:
            return columns
        one, two = columns[(at := min(gaps)[1]) : at + 2]
        columns[at : at + 2] = [_Column(one.left, two.right, one.lines | two.lines)]


def _share_lines(columns: list[_Column]) -> bool:
    return any(not one.lines.isdisjoint(two.lines) for one, two in itertools.combinations(columns, 2))


def _is_label_of(one: _Column, two: _Column, body: int, count: int) -> bool:
    """Whether two columns are one: they never share a line, and one has text only in the header or on a single line."""
    is_sparse = any(max(column.lines) < body or len(column.lines) == 1 for column in (one, two))
    return is_sparse and one.lines.isdisjoint(two.lines) and len(one.lines) + len(two.lines) <= count


def _overlapped(piece: Piece, columns: list[_Column]) -> tuple[int, int]:
    first = bisect.bisect(columns, piece.left + 0.3, key=lambda column: column.right)
    return first, max(first, bisect.bisect(columns, piece.right - 0.3, key=lambda column: column.left))


def _span(piece: Piece, columns: list[_Column]) -> tuple[int, int]:
    first, stop = _overlapped(piece, columns)
    first = min(first, len(columns) - 1)
    return first, max(first, stop - 1)


def _rows(cells: list[_Cell], columns: list[_Column]) -> list[_Row]:
    """Files draw a table cell by cell or line by line. Either way, a row ends where the drawing returns to the left."""
    runs: list[list[_Cell]] = []
    for cell in cells:
        if not runs or cell.first < runs[-1][-1].first:
            runs.append([])
        runs[-1].append(cell)
    lows = [min(cell.pieces[0].height for cell in run) for run in runs]
    highs = [max(cell.pieces[0].height for cell in run) for run in runs]
    steps = sorted(low - high for low, high in zip(lows, highs[1:], strict=False) if low > high)
    pitch = steps[(len(steps) - 1) * 2 // 3] if steps else 0  # From one row's last line to the next row's first.
    rows: list[_Row] = []
    for run in runs:
        own: list[_Row] = [[run[0]]]
        for cell, following in zip(run[1:], [*run[2:], None], strict=False):
            last, piece = own[-1][-1], cell.pieces[0]
            is_beside = abs(piece.height - last.pieces[-1].height) < 0.4 * piece.size
            if is_beside and last.first < cell.first <= last.last:
                last.last = cell.first - 1
            elif cell.first == last.first and (cell.last >= last.last or is_beside or piece.text[0].islower()):
                goes_up = following is not None and following.pieces[0].height > piece.height + 0.3 * piece.size
                if _wraps(last.pieces[-1], piece, columns[cell.first], pitch, goes_up or len(own[-1]) > 1):
                    last.pieces.append(piece)
                    last.last = max(last.last, cell.last)
                    continue
            is_lower = piece.height < min(one.pieces[-1].height for one in own[-1]) - 0.85 * piece.size
            if cell.first <= last.last or is_lower:
                own.append([])
            own[-1].append(cell)
        for row in own:
            if not (rows and _continued(rows[-1], row, pitch)):
                rows.append(row)
    return rows


def _wraps(above: Piece, piece: Piece, column: _Column, pitch: float, is_within_a_row: bool) -> bool:
    """Whether a piece is the next line of the cell that was drawn just before it."""
    step = above.height - piece.height
    if step < 0.4 * piece.size:
        return True
    if step > 1.7 * piece.size or (is_figure(above.text) and is_figure(piece.text)):
        return False
    if step < pitch - 0.6 or is_within_a_row or piece.text[0].islower() or above.text[-1] in f",-{HYPHEN}":
        return True
    word = (piece.right - piece.left) * (len(piece.text.split()[0]) + 1) / len(piece.text)
    is_full = above.right + word > column.right and above.text.count(" ") > 2
    return is_full and not above.text.endswith(":")


def _continued(above: _Row, row: _Row, pitch: float) -> bool:
    """Add a row to the one above, if it is only the next line of some of its cells."""
    by_column, piece = {cell.first: cell for cell in above}, row[0].pieces[0]
    if len(row) >= len(above) or any(cell.first not in by_column or is_figure(cell.pieces[0].text) for cell in row):
        return False
    step = min(cell.pieces[-1].height for cell in above) - piece.height
    runs_on = all(cell.pieces[0].text[0].islower() for cell in row)
    is_tight = step < pitch - 0.2 * piece.size and not piece.text.endswith(":")
    if not 0 < step < 1.45 * piece.size or not (runs_on or is_tight):
        return False
    if any(is_figure(by_column[cell.first].pieces[-1].text) for cell in row):
        return False
    for cell in row:
        by_column[cell.first].pieces += cell.pieces
    return True


def _widen_labels(rows: list[_Row], columns: list[_Column]) -> None:
    """Give each label of a header's upper rows the columns that it stands over."""
    is_data = [any(cell.first and is_figure(cell.pieces[0].text) for cell in row) for row in rows]
    size = is_data.index(True) if True in is_data[:_MAX_HEADER_LINES] else 2
    header = [row for row in rows[:size] if row[-1].last]
    for index, row in enumerate(header):
        lower = [cell for below in header[index + 1 :] for cell in below if cell.first]
        taken = {
            at
            for below in header[:index]
            for cell in below
            if _is_below(cell, row)
            for at in range(cell.first, cell.last + 1)
        }
        if not lower:
            continue
        free = [at for at in range(min(cell.first for cell in lower), len(columns)) if at not in taken]
        labels = [
            cell
            for cell in row
            if cell.last and any(cell.first <= one.last and one.first <= cell.last for one in lower)
        ]
        free = [at for at in free if not any(cell.first <= at <= cell.last for cell in row if cell not in labels)]
        if labels and len(labels) < len(free) and not _share_equally(labels, free, lower):
            labels.sort(key=lambda cell: cell.first)
            for at, cell in enumerate(labels):
                start = labels[at - 1].last + 1 if at else 0
                stop = labels[at + 1].first if at + 1 < len(labels) else len(columns)
                _centre(cell, [one for one in free if start <= one < stop], lower, columns)


def _is_below(cell: _Cell, row: _Row) -> bool:
    """Whether a cell reaches down to this row, as one that spans rows does."""
    return cell.pieces[-1].height < max(one.pieces[0].height for one in row) + 0.9 * cell.pieces[0].size


def _share_equally(labels: list[_Cell], free: list[int], lower: list[_Cell]) -> bool:
    """Share out the columns, if the labels beneath repeat as `2024 2023 2024 2023` do, or one period is over all."""
    width, remainder = divmod(len(free), len(labels))
    shares = [free[start : start + width] for start in range(0, len(free), width)]
    if remainder or any(share[-1] - share[0] >= width for share in shares):
        return False
    if any(cell.first < share[0] or cell.last > share[-1] for cell, share in zip(labels, shares, strict=True)):
        return False
    beneath = [[cell.pieces[-1].text for cell in lower if cell.first in share][-width:] for share in shares]
    repeats = len(labels) > 1 and any(len(set(texts)) == 1 for texts in zip(*beneath, strict=False))
    dated = [bool(re.search(r"\d\d", text)) for text in beneath[0]]
    is_period = (
        any(dated) if _PERIOD.search(labels[0].pieces[0].text) else all(dated) and not _is_aligned(labels[0], lower)
    )
    if not repeats and not (len(labels) == 1 and is_period):
        return False
    for cell, share in zip(labels, shares, strict=True):
        cell.first, cell.last = share[0], share[-1]
    return True


def _is_aligned(cell: _Cell, lower: list[_Cell]) -> bool:
    """Whether a label is just the upper line of one column's."""
    own = cell.pieces[-1]
    beneath = [one.pieces[0] for one in lower if (one.first, one.last) == (cell.first, cell.last)]
    is_near = [own.height - one.height < 1.3 * own.size for one in beneath]
    offsets = [
        min(abs(own.left - one.left), abs(own.right - one.right), abs(own.middle - one.middle)) for one in beneath
    ]
    return any(near and offset < 1.5 for near, offset in zip(is_near, offsets, strict=True))


def _centre(cell: _Cell, room: list[int], lower: list[_Cell], columns: list[_Column]) -> None:
    """Widen a label to the most columns that it is centred over. One at a column's left edge reaches rightwards."""
    if cell.first not in room or cell.last not in room or _is_aligned(cell, lower):
        return
    size = cell.pieces[0].size
    gutter = statistics.median(two.left - one.right for one, two in itertools.pairwise(columns))
    errors = {}
    for first, last in itertools.product(room[-_WIDEST_SPAN:], repeat=2):
        if first <= cell.first and last >= cell.last and 0 < last - first == room.index(last) - room.index(first):
            widest = (
                max(columns[first].left - gutter, columns[first - 1].right) + size
            )  # Figures leave room at the left.
            lefts = (columns[first].left, min(widest, columns[first].left))
            errors[first, last] = min(abs((left + columns[last].right) / 2 - cell.middle) for left in lefts)
    centred = [span for span, error in errors.items() if error < max(size, gutter / 3)]
    starts = [one.pieces[0].left for one in lower if one.first == cell.first]
    is_at_left = any(abs(left - cell.pieces[0].left) < 1 for left in starts)
    if is_at_left and (cell.first, room[-1]) in errors:
        cell.last = room[-1]
    elif centred:
        cell.first, cell.last = max(centred, key=lambda span: (span[1] - span[0], -errors[span]))


def _written(rows: list[_Row], width: int, spelling: Spelling) -> list[list[Cell]]:
    """The rows as the writer takes them. A cell that is centred beside several rows is repeated in each."""
    table = []
    hanging: dict[int, tuple[Cell, float]] = {}  # By column, with the height down to which it reaches.
    for row in rows:
        top, size = max(cell.pieces[0].height for cell in row), row[0].pieces[0].size
        by_column, cells, at = {cell.first: cell for cell in row}, [], 0
        highest_foot = max(cell.pieces[-1].height for cell in row)
        while at < width:
            if (own := by_column.get(at)) is None:
                cell, floor = hanging.get(at, (Cell(""), top + size))
                cells.append(cell if top > floor - size / 2 else Cell(""))
            else:
                cells.append(Cell(cell_text(spelling.joined([piece.text for piece in own.pieces])), own.last - at + 1))
                middle = (own.pieces[0].height + own.pieces[-1].height) / 2
                is_low = len(row) > 1 and middle < highest_foot - 0.4 * size and own.first == own.last
                hanging[at] = cells[-1], 2 * middle - top if is_low else top + size
            at += cells[-1].columns
        table.append(cells)
    return table
