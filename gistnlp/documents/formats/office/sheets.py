"""Excel workbooks. A place is a sheet and a row."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from gistnlp.documents.document import Document
from gistnlp.documents.format import RawDocument
from gistnlp.documents.formats.converted import styles
from gistnlp.documents.formats.converted.package import Package
from gistnlp.documents.formats.converted.tables import Cell, is_figure
from gistnlp.documents.formats.converted.writer import Writer
from gistnlp.documents.formats.office.model import ModelWriter, finished, parse
from gistnlp.documents.places import Place

_INDEX, _STRINGS = "xl/workbook.xml", "xl/sharedStrings.xml"
_LAST_ROW = 1_048_576
# A sheet can be too large for a tree, so its XML is searched. `_` stands for the prefix of its elements, if any.
_ROW = r"<_row\b([^>]*)>"
_HIDDEN_COLUMNS = r"""<_col\b(?=[^>]*hidden=["'][1t])(?=[^>]*min=["'](\d+))(?=[^>]*max=["'](\d+))"""
_MERGED_TO = r"""<_mergeCell ref=["']\w+:[A-Z]+(\d+)"""
_UNCALCULATED = r"""<_c( r=["']\w+["'])[^<>]*><_f>([^<]+)</_f>(?:<_v ?/>|<_v></_v>)?</_c>"""
_SCRIPT = r"""(<_vertAlign val=["']su(per|b)script["'] ?/>(?:<(?!/_rPr)[^<>]*>)*</_rPr><_t\b[^<>]*>)([^<]+)"""


class _Sheet(NamedTuple):
    name: str
    last_row: int
    hidden_rows: set[int]


def read_sheets(raw: RawDocument) -> Document:
    """Each sheet under its name, without hidden sheets, rows and columns. Numbers keep their format."""
    package, writer = Package(raw, "an XLSX file"), Writer(raw)
    parts, sheets = package.related(_INDEX), list[_Sheet]()
    for entry in package.tree(_INDEX).iterfind("{*}sheets/{*}sheet"):
        part = parts.get(next((value for key, value in entry.items() if key.endswith("}id")), ""), "")
        if entry.get("state", "visible") == "visible":
            source = _Source(package.read(part))
            sheets.append(source.prepare(entry.get("name", ""), len(sheets), writer))
            package.replace(part, source.xml.encode())
    if _STRINGS in package and b"vertAlign" in package.read(_STRINGS):
        package.replace(_STRINGS, _Source(package.read(_STRINGS)).xml.encode())
    for block in parse(package.to_bytes(), "xlsx", raw.name).blocks:
        if table := block.table:
            *rows, last = ModelWriter(writer).cells(table)
            if not (number := "".join(cell.text for cell in last)).isdecimal() or int(number) >= len(sheets):
                raise package.damaged("its rows are out of order")
            _write_sheet(rows, sheets[int(number)], writer)
    return finished(writer)


class _Source:
    """A sheet's XML, with its raised and lowered text marked."""

    def __init__(self, data: bytes) -> None:
        self.xml = data.decode(errors="replace")
        root = re.search(r"<(\w+:)?(?:worksheet|sst)\b", self.xml[:2000])
        self.prefix = (root and root[1]) or ""
        if "vertAlign" in self.xml:
            scripts = {"per": styles.RAISED, "b": styles.LOWERED}
            self.xml = self._pattern(_SCRIPT).sub(lambda run: run[1] + styles.styled(run[3], scripts[run[2]]), self.xml)

    def _pattern(self, pattern: str) -> re.Pattern[str]:
        return re.compile(pattern.replace("_", self.prefix))

    def _cell(self, attributes: str, text: str) -> str:
        return '<_c{} t="inlineStr"><_is><_t>{}</_t></_is></_c>'.replace("_", self.prefix).format(attributes, text)

    def prepare(self, name: str, number: int, writer: Writer) -> _Sheet:
        """anydoc gives no row numbers, so add a last row whose number is known, and which holds that of the sheet."""
        self.xml, count = self._pattern(_UNCALCULATED).subn(lambda cell: self._cell(cell[1], f"={cell[2]}"), self.xml)
        if count:
            writer.warn("Some formulas have no saved result, and are shown as formulas. Save the file from Excel.")
        end = max(self.xml.rfind(f"</{self.prefix}{tag}>") for tag in ("v", "is"))
        row, last, hidden = 0, 0, set()
        for match in self._pattern(_ROW).finditer(self.xml):
            row = int(stated[1]) if (stated := re.search(r"""\br=["'](\d{1,7})""", match[1])) else row + 1
            last = max(last, row) if match.start() < end else last
            if re.search(r"""hidden=["'][1t]""", match[1]):
                hidden.add(row)
        if last:
            merged = (int(row) for row in self._pattern(_MERGED_TO).findall(self.xml) if int(row) < _LAST_ROW)
            last = next(row for row in itertools.count(max([last, *merged]) + 1) if row not in hidden)
            column = 1
            for first, final in sorted((int(a), int(b)) for a, b in self._pattern(_HIDDEN_COLUMNS).findall(self.xml)):
                column = final + 1 if first <= column <= final else column
            cell = self._cell(f' r="{_letters(column)}{last}"', str(number))
            closing = f"</{self.prefix}sheetData>"
            self.xml = self.xml.replace(closing, f'<{self.prefix}row r="{last}">{cell}</{self.prefix}row>{closing}')
        return _Sheet(name, last, hidden)


def _letters(column: int) -> str:
    return _letters((column - 1) // 26) + chr(ord("A") + (column - 1) % 26) if column else ""


def _write_sheet(rows: list[list[Cell]], sheet: _Sheet, writer: Writer) -> None:
    shown = (row for row in itertools.count(sheet.last_row - 1, -1) if row not in sheet.hidden_rows)
    places = [Place(sheet=sheet.name, row=row) for row in itertools.islice(shown, len(rows))][::-1]
    for index, (start, stop) in enumerate(_tables(rows)):
        if not index:
            writer.move_to(places[start])
            writer.heading(sheet.name, 1)
        writer.table(rows[start:stop], places=places[start:stop])


def _tables(rows: list[list[Cell]]) -> Iterator[tuple[int, int]]:
    """The ranges of rows that are tables. After an empty row, new column labels or a lone note start another."""
    texts = [[cell.text for cell in row if cell.text] for row in rows]
    runs = [
        list(run) for is_filled, run in itertools.groupby(range(len(rows)), lambda at: bool(texts[at])) if is_filled
    ]
    start = stop = width = 0
    has_figures = False
    for run in runs:
        wide = next((texts[index] for index in run if len(texts[index]) > 1), [])
        own_figures = any(is_figure(text) for index in run[:20] for text in texts[index])
        is_header = bool(wide) and len(run) > 1 and not any(map(is_figure, wide))
        is_new = is_header and (has_figures or own_figures or len(wide) != width or len(texts[run[0]]) == 1)
        if not stop or not width or is_new or (not wide and run is runs[-1]):
            if stop:
                yield start, stop
            start, width, has_figures = run[0], len(wide), False
        stop, has_figures = run[-1] + 1, has_figures or own_figures
    if stop:
        yield start, stop
