"""Finding the tables of a page from where its text stands, so that they need no rules."""

import itertools
import re
import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gistnlp.documents.formats.converted.tables import is_figure
from gistnlp.documents.formats.converted.writer import reads_as_code
from gistnlp.documents.formats.pdf.cells import Placed, has_figures, table_rows
from gistnlp.documents.formats.pdf.layout import Line, Page, PageTable, Piece
from gistnlp.documents.formats.pdf.paragraphs import Spelling

_BULLET = re.compile(r"[•◦▪‣●○■·☐☒]|[$€£¥]|US\$|\^\S{1,3}")
_MARKER = re.compile(
    r"[-–*o]|\d{1,3}(?:\.\d{1,2})*[.)]|\d{1,2}(?:\.\d{1,2})+|\(?(?:\w|[ivx]{2,4}|\d\d)[.)]|\[\w{1,8}\]"
)
_EQUATION = re.compile(r".*[=≤≥≈∝].* \([\dA.]+[a-z]?\)")
_TALLEST_CELL = 12
_WIDEST_ROW_GAP, _PAGE_GAP = 4.0, 1.75


class _Row(NamedTuple):
    """The pieces on one baseline, from left to right."""

    placed: list[Placed]
    height: float
    size: float
    page: int
    is_split: bool

    @property
    def first(self) -> Piece:
        return self.placed[0].piece


def with_tables(pages: list[Page], spelling: Spelling) -> Iterator[Line | PageTable]:
    """The lines in reading order, with each table in place of its own. A table may go on over a page."""
    flow: list[Line] = []
    asides: list[Line] = []
    for page in pages:
        flows = _flows([line for line in page.lines if not line.is_aside])
        asides += [line for line in page.lines if line.is_aside and 2 * line.height > page.top + page.bottom]
        for own in flows:
            if not (own is flows[0] and _may_go_on(flow, own)):
                yield from itertools.chain(_flow_parts(flow, spelling), asides)
                flow, asides = [], []
            flow += own
        asides += [line for line in page.lines if line.is_aside and 2 * line.height <= page.top + page.bottom]
    yield from itertools.chain(_flow_parts(flow, spelling), asides)


def _may_go_on(flow: list[Line], following: list[Line]) -> bool:
    return (
        bool(flow) and flow[-1].page + 1 == following[0].page and any(line.split for line in flow[-4:] + following[:4])
    )


def _flow_parts(flow: list[Line], spelling: Spelling) -> Iterable[Line | PageTable]:
    pairs = itertools.pairwise(flow)
    goes_up = any(line.height > before.height - 1 and line.page == before.page for before, line in pairs)
    split = [index for index, line in enumerate(flow) if line.split]
    if not goes_up and all(later - earlier > _TALLEST_CELL for earlier, later in itertools.pairwise(split)):
        return flow
    tables: dict[int, PageTable | None] = {}
    for rows in _regions(_rows(flow)):
        owners = sorted({one.line for row in rows for one in row.placed})
        is_whole = sum(len(flow[at].pieces) for at in owners) == sum(one.merged for row in rows for one in row.placed)
        if is_whole and (found := table_rows([row.placed for row in rows], spelling)):
            table = PageTable([cells for _, cells in found], [flow[at].page for at, _ in found])
            tables |= dict.fromkeys(owners) | {owners[0]: table}
    if goes_up:
        _join_values(flow, tables)
    return filter(None, (tables.get(index, line) for index, line in enumerate(flow)))


def _goes_up(before: Line, line: Line) -> bool:
    return line.height > before.height - 0.3 * line.size and line.page == before.page


def _flows(lines: list[Line]) -> list[list[Line]]:
    """A page's columns. Each is one or more stacks: lines that are drawn downwards, as a tall cell's are."""
    starts = [index for index, line in enumerate(lines) if not index or _goes_up(lines[index - 1], line)]
    flows: list[list[Line]] = []
    for start, stop in itertools.pairwise([*starts, len(lines)]):
        if not flows or not _stands_beside(lines[start:stop], flows[-1][-300:]):
            flows.append([])
        flows[-1] += lines[start:stop]
    return flows


