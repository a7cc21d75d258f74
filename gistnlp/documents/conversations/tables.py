"""Tables that have a turn in each row."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path

from gistnlp.documents.conversations.turns import one_line
from gistnlp.files import BadRow, Row, column_key, display_name, read_table, warn_left_out
from gistnlp.patterns import deferred

logger = logging.getLogger(__name__)

_GROUPS = ("conversation", "conv", "dialogue", "dialog", "chat", "thread", "session", "call", "meeting", "ticket")
_PEOPLE = ("speaker", "role", "author", "name", "sender", "from", "participant", "user")
# The names that each column may have, the most certain first.
_COLUMNS = {
    "conversation": [
        "conversation",
        *(f"{group} {end}" for group in _GROUPS for end in ("id", "number", "no", "name", "key")),
        *("thread", "session", "meeting", "ticket"),
    ],
    "speaker": [*_PEOPLE, *(f"{person} {end}" for end in ("name", "label", "id") for person in _PEOPLE)],
    "text": ["text", "message", "content", "utterance", "message text", "message body", "body", "transcript"],
}
_TIME_COLUMN = deferred(r"time|date|start|end|duration", re.IGNORECASE)


def table_conversations(path: Path, target_key: str) -> Iterator[Row]:
    """Each row is a turn, unless it holds a whole `dialogue`. A conversation's rows need not be adjacent."""
    records: dict[str, Row] = {}
    name, left_out, width = path.name, [], 0
    columns: dict[str, str] = {}
    unused: dict[str, list[str]] = {}
    for row in read_table(path, [*(one for names in _COLUMNS.values() for one in names), "dialogue"]):
        if isinstance(row, BadRow) or row.get("dialogue") is not None:
            yield row
            continue
        if len(row) > width:  # A row may lack its last cells.
            columns, width = _columns(row), len(row)
        conversation, speaker, text = (one_line(row.get(columns.get(role, role), "")) for role in _COLUMNS)
        if "text" not in columns:
            row.text("text")  # Raises the error that lists the columns.
        name = conversation or name  # A merged cell is filled in only its first row.
        target = (row.get(target_key) or row.get(target_key.removesuffix("s")) or "").strip()
        if not (text or target):
            left_out.append((row.where.rpartition(", ")[2], " ".join(filter(None, row.values()))))
            continue
        record = records.setdefault(name, Row({"id": name, "turns": [], target_key: []}, row.where))
        if text:
            record["turns"].append({"speaker": speaker or None, "text": text})
        if target and target not in record[target_key]:
            record[target_key].append(target)
        if len(columns) < len(_COLUMNS):
            for key in row.keys() - columns.values():
                unused.setdefault(key, []).append(row[key])
    warn_left_out(display_name(path), "without text", left_out)
    _warn_of_unknown_columns(display_name(path), columns, unused, target_key)
    yield from records.values()


def _columns(row: Row) -> dict[str, str]:
    """The table's own name for each of `_COLUMNS` that it has."""
    header = {column_key(key): key for key in row}
    found = {role: [header[key] for key in map(column_key, names) if key in header] for role, names in _COLUMNS.items()}
    return {role: names[0] for role, names in found.items() if names}


def _warn_of_unknown_columns(name: str, columns: dict[str, str], unused: dict[str, list[str]], target_key: str) -> None:
    """A column of a few values that repeat could be the conversation or the speaker, under a name that is not known."""
    suspects = sorted(
        key
        for key, values in unused.items()
        if 1 < len(set(values)) < len(values)
        and not _TIME_COLUMN.search(key)
        and not target_key.startswith(key.lower())
    )
    effects = {"conversation": "it is read as one conversation", "speaker": "its turns have no speakers"}
    for role in (role for role in effects if suspects and role not in columns):
        shown = " or ".join(map(repr, suspects))
        logger.warning(
            "%s has no column named %r, so %s. If %s is that column, rename it.", name, role, effects[role], shown
        )
