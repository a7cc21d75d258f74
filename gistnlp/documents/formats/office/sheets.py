"""Excel workbooks as tables. A place is a sheet and a row."""

import itertools
from collections.abc import Iterator

from gistnlp.documents.document import Document
from gistnlp.documents.format import RawDocument
from gistnlp.documents.formats.converted.tables import Cell, is_figure
from gistnlp.documents.formats.converted.writer import Writer
from gistnlp.documents.formats.office.model import finished
from gistnlp.documents.formats.office.workbook import Sheet, Workbook
from gistnlp.documents.places import Place


def read_sheets(raw: RawDocument) -> Document:
    """Each sheet under its name, without hidden sheets, rows and columns. Numbers keep their format."""
    writer = Writer(raw)
    for sheet in Workbook(writer).sheets():
        if sheet.rows or any(sheet.text_boxes):
            writer.move_to(Place(sheet=sheet.name, row=next(iter(sheet.rows), None)))
            writer.heading(sheet.name, 1)
        for numbers in _tables(sheet):
            places = [Place(sheet=sheet.name, row=number) for number in numbers]
            writer.table([_spaced(sheet.rows[number]) for number in numbers], places=places)
        writer.move_to(Place(sheet=sheet.name))
        for text in sheet.text_boxes:
            writer.paragraph(text)
    return finished(writer)


def _spaced(row: dict[int, Cell]) -> list[Cell]:
    """A row's cells, with one empty cell for each run of empty columns."""
    cells, free = [], 1
    for column in sorted(row):
        if column > free:
            cells.append(Cell("", column - free))
        if column >= free:
            cells.append(row[column])
            free = column + row[column].columns
    return cells


def _tables(sheet: Sheet) -> Iterator[list[int]]:
    """The numbers of each table's rows. After an empty row, new column labels or a lone note start another."""
    runs: list[list[int]] = []
    for before, number in itertools.pairwise([-1, *sheet.rows]):
        if not all(between in sheet.hidden_rows for between in range(before + 1, number)) or not runs:
            runs.append([])
        runs[-1].append(number)
    openings = [[[cell.text for cell in sheet.rows[number].values()] for number in run[:20]] for run in runs]
    wides = [next((texts for texts in rows if len(texts) > 1), []) for rows in openings]
    table, width, has_figures = list[int](), 0, False
    for run, rows, wide, next_wide in zip(runs, openings, wides, [*wides[1:], []], strict=False):
        own_figures = any(map(is_figure, itertools.chain.from_iterable(rows)))
        is_header = bool(wide) and len(run) > 1 and not any(map(is_figure, wide))
        is_new = is_header and (has_figures or own_figures or len(wide) != width or len(rows[0]) == 1)
        if table and (not width or is_new or not (wide or any(map(is_figure, next_wide)))):
            yield table
            table, has_figures = [], False
        width = width if table else len(wide)
        table += run
        has_figures |= own_figures
    if table:
        yield table
