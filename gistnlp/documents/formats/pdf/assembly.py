"""Putting a PDF's lines together as paragraphs, listings and tables."""

import itertools
import re
import statistics
from collections.abc import Iterable, Iterator

from gistnlp.documents.document import Document
from gistnlp.documents.format import RawDocument
from gistnlp.documents.formats.converted.tables import Cell, is_figure
from gistnlp.documents.formats.converted.writer import Writer, reads_as_code
from gistnlp.documents.formats.pdf.layout import HYPHEN, Line, PageTable
from gistnlp.documents.formats.pdf.margins import remove_line_numbers, remove_running_lines
from gistnlp.documents.formats.pdf.pages import read_pages
from gistnlp.documents.formats.pdf.paragraphs import Layout, Spelling, paragraphs
from gistnlp.documents.formats.pdf.regions import with_tables
from gistnlp.documents.places import Place

_TITLE = re.compile(r"[A-Z\d][^:\n]{0,80}[\w)]")


def read_pdf(raw: RawDocument) -> Document:
    """A PDF's text, with a paragraph on each line, and with its tables and listings as in Markdown."""
    writer = Writer(raw)
    pages = read_pages(writer)
    remove_running_lines(pages)
    for page in pages:
        remove_line_numbers(page)
    lines = [line for page in pages for line in page.lines]
    if not lines:
        return writer.document()
    spelling, layout = Spelling(lines), Layout(lines)
    parts = _with_whole_tables(with_tables(pages, spelling))
    groups = [list(group) for _, group in itertools.groupby(parts, type)]
    for group in groups:
        for table in (part for part in group if isinstance(part, PageTable)):
            _write_table(table, writer)
        runs = list(_listings([part for part in group if isinstance(part, Line)], layout))
        for is_code, run in runs:
            if is_code:
                _write_listing(run, writer)
                continue
            own = list(paragraphs(run, layout))
            for paragraph in own:
                is_last = paragraph is own[-1] and (run is not runs[-1][1] or group is not groups[-1])
                _write_paragraph(paragraph, writer, spelling, may_be_title=is_last)
    return writer.document()


def _with_whole_tables(parts: Iterable[Line | PageTable]) -> Iterator[Line | PageTable]:
    """Join the parts of a table whose header is repeated on each page, or whose columns move between pages."""
    held: list[Line | PageTable] = []  # A table, and the asides after it.
    for part in parts:
        table = held[0] if held and isinstance(held[0], PageTable) else None
        if table and isinstance(part, Line) and part.is_aside:
            held.append(part)
        elif table and isinstance(part, PageTable) and (skipped := _repeated_rows(table, part)) is not None:
            table.rows += part.rows[skipped:]
            table.pages += part.pages[skipped:]
        else:
            yield from held
            held = [part]
    yield from held


def _repeated_rows(table: PageTable, part: PageTable) -> int | None:
    """How many of its first rows a table's continuation repeats, or None if this is another table."""
    widths = {sum(cell.columns for cell in one.rows[0]) for one in (table, part)}
    if len(widths) > 1 or part.pages[0] != table.pages[-1] + 1:
        return None
    pairs = zip(table.rows, part.rows[:5], strict=False)
    repeated = len(list(itertools.takewhile(lambda pair: pair[0] == pair[1], pairs)))
    first = next((row for row in part.rows if sum(bool(cell.text) for cell in row) > 1), part.rows[0])
    return repeated if repeated or _has_figures(first) else None


def _has_figures(row: list[Cell]) -> bool:
    return any(is_figure(cell.text) for cell in row[1:])


def _write_table(table: PageTable, writer: Writer) -> None:
    """A form's labels and values are not a table: no row is a header for the others."""
    writer.is_aside = False
    texts = [[cell.text for cell in row if cell.text] for row in table.rows]
    fields = [row for row in texts if len(row) > 1]
    is_form = 2 * sum(row[0].endswith(":") for row in fields) > len(fields)
    if not is_form or any(len(row) > 2 and all(map(is_figure, row[1:])) for row in fields):
        writer.table(table.rows, places=[Place(page=page) for page in table.pages])
        return
    for row, page in zip(texts, table.pages, strict=True):
        writer.move_to(Place(page=page))
        writer.paragraph(" ".join(row))


def _listings(lines: list[Line], layout: Layout) -> Iterator[tuple[bool, list[Line]]]:
    """The runs of lines that are code, and those between them. One line within a sentence is not a listing."""
    start = stop = 0
    for is_fixed, group in itertools.groupby(lines, lambda line: bool(line.spaced) and not line.is_aside):
        run = list(group)
        first, stop = stop, stop + len(run)
        if not is_fixed or not reads_as_code("\n".join(line.text for line in run)):
            continue
        before = lines[first - 1] if first else None
        is_near = before is not None and 0 < before.height - run[0].height < 1.1 * layout.spacing * before.size
        if len(run) > 1 or not is_near or lines[first - 1].text.endswith(":"):
            yield from [(False, lines[start:first])] * (start < first)
            yield True, run
            start = stop
    yield from [(False, lines[start:])] * (start < stop)


def _write_listing(lines: list[Line], writer: Writer) -> None:
    width = max(1, statistics.median((line.right - line.left) / len(line.spaced) for line in lines))
    steps = [above.height - line.height for above, line in itertools.pairwise(lines)]
    leading = min((step for step in steps if step > 0.8 * lines[0].size), default=lines[0].size)
    margin, texts = min(line.left for line in lines), []
    for line, step in zip(lines, [0, *steps], strict=True):
        blank = "\n" * min(2, round(step / leading) - 1)
        texts.append(blank + " " * min(200, round((line.left - margin) / width)) + line.spaced.replace(HYPHEN, "-"))
    writer.is_aside = False
    writer.move_to(Place(page=lines[0].page))
    writer.code("\n".join(texts))


def _write_paragraph(lines: list[Line], writer: Writer, spelling: Spelling, may_be_title: bool) -> None:
    """`may_be_title` is for the line above a table or a listing. Other titles are told by what follows them."""
    words = [line.text for line in lines]
    texts = list(map(spelling.ended, words, [*words[1:], ""]))
    places = []
    if lines[0].page != lines[-1].page:
        steps = zip(itertools.accumulate(map(len, texts)), itertools.pairwise(lines), strict=False)
        places = [(offset, Place(page=line.page)) for offset, (before, line) in steps if line.page != before.page]
    writer.is_aside = lines[0].is_aside
    writer.move_to(Place(page=lines[0].page))
    text = "".join(texts).replace(HYPHEN, "-")
    if len(lines) == 1 and (lines[0].is_field or writer.is_aside):
        writer.paragraph(text)
    elif may_be_title and len(lines) == 1 and _TITLE.fullmatch(text) and text.count(" ") < 8:
        writer.title(text)
    else:
        writer.plain(text, places)
