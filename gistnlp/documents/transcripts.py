"""From a file or folder of conversations, in any layout, to records of turns."""

import itertools
import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gistnlp.documents.conversations import ChatLayout, Reading, Transcript
from gistnlp.documents.conversations.layout import best_reading
from gistnlp.documents.conversations.tables import table_conversations
from gistnlp.errors import DataError
from gistnlp.files import (
    JSON_LINES_SUFFIXES,
    MAX_RECORD_CHARACTERS,
    Record,
    Row,
    bad_row,
    folder_files,
    format_suffix,
    open_bytes,
    parse_json,
    read_json_lines,
    read_lines,
    read_text,
)
from gistnlp.patterns import deferred

logger = logging.getLogger(__name__)

_UNSPOKEN_ROLES = ("system", "developer", "tool", "function")
_CALL_KEYS = ("tool_calls", "function_call", "refusal", "audio")
_TABLES = (".csv", ".tsv")
_SUFFIXES = (*JSON_LINES_SUFFIXES, ".txt", ".vtt", ".srt", ".sbv", ".json", *_TABLES)
_JSON_START = deferred(r"""\s*(?:\{\s*(?:["'}]|$)|\[\s*[{\]])""")
_OPENING_BYTES = 4096


def turns_of(row: Row) -> list[Any]:
    """A record's turns: its own, or from chat `messages`, a `dialogue` of `Name: text` lines, or a JSON layout."""
    if row.get("turns") is None:
        if isinstance(row.get("dialogue"), str) and row.get("messages") is None:
            return _text_turns(row["dialogue"], row.where)
        if reading := best_reading(Transcript(row.where, json=row)):
            return _turns(reading, row.where)
        if row.get("messages") is not None:
            messages = enumerate(row.require("messages", list, "a list of {role, content}"), start=1)
            turns = (_spoken(Row(message, f"{row.where}, message {number}")) for number, message in messages)
            return [turn for turn in turns if turn["speaker"] not in _UNSPOKEN_ROLES and turn["text"] != ""]
    return row.require("turns", list, "a list of {speaker, text}")


def read_conversations(path: Path, target_key: str) -> Iterator[Row]:
    """The records of a file of any layout, or of each such file in a folder."""
    if not path.is_dir():
        yield from _file(path, target_key)
        return
    files = map(Path, folder_files(str(path), (*_SUFFIXES, f".{target_key}".lower()), flat=True))
    for file in (file for file in files if format_suffix(file) in _SUFFIXES):
        count = 0
        try:
            for row in _file(file, target_key):
                count += 1
                yield row
        except DataError as error:
            if count:  # How many records follow is not known.
                raise
            yield bad_row(error, {"id": file.name})
        else:
            if not count:
                logger.warning("%s has no conversation in it.", file)


def targets_beside(path: Path, target_key: str) -> Path:
    """The path of the file that would hold a transcript's references: `call.descriptions` for `call.vtt`."""
    return path.parent / f"{path.stem}.{target_key}"


def _file(path: Path, target_key: str) -> Iterator[Row]:
    if _is_json_lines(path):
        yield from read_json_lines(path)
        return
    if format_suffix(path) in _TABLES:
        yield from table_conversations(path, target_key)
        return
    text, name = read_text(path, MAX_RECORD_CHARACTERS), str(path)
    if text.strip() and (format_suffix(path) == ".json" or _JSON_START.match(text)):
        value = parse_json(text, name)
        if not _is_record(value) and (reading := best_reading(Transcript(name, json=value))):
            content = {"turns": _turns(reading, name)}
        elif not isinstance(value, list):
            yield Row(value, name)
            return
        elif (key := _key_for_items(value, name)) is None:
            yield from (Row(item, f"{name}, item {number}") for number, item in enumerate(value, start=1))
            return
        else:
            content = {key: value}
    else:
        content = {"turns": _text_turns(text, name)}
    if content == {"turns": []}:
        logger.warning("%s has no words in it.", name)
    targets = targets_beside(path, target_key)
    yield Row({"id": path.name, **content, target_key: list(read_lines(targets)) if targets.is_file() else None}, name)


def _is_json_lines(path: Path) -> bool:
    """Whether a file is JSON Lines: by its suffix, or if it starts with a one-line record or two one-line objects."""
    if not path.is_file() or format_suffix(path) in JSON_LINES_SUFFIXES:  # A pipe can be read only once.
        return True
    with open_bytes(path) as file:
        start = file.read(_OPENING_BYTES)
    if not start.decode(json.detect_encoding(start), errors="replace").lstrip().startswith("{"):
        return False
    if format_suffix(path) not in _SUFFIXES:
        return True
    rows: list[Row] = []
    try:
        rows.extend(itertools.islice(read_json_lines(path), 2))
        return len(rows[0]) > 0 and (len(rows) > 1 or _is_record(rows[0]))
    except DataError:
        return bool(rows)


def _is_record(value: Any) -> bool:
    return isinstance(value, dict) and any(str(key).lower() in ("id", "turns", "dialogue") for key in value)


def _key_for_items(items: list[Any], name: str) -> str | None:
    """`messages` or `turns`, if a file's list is one conversation and not a list of records."""
    first = Row(items[0], f"{name}, item 1") if items else {}
    return "messages" if first.get("role") is not None else "turns" if first.get("speaker") is not None else None


def _text_turns(text: str, name: str) -> list[Record]:
    if reading := best_reading(Transcript(name, text)):
        return _turns(reading, name)
    if not text.strip():
        return []
    if (suffix := format_suffix(name)) in (".vtt", ".srt"):
        raise DataError(f"{name} is not valid {suffix[1:].upper()}: no line has a cue's times.")
    raise DataError(
        f"{name}: no line starts with a speaker. Write each turn as `Name: text`. "
        f"The layouts that were tried are {', '.join(ChatLayout.list_available())}."
    )


def _turns(reading: Reading, name: str) -> list[Record]:
    return [{"speaker": turn.speaker, "text": turn.text} for turn in reading.report(name)]


def _spoken(message: Row) -> Record:
    role = message.text("role").strip().lower()
    may_be_silent = role in _UNSPOKEN_ROLES or any(key.lower() in ("content", *_CALL_KEYS) for key in message)
    content = message.get("content") if may_be_silent else message["content"]
    if isinstance(content, list):  # Parts, of which some may be pictures.
        parts = (part if isinstance(part, str) else Row(part, message.where).get("text") for part in content)
        content = " ".join(part for part in parts if isinstance(part, str))
    return {"speaker": role, "text": message.get("refusal") or "" if content is None else content}
