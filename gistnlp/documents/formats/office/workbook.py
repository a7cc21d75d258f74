"""The cells of an Excel workbook, as Excel shows them.

anydoc gives no row numbers, and its grid has a slot for every empty cell up to a stray one in the last row. So the
cells are read here, one row at a time, and anydoc applies the number formats.
"""

import bisect
import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from lxml.etree import _Element as Element

from gistnlp.documents.formats.converted import styles
from gistnlp.documents.formats.converted.package import Package
from gistnlp.documents.formats.converted.tables import MAX_SLOTS, Cell, too_many_cells
from gistnlp.documents.formats.converted.writer import Writer, cell_text
from gistnlp.documents.formats.office.model import ModelWriter, parse

_INDEX, _STRINGS = "xl/workbook.xml", "xl/sharedStrings.xml"
_HOLDS_CELLS = re.compile(r"sheets/|sharedStrings|drawings/|charts/|pivot|externalLinks/")
_ADDRESS = re.compile(r"([A-Z]{1,3})(\d{1,7})")
_SCRIPTS = {"superscript": styles.RAISED, "subscript": styles.LOWERED}
_TRUE = ("1", "true")
_LAST_COLUMN, _BATCH = 16_384, 20_000

_Number = tuple[str, str, str]
"""A cell's style, its type and its stored value."""


@dataclass
class Sheet:
    """The visible cells that have text, by row and then by column. A merged cell is in each of its rows."""

    name: str
    rows: dict[int, dict[int, Cell]] = field(default_factory=dict)
    hidden_rows: set[int] = field(default_factory=set)
    text_boxes: list[str] = field(default_factory=list)


