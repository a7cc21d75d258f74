"""What the text commands read: files, folders, and the records of JSON Lines."""

import dataclasses
import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gistnlp.documents import Document, document_suffixes, read_document
from gistnlp.errors import ConfigurationError, DataError
from gistnlp.files import (
    JSON_LINES_SUFFIXES,
    Record,
    Row,
    expand_folders,
    holds_records,
    input_path,
    json_lines,
    parse_json,
)


class Input(NamedTuple):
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
    return expand_folders(names or ["-"], (*document_suffixes(), *JSON_LINES_SUFFIXES), no_ignore)


@dataclasses.dataclass(frozen=True)
class Reader:
    """How the inputs are read. `question` is for those that bring none of their own."""

    question: str | None
    input_format: str | None
    language: str | None

    def document(self, text: str, title: str = "") -> Document:
        document = Document.from_text(text, "", self.input_format, self.language)
        return dataclasses.replace(document, name=title, title=title) if title else document


def inputs(names: list[str], all_json: bool, is_alone: bool, input_format: str | None) -> Iterator[Input | DataError]:
    """Each file or record in order, and in its place the error for a file of records that cannot be read further."""
    for name in names:
        try:
            if all_json or (not input_format and holds_records(name)):
                yield from (Input(where, line) for line, where in json_lines(input_path(name)))
            else:
                yield Input(name, is_alone=is_alone)
        except DataError as error:
            yield error


def read_request(source: Input, reader: Reader) -> Request:
    """Read a file or parse a record."""
    question = reader.question
    if source.line is None:
        document = read_document(source.name, reader.input_format, reader.language)
        identity = {} if source.is_alone else {"id": source.name}
        return Request(document.name, [document], source.is_alone, identity, question)
    row = Row(parse_json(source.line, source.name), source.name)
    is_list, documents = row.lists_documents, [reader.document(text, title) for text, title in row.titled_texts()]
    if not is_list:
        documents = [dataclasses.replace(documents[0], name="")]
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
