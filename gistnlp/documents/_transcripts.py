"""Conversations as people have them: transcripts, subtitles, chat messages and tables."""

import html
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from gistnlp.errors import DataError
from gistnlp.files import Record, Row, located_lines, read_json_lines, read_lines, read_table, read_text

_TIME = r"[\[(]?\d[\d/.-]{0,10}[ ,T]{0,2}\d{0,2}:\d\d[\d:.]{0,8}(?: ?[AaPp][Mm])?[\])]?"
_NAME = r"#?[^\W\d][\w.'’@#-]{0,30}(?: [\w.'’-]{1,30}){0,3}(?: \([^():]{1,30}\))?"
_SPEAKER = re.compile(rf"\s*(?:{_TIME} (?:- )?)?(?:[->]{{1,2}} ?)?\**({_NAME})(?: {_TIME})?\**[:：](?![\d/])\**")
_VOICE = re.compile(r"(?=<v[ .])")
_UNSPOKEN_ROLES = ("system", "developer", "tool", "function")
_COLUMNS = {
    "conversation": ("conversation", "conversation_id", "dialogue_id", "chat_id"),
    "speaker": ("speaker", "role", "author", "name"),
    "text": ("text", "message", "content", "utterance"),
}
_SUFFIXES = (".txt", ".vtt", ".srt", ".json", ".csv", ".tsv")


def turns_of(row: Row) -> list[Any]:
    """A record's turns: its own, or from chat `messages`, or from DialogSum's `dialogue` of `Name: text` lines."""
    if row.get("turns") is None and row.get("messages") is not None:
        messages = enumerate(row.require("messages", list, "a list of {role, content}"), start=1)
        turns = (_spoken(Row(message, f"{row.where}, message {number}")) for number, message in messages)
        return [turn for turn in turns if turn["speaker"] not in _UNSPOKEN_ROLES]
    if row.get("turns") is None and isinstance(row.get("dialogue"), str):
        return _named_turns(row["dialogue"].split("\n"), row.where)
    return row.require("turns", list, "a list of {speaker, text}")


def read_conversations(path: Path, target_key: str) -> Iterator[Row]:
    """The records of a file of any layout, or of each such file in a folder."""
    if path.is_dir():
        files = [file for file in path.glob("[!.]*") if file.is_file() and (_suffix(file) or ".jsonl" in file.suffixes)]
        if not files:
            raise DataError(f"{path} cannot be read: it is a folder with no .jsonl, {', '.join(_SUFFIXES)} file.")
        for file in sorted(files):
            yield from read_conversations(file, target_key)
    elif not (suffix := _suffix(path)) or _is_json_lines(path):
        yield from read_json_lines(path)
    elif suffix in (".csv", ".tsv"):
        yield from _table(path, target_key)
    elif suffix == ".json":
        yield from _document(path)
    else:
        text, targets = read_text(path), targets_beside(path, target_key)
        lines = (line for line, _ in located_lines(text, path))
        turns = _named_turns(lines, str(path)) if suffix == ".txt" else list(_subtitles(text, suffix[1:], path))
        references = list(read_lines(targets)) if targets.is_file() else None
        yield Row({"id": path.name, "turns": turns, target_key: references}, str(path))


def targets_beside(path: Path, target_key: str) -> Path:
    """Where a transcript's references would be: `call.descriptions` for `call.vtt`."""
    return path.parent / f"{path.stem}.{target_key}"


def _suffix(path: Path) -> str | None:
    last = [suffix for suffix in map(str.lower, path.suffixes) if suffix not in (".gz", ".xz", ".bz2")][-1:]
    return last[0] if last and last[0] in _SUFFIXES else None


def _is_json_lines(path: Path) -> bool:
    if not path.is_file():  # A pipe can be read only once.
        return True
    try:
        next(read_json_lines(path), None)
    except DataError:
        return False
    return True


def _spoken(message: Row) -> Record:
    content = message.get("content") if "content" in map(str.lower, message) else message["content"]
    if isinstance(content, list):  # Parts, of which some may be pictures.
        parts = (part if isinstance(part, str) else Row(part, message.where).get("text") for part in content)
        content = " ".join(part for part in parts if isinstance(part, str))
    return {"speaker": message.text("role").strip().lower(), "text": "" if content is None else content}


def _named_turns(lines: Iterable[str], where: str) -> list[Record]:
    """A line without a name goes on with the turn before it. Any before the first name are a title."""
    turns: list[tuple[str, list[str]]] = []
    has_text = False
    for line in lines:
        has_text |= bool(line.strip())
        if named := _SPEAKER.match(line):
            turns.append((named[1], [line[named.end() :]]))
        elif turns:
            turns[-1][1].append(line)
    if has_text and not turns:
        raise DataError(f"{where}: no line starts with a speaker. Write each turn as `Name: text`.")
    return [{"speaker": name, "text": " ".join(" ".join(parts).split())} for name, parts in turns]


def _subtitles(text: str, layout: str, path: Path) -> Iterator[Record]:
    """A turn for each cue, or for each voice or `Name:` in it."""
    import webvtt

    trimmed = "\n".join(map(str.rstrip, text.strip().split("\n")))
    try:
        cues = webvtt.WebVTT.from_buffer([trimmed], format=layout).captions
    except (webvtt.errors.MalformedFileError, webvtt.errors.MalformedCaptionError) as error:
        raise DataError(f"{path} is not valid {layout.upper()}: {error}.") from error
    if len(cues) < (timed := len(re.findall(r"\d *--> *\d", text))):  # The library skips those that it cannot read.
        raise DataError(f"{path}: {timed - len(cues)} of {timed} cues are broken. Check their times and blank lines.")
    for cue in cues:
        for part in filter(str.strip, _VOICE.split(cue.raw_text)):
            spoken = webvtt.Caption(text=part)
            words = html.unescape(spoken.text)
            if not spoken.voice and _SPEAKER.match(words):
                yield from _named_turns(words.split("\n"), str(path))
            else:
                yield {"speaker": spoken.voice, "text": " ".join(words.split())}


def _document(path: Path) -> Iterator[Row]:
    """JSON over several lines: one record, a list of them, or one conversation's messages."""
    try:
        value = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise DataError(f"{path} is not valid JSON: {error}.") from error
    if not isinstance(value, list):
        yield Row(value, str(path))
    elif value and Row(value[0], f"{path}, item 1").get("role") is not None:
        yield Row({"id": path.name, "messages": value}, str(path))
    else:
        yield from (Row(item, f"{path}, item {number}") for number, item in enumerate(value, start=1))


def _table(path: Path, target_key: str) -> Iterator[Row]:
    """A row is a turn, unless it holds a whole `dialogue`. A conversation's rows may stand apart."""
    records: dict[str, Row] = {}
    name = path.name
    for row in read_table(path):
        if row.get("dialogue") is not None:
            yield row
            continue
        cells = {
            column: next((row[key] for key in keys if row.get(key) is not None), None)
            for column, keys in _COLUMNS.items()
        }
        name = (cells["conversation"] or "").strip() or name  # A merged cell is filled in only its first row.
        record = records.setdefault(name, Row({"id": name, "turns": [], target_key: []}, row.where))
        record["turns"].append(
            {"speaker": cells["speaker"], "text": row.text("text") if cells["text"] is None else cells["text"]}
        )
        target = (row.get(target_key) or row.get(target_key.removesuffix("s")) or "").strip()
        if target and target not in record[target_key]:
            record[target_key].append(target)
    yield from records.values()