def _stands_beside(stack: list[Line], earlier: list[Line]) -> bool:
    """Whether a stack shares rows with what was drawn before it, and is not just the next column of text."""
    head = stack[0]
    beside = [line for line in earlier if line.height < head.height + head.size and line.left < head.left - head.size]
    own = list(itertools.takewhile(lambda line: line.left > head.left - 4 * head.size, stack))
    if not beside:
        return False
    if len({round(line.height) for line in beside}) <= _TALLEST_CELL:
        return not (_is_prose(beside) and _is_prose(own))
    if _is_prose(own) or (len(own) > 3 and _is_prose(beside)):
        return False
    hosts = [host for line in own if (host := _host(line, beside))]
    are_values = len(own) < 4 or 2 * sum(is_figure(line.pieces[0].text) for line in own) > len(own)
    are_spaced = own[0].height - own[-1].height > 1.45 * head.size * (len(own) - 1)
    return len(hosts) >= 0.8 * len(own) and (are_values or are_spaced or ":" in hosts[0].text)


def _is_prose(lines: list[Line]) -> bool:
    wordy = sum(line.text.count(" ") > 3 and not line.split for line in lines)
    return len(lines) > 4 and 2 * wordy > len(lines) and 4 * sum(line.text[0].islower() for line in lines) > len(lines)


def _host(value: Line, lines: list[Line]) -> Line | None:
    """The line of labels that a value stands in."""
    for line in lines:
        if abs(line.height - value.height) < 0.45 * line.size and line.left < value.left and line.page == value.page:
            label = [piece for piece in line.pieces if piece.left < value.left][-1]
            if label.right < value.left + line.size and (label.text.endswith(":") or label.text.count(" ") < 6):
                return line
    return None


