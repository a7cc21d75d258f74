"""Markdown paragraphs and tables as HTML, DOCX and PDF, each written by another project's program."""

import html
import io
import itertools
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from shutil import which

Cell = tuple[str, int]
"""Its text, and how many columns it spans."""

_AMOUNT = re.compile(r"[-−–+(\s]*[$€£]?[-(\s]*\d[\d,.]*[\s)%]*")
_YEAR = re.compile(r"(?:19|20)\d\d")


@dataclass
class Table:
    """A table's cells. Its header is the rows above the first amount, up to the last that labels a column."""

    rows: list[list[Cell]]
    header_rows: int

    def labels(self, column: int) -> list[str]:
        """A column's labels, from the top."""
        slots = ([text for text, span in row for _ in range(span)] for row in self.rows[: self.header_rows])
        return [row[column] for row in slots if row[column]]


Parts = list[str | Table]


def markdown_rows(text: str) -> list[list[str]]:
    lines = [line for line in text.splitlines() if not re.fullmatch(r"[|\- ]*---[|\- ]*", line)]
    return [[cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in lines]


def parts_of(markdown: str, merged: bool) -> Parts:
    """With `merged`, a label of the header's upper rows spans the empty cells nearest it, and a group's the row."""
    return [_table(part, merged) if part.startswith("|") else part for part in markdown.split("\n\n") if part.strip()]


def _table(text: str, merged: bool) -> Table:
    rows = [row for row in markdown_rows(text) if any(row)]
    has_amount = [any(_AMOUNT.fullmatch(cell) and not _YEAR.fullmatch(cell) for cell in row[1:]) for row in rows]
    first_amount = has_amount.index(True) if True in has_amount else 1
    size = max((index + 1 for index, row in enumerate(rows[:first_amount]) if any(row[1:])), default=0)
    cells = []
    for index, row in enumerate(rows):
        filled = [column for column in range(1, len(row)) if row[column]]
        if merged and not filled and index >= size:
            cells.append([(row[0], len(row))])
        elif merged and filled and index < size - 1:
            owners = [min(filled, key=lambda one: abs(one - column)) for column in range(1, len(row))]
            cells.append([(row[0], 1), *((row[owner], len(list(run))) for owner, run in itertools.groupby(owners))])
        else:
            cells.append([(cell, 1) for cell in row])
    return Table(cells, size)


def _alignment(column: int, span: int) -> str:
    return "left" if not column else "center" if span > 1 else "right"


def _placed(row: list[Cell]) -> Iterator[tuple[int, str, int]]:
    columns = itertools.accumulate((span for _, span in row), initial=0)
    return ((column, text, span) for column, (text, span) in zip(columns, row, strict=False))


def as_html(parts: Parts, rules: bool) -> bytes:
    """No cell is marked as a header, as in the filings that these tables come from."""
    border = "border: 1px solid" if rules else ""
    page = (
        f"<!DOCTYPE html><meta charset=utf-8><style>body {{font: 9pt serif}} td {{padding: 2px 6px; {border}}}</style>"
    )
    for part in parts:
        if isinstance(part, str):
            page += f"<p>{html.escape(part)}</p>"
            continue
        page += "<table style='border-collapse: collapse'>"
        for row in part.rows:
            cells = (
                f"<td colspan={n} align={_alignment(at, n)}>{html.escape(text)}</td>" for at, text, n in _placed(row)
            )
            page += f"<tr>{''.join(cells)}</tr>"
        page += "</table>"
    return page.encode()


def as_docx(parts: Parts, rules: bool) -> bytes:
    import docx

    document, data = docx.Document(), io.BytesIO()
    for part in parts:
        if isinstance(part, str):
            document.add_paragraph(part)
            continue
        table = document.add_table(0, sum(span for _, span in part.rows[0]), "Table Grid" if rules else None)
        for row in part.rows:
            cells = table.add_row().cells
            for column, text, span in _placed(row):
                (cells[column].merge(cells[column + span - 1]) if span > 1 else cells[column]).text = text
    document.save(data)
    return data.getvalue()


def as_reportlab_pdf(parts: Parts, rules: bool) -> bytes:
    from reportlab import platypus
    from reportlab.lib.styles import ParagraphStyle

    body = ParagraphStyle("body", fontSize=9, leading=11, spaceAfter=7, spaceBefore=7)
    styles = {
        name: ParagraphStyle(name, fontSize=8, leading=9.5, alignment=at)
        for at, name in enumerate(("left", "center", "right"))
    }
    story, data = [], io.BytesIO()
    for part in parts:
        if isinstance(part, str):
            story.append(platypus.Paragraph(html.escape(part), body))
            continue
        width = sum(span for _, span in part.rows[0])
        commands, rows = [("GRID", (0, 0), (-1, -1), 0.5, "black")] * rules, []
        for number, row in enumerate(part.rows):
            rows.append([""] * width)
            for column, text, span in _placed(row):
                rows[-1][column] = platypus.Paragraph(html.escape(text), styles[_alignment(column, span)])
                commands += [("SPAN", (column, number), (column + span - 1, number))] * (span > 1)
        other = min(85, 400 / max(1, width - 1))
        story.append(platypus.Table(rows, [510 - other * (width - 1)] + [other] * (width - 1), style=commands))
    platypus.SimpleDocTemplate(data, leftMargin=36, rightMargin=36).build(story)
    return data.getvalue()


@contextmanager
def chromium() -> Iterator[Callable[[Parts, bool], bytes]]:
    """Prints the HTML to PDF."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=which("chromium")).new_page()

        def printed(parts: Parts, rules: bool) -> bytes:
            page.set_content(as_html(parts, rules).decode())
            return page.pdf(margin=dict.fromkeys(("top", "bottom", "left", "right"), "0.75in"))

        yield printed
