"""Reading JSON Lines, with errors that name the file, line and field."""

import contextlib
import contextvars
import io
import itertools
import json
import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

from gistnlp.errors import ConfigurationError, DataError
from gistnlp.files.folders import format_suffix
from gistnlp.files.text import display_name, input_path, open_bytes, require_text
from gistnlp.paths import StrPath

Record = dict[str, Any]
T = TypeVar("T")

JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")
MAX_RECORD_CHARACTERS = 64_000_000
MAX_NESTING = 100
_OPENING_RECORDS = 20

_keeps_going = contextvars.ContextVar("keeps_going", default=False)


class Row(dict[str, Any]):
    """A record with its location in a file, `where`, for error messages. Keys match in any letter case."""

    def __init__(self, values: Any, where: str) -> None:
        if not isinstance(values, Mapping):
            raise DataError(f"{where}: expected a JSON object, got {reprlib.repr(values)}.")
        super().__init__(values)
        self.where = where

    def get(self, key: str, default: Any = None) -> Any:
        """The value of a key, matched in any letter case, or else `default`."""
        if key in self:
            return super().__getitem__(key)
        return next((value for name, value in self.items() if str(name).strip().lower() == key.lower()), default)

    def __missing__(self, key: str) -> Any:
        return self.require(key, object, "")

    def identity(self) -> Record:
        """The `id` to pass through, if there is one."""
        return {} if self.get("id") is None else {"id": self.get("id")}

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

    @property
    def lists_documents(self) -> bool:
        """Whether the record has `documents` in place of a `text`."""
        return self.get("text") is None and self.get("documents") is not None

    def titled_texts(self) -> list[tuple[str, str]]:
        """The text and the title of the record, or of each of its `documents`."""
        values = self.require("documents", list, "a list of texts or of {title, text}") if self.lists_documents else []
        rows = [] if self.lists_documents else [self]
        for number, value in enumerate(values, start=1):
            where = f"{self.where}, document {number}"
            if not isinstance(value, str | dict):
                raise DataError(f"{where}: expected text, or an object with `text`, not {reprlib.repr(value)}.")
            rows.append(Row({"text": value} if isinstance(value, str) else value, where))
        return [(row.text("text"), "" if row.get("title") is None else str(row.get("title"))) for row in rows]


class BadRow(Row):
    """A placeholder for a record that could not be read. Reading any field but `id` raises the record's error."""

    def __init__(self, error: DataError, identity: Record | None = None) -> None:
        super().__init__(identity or {}, "")
        self.error = error

    def get(self, key: str, default: Any = None) -> Any:
        """The `id`, or `default` if there is none. Any other key raises the record's error."""
        if key != "id":
            raise self.error
        return super().get(key, default)


def bad_row(error: DataError, identity: Record | None = None) -> BadRow:
    """Raise a record's error or, inside `past_bad_rows`, return a `BadRow` to yield in its place."""
    if not _keeps_going.get():
        raise error
    return BadRow(error, identity)


def past_bad_rows(read: Callable[[], Iterable[T]]) -> Iterator[T]:
    """The records of `read()`, with a `BadRow` in place of each bad one.

    The errors cannot simply be caught, because a generator cannot continue after it has raised.
    """
    context = contextvars.copy_context()
    context.run(_keeps_going.set, True)
    records = context.run(lambda: iter(read()))
    while batch := context.run(lambda: list(itertools.islice(records, 1))):
        yield batch[0]


def take_shard(records: Iterable[T], shard: tuple[int, int]) -> Iterator[T]:
    """For the shard (I, N), every Nth record, starting with the Ith. I counts from 1."""
    number, count = shard
    if not 1 <= number <= count:
        raise ConfigurationError(f"shard is {shard}. Give (I, N), with I from 1 to N.")
    return itertools.islice(records, number - 1, None, count)


def read_json_lines(path: StrPath) -> Iterator[Row]:
    """The objects of a JSON Lines file, one at a time. Blank lines are skipped."""
    for line, where in json_lines(path):
        try:
            row = Row(parse_json(line, where), where)
        except DataError as error:
            row = bad_row(error)
        yield row


def json_lines(path: StrPath) -> Iterator[tuple[str, str]]:
    """A file's non-blank lines, for `parse_json`, with their locations. A line over the limit is truncated."""
    name = display_name(path)
    with open_bytes(path) as file:
        require_text(start := file.peek(4), name)
        encoding = json.detect_encoding(start)
        text = io.TextIOWrapper(file, encoding, errors="surrogateescape", newline="\n")
        try:
            for number, line in enumerate(iter(lambda: text.readline(MAX_RECORD_CHARACTERS), ""), start=1):
                if number == 1 and line.strip() in ("[", "{"):
                    raise DataError(f"{name}, line 1: not valid JSON Lines. Write one whole object on each line.")
                if line.strip():
                    yield line, f"{name}, line {number}"
                while len(line) >= MAX_RECORD_CHARACTERS and not line.endswith("\n"):
                    line = text.readline(MAX_RECORD_CHARACTERS)
        except UnicodeError as error:
            raise DataError(f"{name} is not valid {encoding.upper()}. Save it as UTF-8.") from error


def holds_records(name: str) -> bool:
    """Whether a file is JSON Lines of texts. If none of its first records has one, it is a log or other data."""
    if format_suffix(name) not in JSON_LINES_SUFFIXES or not input_path(name).is_file():
        return format_suffix(name) in JSON_LINES_SUFFIXES
    is_data = False
    for line, where in itertools.islice(json_lines(input_path(name)), _OPENING_RECORDS):
        with contextlib.suppress(DataError):
            row = Row(parse_json(line, where), where)
            if row.get("text") is not None or row.get("documents") is not None:
                return True
            is_data = True
    return not is_data


def parse_json(text: str, where: str) -> Any:
    """The value of a line of JSON Lines, or of a whole JSON file, within the limits on size and nesting."""
    if len(text) >= MAX_RECORD_CHARACTERS:
        raise DataError(f"{where}: a record may have at most {MAX_RECORD_CHARACTERS:,} characters. Split it.")
    too_deep = f"{where}: lists and objects may be nested at most {MAX_NESTING} deep."
    try:
        text.encode()
        value = json.loads(text.removeprefix("\ufeff"), strict=False)
    except RecursionError:
        raise DataError(too_deep) from None
    except UnicodeEncodeError as error:
        raise DataError(f"{where}: this is not UTF-8 text. Save the file as UTF-8.") from error
    except ValueError as error:
        if "\n" in text.strip() or not isinstance(error, json.JSONDecodeError):
            raise DataError(f"{where} is not valid JSON: {error}.") from error
        cause = f"{error.msg}: column {error.colno}"
        raise DataError(f"{where}: not valid JSON ({cause}). Write one whole object on each line.") from error
    if text.count("[") + text.count("{") > MAX_NESTING and _is_too_deep(value):
        raise DataError(too_deep)
    return value


def _is_too_deep(value: Any) -> bool:
    """Whether lists and dicts are nested deeper than `MAX_NESTING`."""
    level = [value]
    for _ in range(MAX_NESTING):
        level = [item for node in level if isinstance(node, list | dict) for item in _children(node)]
    return any(isinstance(node, list | dict) for node in level)


def _children(node: list[Any] | dict[str, Any]) -> Iterable[Any]:
    return node.values() if isinstance(node, dict) else node
