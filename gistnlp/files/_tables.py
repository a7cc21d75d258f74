"""Reading CSV and TSV files as spreadsheets save them."""

import csv
import io
import itertools
from collections.abc import Iterator

from gistnlp.errors import DataError
from gistnlp.files._records import MAX_RECORD_CHARACTERS, Row
from gistnlp.files._text import display_name, read_text
from gistnlp.paths import StrPath

_BLANK = ' ,;\t\r\n"'


def read_table(path: StrPath) -> Iterator[Row]:
    """The rows of a CSV or TSV file, keyed by its header.

    The separator (comma, semicolon or tab) is the one that the header uses most. Blank rows, and
    titles above the header, are skipped.
    """
    name = display_name(path)
    lines = io.StringIO(read_text(path), newline="").readlines()
    csv.field_size_limit(MAX_RECORD_CHARACTERS)
    start, delimiter = _find_header(lines)
    header: list[str] = []
    for number, cells in _cells(lines, start, delimiter, name):
        if not any(cell.strip() for cell in cells):
            continue
        if not header:
            header = [cell.strip() for cell in cells]
            names = [cell.lower() for cell in header if cell]
            if len(set(names)) < len(names):
                raise DataError(f"{name}, line {number}: the header names a column twice. Rename one.")
        elif any(cell.strip() for cell in cells[len(header) :]):
            raise DataError(
                f"{name}, line {number}: {len(cells)} cells under a header of {len(header)}. "
                f"Put text that holds {delimiter!r} in double quotes."
            )
        else:
            yield Row(dict(zip(header, cells, strict=False)), f"{name}, line {number}")


def _find_header(lines: list[str]) -> tuple[int, str]:
    """The header's index and separator: those of the first line that has several cells, as the next one does."""
    opening = [
        (index, line, max(",;\t", key=line.count)) for index, line in enumerate(lines[:20]) if line.strip(_BLANK)
    ]
    for (index, line, delimiter), (_, following, _) in itertools.pairwise(opening):
        names, cells = (_split(text, delimiter) for text in (line, following))
        if sum(bool(name.strip()) for name in names) > 1 and (len(cells) > 1 or following.count('"') % 2):
            return index, delimiter
    return 0, opening[0][2] if opening else ","


def _split(line: str, delimiter: str) -> list[str]:
    """One line's cells. Quotes that do not enclose whole cells are part of the text."""
    try:
        return next(csv.reader([line], delimiter=delimiter, strict=True))
    except csv.Error:
        return line.rstrip("\r\n").split(delimiter)


def _cells(lines: list[str], start: int, delimiter: str, name: str) -> Iterator[tuple[int, list[str]]]:
    if delimiter == "\t":  # A row is a line, so that a text that opens a quote swallows nothing.
        yield from enumerate((_split(line, delimiter) for line in lines[start:]), start + 1)
        return
    reader = csv.reader(lines[start:], delimiter=delimiter, strict=True, skipinitialspace=True)
    number = start + 1
    try:
        for cells in reader:
            yield number, cells
            number = start + reader.line_num + 1
    except csv.Error as error:
        raise DataError(f"{name}, line {number}: {error}. Check this row's double quotes.") from error
