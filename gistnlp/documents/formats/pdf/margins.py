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
_MARGIN, _WIDE_MARGIN = 0.085, 0.2
"""Shares of a page's height. Most pages have no body in the first, and no running line is beyond the second."""
_FIRST_PAGES = 60
"""A number that is further than this from the page's own may be that of a record."""


class _Edge(NamedTuple):
    line: Line
    depth: float
    """How far it is from the top or the foot of the page, as a share of the page's height."""
    is_apart: bool
    is_small: bool


def remove_running_lines(pages: list[Page]) -> None:
    """Delete the lines that are surely running headers or page numbers, and make asides of those that may be."""
    edges = [edge for page in pages for edge in _edges(page)]
    same: defaultdict[object, list[_Edge]] = defaultdict(list)
    counting: defaultdict[tuple[object, ...], list[_Edge]] = defaultdict(list)
    running = {edge.line for edge in edges if _is_page_number(edge)}
    for edge in edges:
        line = edge.line
        shape = "".join(_NUMBER.sub("", line.text).split()), round(line.size)
        numbers = [int(number) for number in _NUMBER.findall(line.text)][:12]
        same[shape, *numbers].append(edge)
        for index, number in enumerate(numbers):
            counting[number - line.page, shape, *numbers[:index], *numbers[index + 1 :]].append(edge)
    needed = 2 if len(pages) <= 5 else 3
    for key, group in counting.items():
        if len({edge.line.page for edge in group}) >= needed:
            is_near = isinstance(key[0], int) and abs(key[0]) < _FIRST_PAGES
            for edge in group:
                line = edge.line
                is_bare = line.text.strip("-–— ").isdigit() and edge.depth < (_WIDE_MARGIN if is_near else _MARGIN)
                is_set_off = bool(line.split) and (is_near or line.text.count(" ") > 5)
                is_marked = is_set_off or _SAYS_PAGE.search(line.text) or (is_near and edge.is_small)
                if is_bare or (is_marked and _is_steady(edge, group) and edge.depth < 1.5 * _MARGIN):
                    running.add(line)
                elif edge.is_apart and is_marked:
                    line.is_aside = True
    for group in same.values():
        if len({edge.line.page for edge in group}) >= needed:
            for edge in (edge for edge in group if edge.is_apart):
                is_field = _FIELD.search(edge.line.text) or edge.line.text.endswith(":")
                if edge.depth < _MARGIN and _is_steady(edge, group) and not is_field:
                    running.add(edge.line)
                elif edge.depth < _MARGIN or (not is_field and (edge.is_small or edge.depth < 1.5 * _MARGIN)):
                    edge.line.is_aside = not is_field or len(group) >= len(pages) - 1 > 1
    for page in pages:
        page.lines = [line for line in page.lines if line not in running]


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
            is_apart = (index < apart or not gaps) and not _heads_a_table(lines, index)
            is_title = line.size > 1.2 * usual and not (depth < _MARGIN and (line.split or line.text.isdigit()))
            if not is_title and (depth < _MARGIN or is_apart):
                yield _Edge(line, depth, is_apart, line.size < 0.95 * usual)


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
