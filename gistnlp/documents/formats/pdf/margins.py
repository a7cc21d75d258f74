"""What a page's margins hold: page numbers, running headers and footers, and line numbers."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from gistnlp.documents.formats.pdf.layout import Line, Page

_PAGE_NUMBER = re.compile(
    r"[-–—\[( ]*(?P<word>page )?(?:\d{1,5}|x{0,3}(?:ix|iv|v?i{0,3}))(?P<of> ?(?:of|/) ?\d+)?[-–—\]) ]*", re.I
)
_NUMBER = re.compile(r"\d{1,9}")
_SAYS_PAGE = re.compile(r"(?i)\b(?:page|seite|p[aá]gina|pg?\.) ?\d|\d ?(?:/|of) ?\d+$|[|·•–—] ?\d+$|^\d+ ?[|·•–—]")
_FIELD = re.compile(r"\w: \S")
_MARGIN, _HEADER_MARGIN, _WIDE_MARGIN = 0.085, 0.14, 0.2
"""Shares of a page's height. Most pages have no body in the first. TeX's headers and page numbers are in the others."""
_FIRST_PAGES = 60
"""A number that is further than this from the page's own may be that of a record."""


class _Edge(NamedTuple):
    line: Line
    depth: float
    """How far it is from the top or the foot of the page, as a share of the page's height."""
    is_apart: bool
    is_small: bool
    heads_a_table: bool


def remove_running_lines(pages: list[Page]) -> None:
    """Delete the lines that are surely running headers or page numbers, and make asides of those that may be."""
    edges = [edge for page in pages for edge in _edges(page)]
    same: defaultdict[object, list[_Edge]] = defaultdict(list)
    counting: defaultdict[tuple[int, object], list[_Edge]] = defaultdict(
        list
    )  # By how far it is from the page's number.
    running = {edge.line for edge in edges if _is_page_number(edge)}
    for edge in edges:
        line = edge.line
        shape = "".join(_NUMBER.sub("", line.text).split())
        numbers = [int(number) for number in _NUMBER.findall(line.text)][:12]
        same[shape, round(line.size), *numbers].append(edge)
        for index, number in enumerate(numbers):
            counting[number - line.page, (shape, *numbers[:index], *numbers[index + 1 :])].append(edge)
        for piece in (line.split[0], line.split[-1]) if line.split and edge.is_apart else ():
            if _is_count(piece.text):  # The rest may be the title of each section in turn.
                counting[int(piece.text) - line.page, None].append(edge)
    needed = 2 if len(pages) <= 5 else 3
    for (offset, _), group in counting.items():
        if len({edge.line.page for edge in group}) >= needed:
            running.update(edge.line for edge in group if _settle_counting(edge, group, abs(offset) < _FIRST_PAGES))
    for group in same.values():
        if len({edge.line.page for edge in group}) >= needed:
            running.update(edge.line for edge in group if _settle_repeated(edge, group, len(pages)))
    for page in pages:
        page.lines = [line for line in page.lines if line not in running]


def _settle_counting(edge: _Edge, group: list[_Edge], is_near: bool) -> bool:
    """Whether a line whose number grows with the page's is surely not content. A doubtful one is made an aside."""
    line = edge.line
    if line.text.strip("-–— ").isdigit():
        return edge.depth < (_WIDE_MARGIN if is_near else _MARGIN)
    is_long = line.text.count(" ") > 5 and (line.text[0].isdigit() or line.text[-1].isdigit()) and edge.depth < _MARGIN
    if not (is_long or _SAYS_PAGE.search(line.text) or (is_near and (line.split or edge.is_small))):
        return False
    line.is_aside = edge.is_apart or not line.split
    return _is_steady(edge, group) and edge.depth < (_HEADER_MARGIN if edge.is_apart else _MARGIN)


def _settle_repeated(edge: _Edge, group: list[_Edge], pages: int) -> bool:
    """The same for a line that recurs. A field, such as `Account: 1234`, is never deleted."""
    if not edge.is_apart or edge.heads_a_table:
        return False
    if _FIELD.search(edge.line.text) or edge.line.text.endswith(":"):
        edge.line.is_aside = edge.depth < _MARGIN and len(group) >= pages - 1 > 1
        return False
    edge.line.is_aside = edge.is_small or edge.depth < _HEADER_MARGIN
    return edge.depth < _MARGIN and _is_steady(edge, group)


