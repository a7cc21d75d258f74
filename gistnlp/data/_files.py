"""Reading text, JSON Lines and tables, with errors that name the file, line and field."""

import bz2
import csv
import gzip
import io
import itertools
import json
import lzma
import math
import reprlib
import sys
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gistnlp._paths import StrPath, resolve
from gistnlp.errors import DataError

Record = dict[str, Any]

STANDARD_INPUT = Path("-")
MAX_RECORD_CHARACTERS = 64_000_000

_BLANK = ' ,;\t\r\n"'
_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"\xfd7zXZ": lzma.open, b"BZh9": bz2.open}
_DECOMPRESSORS |= {b"BZh%d1AY" % level: bz2.open for level in range(1, 9)}


class Row(dict[str, Any]):
    """A record that knows where it came from. Keys match in any letter case."""

    def __init__(self, values: Any, where: str) -> None:
        if not isinstance(values, Mapping):
            raise DataError(f"{where}: expected a JSON object, got {reprlib.repr(values)}.")
        super().__init__(values)
        self.where = where

    def get(self, key: str, default: Any = None) -> Any:
        if key in self:
            return super().__getitem__(key)
        return next((value for name, value in self.items() if str(name).strip().lower() == key.lower()), default)

    def __missing__(self, key: str) -> Any:
        return self.require(key, object, "")

    def require(self, key: str, kind: Any, expected: str) -> Any:
        """The value of a field that must be there and be an instance of `kind`."""
        value = self.get(key)
        if value is None:
            fields = ", ".join(map(repr, list(self)[:20])) or "none"
            raise DataError(f"{self.where}: the field {key!r} is missing or null. The fields here are: {fields}.")
        if not isinstance(value, kind):
            raise DataError(f"{self.where}: the field {key!r} must be {expected}, not {reprlib.repr(value)}.")
        return value

    def text(self, key: str) -> str:
        """The value of a field that must be text."""
        return str(self.require(key, str, "text"))

    def texts(self, key: str) -> list[str]:
        """The value of an optional field that holds one text or a list of them."""
        value = self.get(key)
        values = [] if value is None else value if isinstance(value, list) else [value]
        if not all(isinstance(item, str) for item in values):
            raise DataError(f"{self.where}: the field {key!r} must hold text, not {reprlib.repr(value)}.")
        return values


def display_name(path: StrPath) -> str:
    """What messages call a file."""
    return "standard input" if Path(path) == STANDARD_INPUT else str(path)


def input_path(location: StrPath) -> Path:
    """The local path of an input, where `-` stays as it is."""
    return STANDARD_INPUT if Path(location) == STANDARD_INPUT else resolve(location)


@contextmanager
def open_bytes(path: StrPath) -> Iterator[io.BufferedReader]:
    """Open a file, or standard input for `-`, and decompress it if it is compressed."""
    try:
        from_input = Path(path) == STANDARD_INPUT
        with open(sys.stdin.fileno() if from_input else path, "rb", closefd=not from_input) as file:
            # By content, not by suffix: a downloaded file has none.
            start = file.peek(8)
            opener = next((opener for magic, opener in _DECOMPRESSORS.items() if start.startswith(magic)), None)
            yield opener(file) if opener else file
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise DataError(f"{display_name(path)} cannot be read: {error}.") from error


def read_text(path: StrPath) -> str:
    """The whole of a file that is saved as UTF-8, UTF-16 or Windows-1252."""
    from charset_normalizer import from_bytes

    with open_bytes(path) as file:
        matches = from_bytes(file.read(), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf)
    if not matches:
        raise DataError(f"{display_name(path)} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(min(matches, key=lambda match: match.encoding == "cp1252"))  # Its own ranking misreads a UTF-8 `£5`.


def read_lines(path: StrPath) -> Iterator[str]:
    """The lines of a text file that are not blank. Only a line feed ends a line."""
    return (line.removesuffix("\r") for line in read_text(path).split("\n") if line.strip())


def read_json_lines(path: StrPath) -> Iterator[Row]:
    """The objects of a JSON Lines file, one at a time. Blank lines are skipped."""
    return itertools.starmap(Row, read_json_values(path))


def read_json_values(path: StrPath) -> Iterator[tuple[Any, str]]:
    """Each line's JSON value, and where it is."""
    name = display_name(path)
    with open_bytes(path) as file:
        encoding = json.detect_encoding(file.peek(4)[:4])
        text = io.TextIOWrapper(file, encoding, errors="surrogateescape", newline="\n")
        try:
            for number, line in enumerate(iter(lambda: text.readline(MAX_RECORD_CHARACTERS), ""), start=1):
                if line.strip():
                    where = f"{name}, line {number}"
                    yield _parse_line(line, where), where
        except UnicodeError as error:
            raise DataError(f"{name} is not valid {encoding.upper()}. Save it as UTF-8.") from error


def _parse_line(line: str, where: str) -> Any:
    if len(line) >= MAX_RECORD_CHARACTERS:
        raise DataError(f"{where}: a record may have at most {MAX_RECORD_CHARACTERS:,} characters. Split it.")
    try:
        line.encode()
        return json.loads(line.removeprefix("\ufeff"), strict=False)
    except UnicodeEncodeError as error:
        raise DataError(f"{where}: this is not UTF-8 text. Save the file as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        cause = f"{error.msg}: column {error.colno}" if isinstance(error, json.JSONDecodeError) else str(error)
        raise DataError(f"{where}: not valid JSON ({cause}). Write one whole object on each line.") from error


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
