"""Reading CSV and TSV files as spreadsheets save them."""

import csv
import io
import itertools
import logging
import re
from collections.abc import Collection, Iterator

from gistnlp.errors import DataError
from gistnlp.files.records import MAX_RECORD_CHARACTERS, Row, bad_row
from gistnlp.files.text import display_name, read_text, warn_left_out
from gistnlp.paths import StrPath

logger = logging.getLogger(__name__)

_BLANK = ' ,;\t\r\n"'
_SEPARATORS = ",;\t"
_NO_SEPARATOR = "\x1f"  # For a table of one column, whose commas are text.
_USUAL_COLUMNS = ("text", "label", "id", "speaker", "conversation", "summary", "question")
_OPENING_LINES = 50
_UNIT = re.compile(r"\([^()]{1,20}\)|\[[^][]{1,20}\]")


def read_table(path: StrPath, columns: Collection[str] = ()) -> Iterator[Row]:
    """The rows of a CSV or TSV file, keyed by its header.

    The header is the row that names the most of `columns`. If no row names any, it is the first row with several cells.
    The separator (comma, semicolon or tab) is detected from the header. Blank rows are skipped. Titles above the
    header, a row of units below it and repeats of it are skipped with a warning.
    """
    name = display_name(path)
    lines = io.StringIO(read_text(path), newline="").readlines()
    csv.field_size_limit(MAX_RECORD_CHARACTERS)
    start, delimiter = _find_header(lines, columns)
    left_out = [index + 1 for index in range(start) if lines[index].strip(_BLANK) and lines[index][:4] != "sep="]
    header: list[str] = []
    short, rows = [], 0
    for number, cells in _cells(lines, start, delimiter, name):
        where, stripped = f"{name}, line {number}", [cell.strip() for cell in cells]
        if not any(stripped):
            continue
        if not header:
            header = _header(stripped, where)
        elif any(stripped[len(header) :]):
            message = f"{len(cells)} cells under a header of {len(header)}. Put text that holds {delimiter!r} in"
            yield bad_row(DataError(f"{where}: {message} double quotes."))
        elif _is_not_data(stripped, header, is_first=not rows):
            left_out.append(number)
        else:
            rows += 1
            if any(header[len(cells) :]):
                short.append(number)
            yield Row(dict(zip(header, cells, strict=False)), where)
    warn_left_out(name, "not a row of data", [(f"line {number}", lines[number - 1].strip()) for number in left_out])
    if short:
        logger.warning(
            "%s: %s of the rows have fewer cells than the header, the first at line %d. If a text has a line break, "
            "put it in double quotes.",
            *(name, f"{len(short):,}", short[0]),
        )


def column_key(name: str) -> str:
    """Normalise a column's name, so that `Conversation ID`, `conversation_id` and `conversationId` are equal."""
    return re.sub(r"[\W_]+", "", name).casefold()


def _header(cells: list[str], where: str) -> list[str]:
    names = [cell.lower() for cell in cells if cell]
    if len(set(names)) < len(names):
        raise DataError(f"{where}: the header names a column twice. Rename one.")
    return cells


def _is_not_data(cells: list[str], header: list[str], is_first: bool) -> bool:
    """Whether a row is the header again, the units below it, or the fence that ends a table copied from Markdown."""
    filled = list(filter(None, cells))
    are_units = is_first and len(filled) > 1 and all(map(_UNIT.fullmatch, filled))
    return are_units or cells == ["```"] or (len(header) > 1 and cells == header)


def _find_header(lines: list[str], columns: Collection[str]) -> tuple[int, str]:
    """The header's index and separator."""
    opening = [(index, line) for index, line in enumerate(lines[:_OPENING_LINES]) if line.strip(_BLANK)]
    if not opening:
        return 0, ","
    wanted = set(map(column_key, columns or _USUAL_COLUMNS))
    candidates = [(index, line, delimiter) for index, line in opening for delimiter in _separators_of(line)]
    named = [len(wanted.intersection(map(column_key, _split(line, delimiter)))) for _, line, delimiter in candidates]
    index, _, delimiter = candidates[named.index(max(named))]
    # Where the caller names no columns, one `text` below the first line could be a value.
    if max(named) >= (1 if columns or index == opening[0][0] else 2):
        return index, delimiter
    for (index, line), (_, following) in itertools.pairwise(opening):
        delimiter = _separators_of(line)[0]
        names, cells = ([cell.strip() for cell in _split(text, delimiter)] for text in (line, following))
        is_prose = any(name.endswith((".", "!")) and len(name.split()) > 2 for name in names)
        if sum(map(bool, names)) > 1 and not is_prose and (len(cells) > 1 or following.count('"') % 2):
            return index, delimiter
    return opening[0][0], _separators_of(opening[0][1])[0]


def _separators_of(line: str) -> list[str]:
    """The separators that a line has, the most frequent first."""
    return sorted(filter(line.count, _SEPARATORS), key=line.count, reverse=True) or [_NO_SEPARATOR]


def _split(line: str, delimiter: str) -> list[str]:
    """One line's cells. Quotes that do not enclose whole cells are part of the text."""
    try:
        return next(csv.reader([line], delimiter=delimiter, strict=True))
    except csv.Error:
        return line.rstrip("\r\n").split(delimiter)


def _cells(lines: list[str], start: int, delimiter: str, name: str) -> Iterator[tuple[int, list[str]]]:
    """The cells of each row from the header on, with the number of its first line."""
    if delimiter in ("\t", _NO_SEPARATOR):
        yield from _loosely_quoted_cells(lines, start, delimiter)
        return
    reader = csv.reader(itertools.islice(lines, start, None), delimiter=delimiter, strict=True, skipinitialspace=True)
    number = start + 1
    try:
        for cells in reader:
            yield number, cells
            number = start + reader.line_num + 1
    except csv.Error as error:
        raise DataError(f"{name}, line {number}: {error}. Check this row's double quotes.") from error


def _loosely_quoted_cells(lines: list[str], index: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Spreadsheets quote a cell that has a line break, while scripts write TSV with no quoting at all.

    So a quote joins lines only if it closes at the end of a cell, and those lines are not whole rows by themselves.
    """
    width, tried_until = len(_split(lines[index], delimiter)), 0
    while index < len(lines):
        cells, size = _split(lines[index], delimiter), 1
        if '"' in lines[index] and index >= tried_until:
            reader = csv.reader(map(lines.__getitem__, range(index, len(lines))), delimiter=delimiter, strict=True)
            try:
                joined = next(reader)
            except csv.Error:
                joined = []
            end = index + reader.line_num
            are_rows = width > 1 and all(
                line.count(delimiter) + 1 == width for line in lines[index:end] if line.strip()
            )
            if 0 < len(joined) <= width and not are_rows:
                cells, size = joined, reader.line_num
            tried_until = end - 1  # Reading those lines again for each of their quotes would take quadratic time.
        yield index + 1, cells
        index += size