def _join_values(flow: list[Line], taken: dict[int, PageTable | None]) -> None:
    """Put values that were drawn later beside their labels."""
    free: defaultdict[tuple[int, int], list[Line]] = defaultdict(list)
    for index, line in enumerate(flow):
        if index not in taken:
            band = int(line.height // 10)
            host = _host(line, [one for near in (band - 1, band, band + 1) for one in free[line.page, near][-20:]])
            if host and (":" in host.text or (line.text.count(" ") < 3 and not line.text[0].islower())):
                host.set_pieces(sorted([*host.pieces, *line.pieces], key=lambda piece: piece.left))
                taken[index] = None
            else:
                free[line.page, band].append(line)


def _code_lines(flow: list[Line]) -> set[Line]:
    """The runs of lines in a fixed-width font, other than typewritten prose, rows of figures and a table's cells."""
    code, stop = set(), 0
    for is_fixed, group in itertools.groupby(flow, lambda line: bool(line.spaced)):
        run = list(group)
        stop += len(run)
        if is_fixed and len(run) > 1 and not (stop < len(flow) and _goes_up(run[-1], flow[stop])):
            rows = sum(any(is_figure(piece.text) for piece in line.split[1:]) for line in run)
            if 2 * rows < len(run) and reads_as_code("\n".join(line.text for line in run)):
                code.update(run)
    return code


def _placed(flow: list[Line]) -> Iterator[Placed]:
    """The pieces other than code, with each page moved to just below the last."""
    orders, floor, code = itertools.count(), None, _code_lines(flow)
    for _, group in itertools.groupby(enumerate(flow), lambda one: one[1].page):
        lines = list(group)
        heights = [line.height for _, line in lines]
        shift = 0 if floor is None else floor - _PAGE_GAP * lines[0][1].size - max(heights)
        floor = min(heights) + shift
        for index, line in lines:
            for piece in () if line in code else line.pieces:
                yield Placed(piece._replace(height=piece.height + shift) if shift else piece, index, next(orders))


def _rows(flow: list[Line]) -> list[_Row]:
    groups: list[list[Placed]] = []
    for one in sorted(_placed(flow), key=lambda one: -one.piece.height):
        if not groups or groups[-1][0].piece.height - one.piece.height > 0.4 * one.piece.size:
            groups.append([])
        groups[-1].append(one)
    lines = [_with_affixes(sorted(group, key=lambda one: one.piece.left)) for group in groups]
    is_split = [len(line) > 1 for line in lines]
    for index, (above, below) in enumerate(itertools.pairwise(lines)):  # Cells that are centred in a tall row.
        upper, lower = above[0].piece, below[0].piece
        if upper.height - lower.height < 0.85 * lower.size and (upper.right < lower.left or lower.right < upper.left):
            is_split[index] = is_split[index + 1] = True
    return [
        _Row(line, line[0].piece.height, line[0].piece.size, flow[line[0].line].page, own)
        for line, own in zip(lines, is_split, strict=True)
    ]


def _with_affixes(line: list[Placed]) -> list[Placed]:
    """A bullet, an item's or an equation's number, or a currency sign is one piece with what it belongs to."""
    joined = line[:1]
    for one in line[1:]:
        last, text = joined[-1].piece, one.piece.text
        is_marker = len(line) == 2 and _MARKER.fullmatch(last.text) and not is_figure(text) and len(text) > 2
        is_marker = is_marker or (len(line) == 2 and bool(_EQUATION.fullmatch(f"{last.text} {text}")))
        is_tick = last.text in "☐☒●○•" and (len(text) < 2 or one.piece.left - last.right > 2 * last.size)
        is_affix = (
            _BULLET.fullmatch(last.text)
            and not is_tick
            and (last.text[-1] not in "$€£¥" or is_figure(text) or text in "-–—")
        )
        if (
            is_marker
            or is_affix
            or (text in (")", "%", ")%") and is_figure(last.text) and one.piece.left - last.right < last.size)
        ):
            space = " " * (text[0] not in ")%" and last.text[-1] not in "$€£¥")
            piece = last._replace(text=last.text + space + text, right=one.piece.right)
            if joined[-1].line == one.line:
                joined[-1] = joined[-1]._replace(piece=piece, merged=joined[-1].merged + one.merged)
                continue
        joined.append(one)
    return joined


def _regions(rows: list[_Row]) -> Iterator[list[_Row]]:
    """The runs of rows that may be tables."""
    done = 0
    for first, row in enumerate(rows):
        if first < done or not row.is_split:
            continue
        stop = _body_end(rows, first)
        split = [one for one in rows[first:stop] if one.is_split]
        left = min(one.first.left for one in split)
        labels = [one for one in split if len(one.placed) > 1 and one.first.left < left + 3 * row.size] or split
        label_end = max(one.first.right for one in labels)
        while first > done and _is_header_line(rows[first - 1], rows[first], label_end):
            first -= 1
        last_drawn = max(one.order for row in rows[first:stop] for one in row.placed)
        while stop < len(rows) and not rows[stop].is_split and not _crosses(rows[stop].first, labels[-1]):
            below = rows[stop].first
            is_in_a_cell = below.left > label_end or below.text[0].islower() or rows[stop].placed[0].order < last_drawn
            if not is_in_a_cell or rows[stop - 1].height - below.height > 1.6 * below.size:
                break
            stop += 1
        done = stop
        if len(split) > 1:
            yield rows[first:stop]


def _body_end(rows: list[_Row], first: int) -> int:
    """The end of the last row with several pieces that belongs with the first."""
    split, widest = [rows[first]], rows[first]
    stop, is_numeric = first + 1, has_figures(widest.placed)
    for index in range(first + 1, len(rows)):
        row, last, gap = rows[index], split[-1], rows[index - 1].height - rows[index].height
        if gap > _WIDEST_ROW_GAP * row.size or index - stop > _TALLEST_CELL:
            break
        if not row.is_split:
            if row.size > 1.12 * last.size or _is_body_text(rows[stop - 1 : index + 2], index - stop + 1, widest):
                break
            continue
        recent = rows[max(first, stop - 6) : stop]
        pitch = max((above.height - below.height for above, below in itertools.pairwise(recent)), default=gap)
        is_wordy = len(row.placed) > 1 and all(one.piece.text.count(" ") > 3 for one in row.placed)
        is_set_off = index > stop or row.page != last.page or gap > 1.3 * pitch
        if (is_wordy and _crosses(row.first, widest)) or (row.page != last.page and _texts(row) == _texts(split[0])):
            break
        if is_set_off and _starts_another(rows[index : index + 12], split[-4:], is_numeric):
            break
        split.append(row)
        stop, is_numeric = index + 1, is_numeric or has_figures(row.placed)
        widest = row if len(row.placed) > 1 else widest
    return stop


def _texts(row: _Row) -> list[str]:
    return [one.piece.text for one in row.placed]


def _crosses(piece: Piece, row: _Row) -> bool:
    """Whether a piece reaches from a row's first cell into its second."""
    return len(row.placed) > 1 and piece.left < row.first.right and piece.right > row.placed[1].piece.left + piece.size


def _is_body_text(rows: list[_Row], index: int, cells: _Row) -> bool:
    """Whether a lone piece is prose, and not a group's label or a line of a cell. `rows` start at the table's last."""
    piece, below = rows[index].first, rows[min(index + 1, len(rows) - 1)]
    if piece.left > cells.first.right:
        return False
    starts = [row for row in rows[1 : index + 1] if row.first.left < cells.first.right and row.first.text[0].isupper()]
    is_spaced = rows[index - 1].height - piece.height > 1.45 * piece.size
    if len(starts) > 3 or (piece.text.endswith(".") and is_spaced and not below.is_split):
        return True
    is_long = piece.text.count(" ") > 7 and not below.is_split and not below.first.text.endswith(":")
    return _crosses(piece, cells) and (is_long or piece.text.endswith("."))


def _starts_another(rows: list[_Row], earlier: list[_Row], is_numeric: bool) -> bool:
    """Whether rows are column labels after figures, or do not line up with the earlier ones."""
    own = rows[0].placed
    labels = list(itertools.takewhile(lambda row: not has_figures(row.placed), rows))
    values_start = min((row.placed[1].piece.left for row in earlier if len(row.placed) > 1), default=0)
    are_labels = any(len(row.placed) > 1 or row.first.left > values_start for row in labels)
    if any(has_figures(row.placed) for row in earlier) and len(earlier) > 1 and are_labels and len(labels) < len(rows):
        return True
    above = [one.piece for row in earlier for one in row.placed]
    lined_up = [
        any(min(abs(a.left - b.left), abs(a.right - b.right), abs(a.middle - b.middle)) < a.size / 2 for b in above)
        for a in (one.piece for one in own[1:])
    ]
    is_next = earlier[-1].height - rows[0].height < 2.4 * rows[0].size and rows[0].page == earlier[-1].page
    may_follow_a_header = not is_numeric and (not labels or (len(earlier) < 3 and is_next))
    may_differ = not may_follow_a_header and (labels or rows[0].page != earlier[-1].page)
    return bool(may_differ and lined_up) and statistics.mean(lined_up) < 0.5


def _is_header_line(row: _Row, below: _Row, label_end: float) -> bool:
    """Whether a lone piece above a table labels some of its columns, or is the first line of its first cell."""
    piece, step = row.first, (row.height - below.height) / row.size
    if row.is_split or step > 2.6 or row.size > 1.12 * below.size or piece.text.endswith("."):
        return False
    if piece.left > label_end:
        return piece.text[0].isupper() or not piece.text.endswith(":")
    is_wrapped = step < 1.25 and abs(piece.left - below.first.left) < 1 and piece.size == below.size
    runs_on = not below.first.text[0].isupper() or piece.right > label_end - 4 * piece.size
    return is_wrapped and runs_on and not piece.text.endswith(":") and not _crosses(piece, below)
