"""CSV and TSV, whose rows are kept whole under their header."""

import csv
import itertools
from collections import Counter
from collections.abc import Iterator

from gistnlp.documents.blocks import Block
from gistnlp.documents.document import Document
from gistnlp.documents.format import MAX_CHARACTERS, Format, RawDocument
from gistnlp.documents.formats.signs import RECORD_START, signs_of
from gistnlp.documents.kinds import RECORD
from gistnlp.documents.places import Lines
from gistnlp.patterns import deferred

_SEPARATORS = "\t;,|"
_SAMPLE_ROWS = 50
_COLUMN_NAME = deferred(r"""\s*(?:[^\W\d][^.!?={}"]{0,40}|[\w.]+|#|)""")


@Format.register("csv")
@Format.register("tsv")
class Table(Format):
    """A table with a comma, a semicolon, a tab or a bar between its cells. Titles may stand above its header."""

    suffixes, priority = (".csv", ".tsv"), 35

    def accepts(self, raw: RawDocument) -> bool:
        signs = signs_of(raw)
        if len(signs.lines) < 3 or signs.has_markup:
            return False
        separator, rows, header = _shape(signs.text)
        width, is_cut = len(rows[header]), len(raw.opening) < len(raw.text)
        body = rows[header + 1 : len(rows) - is_cut]
        is_regular = len(body) >= (2 if width > 2 else 4) and sum(
            len(row) == width and (width > 2 or all(row)) for row in body
        ) >= 0.9 * len(body)
        is_spaced = separator != "\t" and 2 * sum(row[-1].startswith(" ") for row in body) > len(body)  # As prose is.
        has_names = width > 1 and rows[header][0] + rows[header][-1] and all(map(_COLUMN_NAME.fullmatch, rows[header]))
        return bool(
            is_regular and has_names and not is_spaced and header < 5 and not RECORD_START.match(signs.lines[0])
        )

    def read(self, raw: RawDocument) -> Document:
        text, (separator, _, header) = raw.text, _shape(signs_of(raw).text)
        spans = [(start, end) for start, end, _ in _rows(text, separator)]
        blocks = [
            Block(
                RECORD,
                start,
                end,
                0,
                (header,) if index > header else (),
                leads=index == header,
                is_aside=index < header,
            )
            for index, (start, end) in enumerate(spans)
        ]
        return Document(text, tuple(blocks), is_prose=False)


def _shape(opening: str) -> tuple[str, list[list[str]], int]:
    """The separator that gives the most rows one width, the first rows, and which of them is the header."""

    def tried(separator: str) -> tuple[tuple[int, int], str, list[list[str]]]:
        rows = [cells for _, _, cells in itertools.islice(_rows(opening, separator), _SAMPLE_ROWS)] or [[""]]
        width, count = Counter(map(len, rows)).most_common(1)[0]
        return (count * (width > 1), width), separator, rows

    present = [separator for separator in _SEPARATORS if separator in opening] or [","]
    (_, width), separator, rows = max(map(tried, present), key=lambda one: one[0])
    # A spreadsheet pads a title with empty cells.
    is_full = (len(row) >= width and 2 * sum(map(bool, row)) > width for row in rows)
    return separator, rows, next(itertools.compress(itertools.count(), is_full), 0)


def _rows(text: str, separator: str) -> Iterator[tuple[int, int, list[str]]]:
    """The span and the cells of each row that has any. A line whose quotes do not close is a row by itself."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))
    lines = text.split(Lines(text).newline[-1])
    index = start = tried_until = 0
    while index < len(lines):
        cells, size = lines[index].rstrip("\r").split(separator), 1
        if '"' in lines[index] and index >= tried_until:
            reader = csv.reader(map(lines.__getitem__, range(index, len(lines))), delimiter=separator, strict=True)
            try:
                cells, size = next(reader), reader.line_num
            except csv.Error:
                tried_until = index + reader.line_num
        stop = start + (len(lines[index]) if size == 1 else sum(map(len, lines[index : index + size])) + size - 1)
        if any(map(str.strip, cells)):
            yield start, stop - text.startswith("\r", stop - 1), cells
        index, start = index + size, stop + 1