def _is_steady(edge: _Edge, group: list[_Edge]) -> bool:
    """Whether it is as high as its like on other pages."""
    samples = (group[0], group[len(group) // 2], group[-1])
    return any(other is not edge and abs(other.depth - edge.depth) < 0.006 for other in samples)


def _is_page_number(edge: _Edge) -> bool:
    """Whether a line is one on its own evidence."""
    if not (match := _PAGE_NUMBER.fullmatch(edge.line.text)) or not edge.is_apart:
        return False
    number = _NUMBER.search(match[0])
    offset = abs(int(number[0]) - edge.line.page) if number else 1
    return edge.depth < (_WIDE_MARGIN if match["word"] or not offset else _MARGIN if offset < _FIRST_PAGES else 0.06)


def _edges(page: Page) -> Iterator[_Edge]:
    """A page's highest and lowest lines, if they are in the margin or stand well apart from the rest."""
    ordered = sorted((line for line in page.lines if not line.is_aside), key=lambda line: line.height)
    if len(page.lines) < 2 or not ordered or page.top <= page.bottom:
        return
    usual = sorted(line.size for line in ordered)[len(ordered) // 2]
    for lines in (ordered[:5], ordered[:-6:-1]):
        gaps = [abs(inner.height - outer.height) / inner.size for outer, inner in itertools.pairwise(lines)]
        apart = max((count for count, gap in enumerate(gaps[:3], start=1) if gap > 1.9), default=0)
        for index, line in enumerate(lines[:3]):
            depth = min(line.height - page.bottom, page.top - line.height) / (page.top - page.bottom)
            is_small = line.size < 0.95 * usual
            is_alone = not gaps or abs(lines[apart - 1].height - lines[0].height) < line.size / 2
            is_apart = (index < apart or not gaps) and (is_alone or is_small or depth < _MARGIN)
            is_title = line.size > 1.2 * usual and not (
                depth < _MARGIN and (line.text[0].isdigit() or line.text[-1].isdigit())
            )
            if not is_title and (depth < _MARGIN or is_apart or (not index and _SAYS_PAGE.search(line.text))):
                yield _Edge(line, depth, is_apart, is_small, _heads_a_table(lines, index))


def _heads_a_table(lines: list[Line], index: int) -> bool:
    """Column labels are repeated on each page too."""
    line, inner = lines[index], lines[min(index + 1, len(lines) - 1)]
    is_near = line is not inner and abs(line.height - inner.height) < 3 * line.size
    return (
        is_near and len(line.split) > 1 < len(inner.split) >= len(line.split) - 1 and not _SAYS_PAGE.search(line.text)
    )


def remove_line_numbers(page: Page) -> None:
    """Delete a column of numbers that count up beside running text, as in a manuscript, a bill or a transcript."""
    for side in (0, -1):
        numbered = [line for line in page.lines if line.text[side].isdecimal() and _is_count(line.pieces[side].text)]
        if len(numbered) < 3:
            continue
        marks = {line: line.pieces[side] for line in numbered}
        rest = {
            line: [one for one in line.pieces if one is not marks.get(line)]
            if line.split
            else ()
            if line in marks
            else line.pieces
            for line in page.lines
        }
        body = [pieces for pieces in rest.values() if pieces]
        if not body:
            continue
        left, right = min(one[0].left for one in body), max(one[-1].right for one in body)
        outside = sorted(
            (line for line, mark in marks.items() if mark.right < left or mark.left > right),
            key=lambda line: -line.height,
        )
        steps = [int(marks[below].text) - int(marks[above].text) for above, below in itertools.pairwise(outside)]
        if len(steps) < 2 or max(steps.count(1), steps.count(5)) < 0.8 * len(steps):
            continue
        runs_on = 5 * sum(pieces[0].text[0].islower() for pieces in body) >= len(body)
        has_cells = 3 * sum(len(pieces) > 1 for pieces in body) > len(body)
        numbers_blanks = len(outside) >= 20 and sum(not line.split for line in outside) > 2
        if (runs_on and not has_cells) or numbers_blanks:
            for line in outside:
                line.set_pieces(rest[line])
                line.spaced = line.spaced and line.spaced.removeprefix(marks[line].text).lstrip()
            page.lines = [line for line in page.lines if line.text]


def _is_count(text: str) -> bool:
    return len(text) < 6 and text.isdecimal()