class Workbook:
    """Reads `writer.raw`, and warns through `writer`."""

    def __init__(self, writer: Writer) -> None:
        self._writer, self._package = writer, Package(writer.raw, "an XLSX file")
        strings = self._package.elements(_STRINGS, "si") if _STRINGS in self._package else ()
        self._strings = {str(index): _text(string) for index, string in enumerate(strings)}
        self._count = 0

    def sheets(self) -> Iterator[Sheet]:
        """The sheets that are not hidden."""
        package, index = self._package, self._package.tree(_INDEX)
        parts, entries = package.related(_INDEX), index.findall("{*}sheets/{*}sheet")
        for entry in entries:
            entry.getparent().remove(entry)
        for entry in (entry for entry in entries if entry.get("state", "visible") == "visible"):
            part = parts.get(next((value for key, value in entry.items() if key.endswith("}id")), ""), "")
            sheet = Sheet(entry.get("name", ""))
            values, merged = self._values(part, sheet)
            index.find("{*}sheets")[:] = [entry]
            package.replace(_INDEX, index)
            shown = self._formatted(
                [*{one for row in values.values() for one in row.values() if isinstance(one, tuple)}], part
            )
            for number, row in sorted(values.items()):
                texts = ((column, one if isinstance(one, str) else shown[one]) for column, one in row.items())
                if cells := {column: Cell(text) for column, text in texts if text}:
                    sheet.rows[number] = cells
            self._merge(sheet, merged)
            sheet.rows = {number: row for number, row in sheet.rows.items() if number not in sheet.hidden_rows}
            for drawing in (name for name in package.related(part).values() if re.search(r"/drawing\d*\.xml$", name)):
                sheet.text_boxes += ["".join(line.itertext()) for line in package.elements(drawing, "p")]
            yield sheet

    def _values(self, part: str, sheet: Sheet) -> tuple[dict[int, dict[int, str | _Number]], list[str]]:
        values: dict[int, dict[int, str | _Number]] = {}
        merged, is_hidden, number = [], bytearray(_LAST_COLUMN + 1), 0
        for element in self._package.elements(part, "col", "row", "mergeCell"):
            if element.tag.endswith("mergeCell"):
                merged.append(element.get("ref", ""))
            elif element.tag.endswith("col"):
                first, last = (min(_integer(element.get(key), 0), _LAST_COLUMN) for key in ("min", "max"))
                if element.get("hidden") in _TRUE or element.get("width") == "0":
                    is_hidden[first : last + 1] = b"\1" * (last + 1 - first)
            else:
                number, column, row = _integer(element.get("r"), number + 1), 0, {}
                if element.get("hidden") in _TRUE or element.get("ht") == "0":
                    sheet.hidden_rows.add(number)
                for cell in element:
                    column = _column(address.rstrip("0123456789")) if (address := cell.get("r")) else column + 1
                    if len(cell) and 0 < column <= _LAST_COLUMN and not is_hidden[column]:
                        row[column] = self._value(cell)
                if row:
                    values[number] = row
                    self._add_to_count(len(row))
        return values, merged

    def _value(self, cell: Element) -> str | _Number:
        kind, last = cell.get("t", "n"), cell[-1]
        value = (last.text if last.tag.endswith("}v") else cell.findtext("{*}v")) or ""
        if kind == "s":
            return self._strings.get(value.strip(), "")
        if (inline := cell.find("{*}is") if not value else None) is not None:
            return _text(inline)
        if not value and kind != "str" and (formula := cell.findtext("{*}f")):
            self._writer.warn(
                "Some formulas have no saved result, and are shown as formulas. Save the file from Excel."
            )
            return cell_text(f"={formula}")
        return cell_text(value) if kind in ("str", "e") or not value else (cell.get("s", "0"), kind, value)

    def _formatted(self, numbers: list[_Number], part: str) -> dict[_Number, str]:
        """Have anydoc read a sheet of one column that holds just these, between two cells that keep its ends."""
        shown: dict[_Number, str] = {}
        for batch in (numbers[start : start + _BATCH] for start in range(0, len(numbers), _BATCH)):
            cells = (map(html.escape, number) for number in [("0", "str", "x"), *batch, ("0", "str", "x")])
            rows = "".join(f'<row><c s="{style}" t="{kind}"><v>{value}</v></c></row>' for style, kind, value in cells)
            namespace = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
            self._package.replace(
                part, f'<worksheet xmlns="{namespace}"><sheetData>{rows}</sheetData></worksheet>'.encode()
            )
            data = self._package.to_bytes(lambda name: name == part or not _HOLDS_CELLS.search(name))
            tables = [block.table for block in parse(data, "xlsx", self._writer.raw.name).blocks if block.table]
            column = ModelWriter(self._writer).cells(tables[0])[1:-1] if tables else []
            if len(column) != len(batch):
                raise self._package.damaged("its numbers cannot be formatted")
            shown |= zip(batch, (row[0].text for row in column), strict=True)
        return shown

    def _merge(self, sheet: Sheet, ranges: list[str]) -> None:
        numbers = list(sheet.rows)
        for corners in (corners for corners in map(_ADDRESS.findall, ranges) if len(corners) == 2):
            (left, top), (right, bottom) = ((_column(letters), int(digits)) for letters, digits in corners)
            if origin := sheet.rows.get(top, {}).get(left):
                cell = Cell(origin.text, max(1, right - left + 1))
                for number in numbers[bisect.bisect_left(numbers, top) : bisect.bisect(numbers, bottom)]:
                    sheet.rows[number][left] = cell
                    self._add_to_count(1)

    def _add_to_count(self, cells: int) -> None:
        self._count += cells
        if self._count > MAX_SLOTS:
            raise too_many_cells(self._writer.raw.name)


def _text(string: Element) -> str:
    """A string without its phonetic guides."""
    texts = []
    for part in string:
        if part.tag.endswith("}t"):
            texts.append(part.text or "")
        elif part.tag.endswith("}r"):
            text, alignment = part.findtext("{*}t", ""), part.find("{*}rPr/{*}vertAlign")
            script = None if alignment is None else _SCRIPTS.get(alignment.get("val"))
            is_struck = (strike := part.find("{*}rPr/{*}strike")) is not None and strike.get("val", "1") in _TRUE
            text = styles.styled(text, script) if script else text
            texts.append(styles.styled(text, styles.STRUCK) if is_struck else text)
    return cell_text(re.sub(r"_x00(0[9AD])_", " ", "".join(texts)))


def _integer(text: str | None, default: int) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 10 else default


def _column(letters: str) -> int:
    number = 0
    for letter in letters[:4]:
        number = 26 * number + ord(letter) - ord("A") + 1
    return number
