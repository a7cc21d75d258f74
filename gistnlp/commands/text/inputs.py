"""What the text commands read: files, folders, and the records of JSON Lines."""

import dataclasses
import reprlib
import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gistnlp.documents import DOCUMENT_SUFFIXES, Document, read_document
from gistnlp.errors import ConfigurationError, DataError
from gistnlp.files import (
    JSON_LINES_SUFFIXES,
    Record,
    Row,
    expand_folders,
    format_suffix,
    input_path,
    json_lines,
    parse_json,
)


class Source(NamedTuple):
    """A file, or a `line` of JSON Lines. It is cheap to find and to send to another process, which then reads it."""

    name: str
    line: str | None = None
    is_alone: bool = False


@dataclasses.dataclass(frozen=True)
class Request:
    """What one result is made from."""

    name: str
    documents: list[Document]
    is_alone: bool
    passed_through: Record = dataclasses.field(default_factory=dict)
    question: str | None = None
    is_list: bool = False
    """Whether the documents came as a list, even of one."""


def input_names(names: list[str], no_ignore: bool) -> list[str]:
    """The files to read. A name that is not there is a mistake in the command, so it is refused before any work."""
    if not names and sys.stdin.isatty():
        raise ConfigurationError("Name a file, or pipe text in. To type it here, name - and end with Ctrl-D.")
    return expand_folders(names or ["-"], (*DOCUMENT_SUFFIXES, *JSON_LINES_SUFFIXES), no_ignore)


def holds_records(name: str, all_json: bool) -> bool:
    """Whether a file is to be read as JSON Lines."""
    return all_json or format_suffix(name) in JSON_LINES_SUFFIXES


def sources(names: list[str], all_json: bool, is_alone: bool) -> Iterator[Source | DataError]:
    """Each file or record in order, and in its place the error for a file of records that cannot be read further."""
    for name in names:
        if not holds_records(name, all_json):
            yield Source(name, is_alone=is_alone)
            continue
        try:
            yield from (Source(where, line) for line, where in json_lines(input_path(name)))
        except DataError as error:
            yield error


def read_request(source: Source, question: str | None) -> Request:
    """Read a file or parse a record. `question` is for those that bring none of their own."""
    if source.line is None:
        document = read_document(source.name)
        identity = {} if source.is_alone else {"id": source.name}
        return Request(document.name, [document], source.is_alone, identity, question)
    row = Row(parse_json(source.line, source.name), source.name)
    is_list = row.get("text") is None and row.get("documents") is not None
    if is_list:
        listed = enumerate(row.require("documents", list, "a list of texts or of {title, text}"), start=1)
        documents = [_listed_document(value, f"{row.where}, document {number}") for number, value in listed]
    else:
        documents = [Document.from_text(row.text("text"))]
    if row.get("question") is not None:
        question = row.text("question").strip() or question
    used = ("text", "id", "documents") if is_list else ("text", "id")
    others = {key: value for key, value in row.items() if key.strip().lower() not in used}
    return Request(str(row.get("id", row.where)), documents, False, row.identity() | others, question, is_list)


def pooled(requests: Iterable[Request], question: str | None) -> Request:
    """One request for the documents of all. Records may bring a question only if it is the same for every one."""
    documents, questions = [], set()
    for request in requests:
        documents += [one if one.name else dataclasses.replace(one, name=request.name) for one in request.documents]
        questions.add(request.question)
        if len(questions - {None}) > 1:
            raise ConfigurationError(
                f"{request.name} has a different question from the others, and --together shares one. Leave it out "
                "to give each record its own budget."
            )
    return Request("the documents together", documents, True, {}, next(filter(None, questions), question), True)


def _listed_document(value: object, where: str) -> Document:
    if isinstance(value, str):
        return Document.from_text(value)
    if not isinstance(value, dict):
        raise DataError(f"{where}: expected text, or an object with `text`, not {reprlib.repr(value)}.")
    row = Row(value, where)
    return Document.from_text(row.text("text"), "" if row.get("title") is None else str(row.get("title")))
