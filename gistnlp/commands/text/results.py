"""What `highlight`, `compress` and `keywords` print for one request."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from gistnlp.commands.text.inputs import Request, Source, read_request
from gistnlp.display import printable, selection_record, shading
from gistnlp.documents import Document
from gistnlp.errors import UserError
from gistnlp.files import Record
from gistnlp.gist import Gist

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    """A text command with its options. It holds no detector and no open file, so a worker can be sent it."""

    format: str
    question: str | None

    def check(self, gist: Gist, has_records: bool) -> None:
        """Refuse bad options once, before any document is read."""

    def result(self, gist: Gist, request: Request) -> str:
        """What to print, with its last line feed."""
        raise NotImplementedError

    def attempt(self, gist: Gist, source: Source | UserError) -> str | UserError:
        """The result for a file or a record, or else what is wrong with it."""
        request = self.read(source)
        if isinstance(request, UserError):
            return request
        try:
            with _naming_in_warnings(None if request.is_alone else request.name):
                return self.result(gist, request)
        except UserError as error:
            return type(error)(f"{request.name}: {error}")

    def read(self, source: Source | UserError) -> Request | UserError:
        """The request in a file or a record, or else what is wrong with it."""
        try:
            return source if isinstance(source, UserError) else read_request(source, self.question)
        except UserError as error:
            return error


@dataclass(frozen=True)
class Compress(Job):
    options: dict[str, Any]
    """The arguments of `Gist.select`."""
    to_terminal: bool

    def check(self, gist: Gist, has_records: bool) -> None:
        may_bring_one = has_records and self.options["threshold"] is not None
        gist.select("", question=self.question or ("Why?" if may_bring_one else None), **self.options)

    def result(self, gist: Gist, request: Request) -> str:
        selection = gist.select(request.documents, question=request.question, **self.options)
        if self.format == "json":
            return _json(request, selection_record(selection, request.documents, named=request.is_list))
        return _titled(request, printable(selection.text) if self.to_terminal else selection.text)


@dataclass(frozen=True)
class Highlight(Job):
    in_color: bool

    def check(self, gist: Gist, has_records: bool) -> None:
        gist.score("", self.question)

    def result(self, gist: Gist, request: Request) -> str:
        documents, question = request.documents, (request.question or "").strip() or None
        if self.format == "text" and not self.in_color:
            return _titled(request, "\n\n".join(shading.for_terminal(one.text, []) for one in documents))
        scored = list(zip(documents, gist.score(list[str | Document](documents), question), strict=True))
        if self.format == "json":
            # The offsets of a converted file count in a text that the user does not have.
            converted = [scores if one.places is None else {"text": one.text} | scores for one, scores in scored]
            return _json(request, _per_document(request, converted))
        if question and not any(shading.is_shaded(scores["sentences"]) for _, scores in scored):
            logger.warning("%s: no sentence is likely to answer the question, so none is shaded.", request.name)
        parts = [(one, scores["tokens"], scores["sentences"] if question else None) for one, scores in scored]
        if self.format == "html":
            pages = (
                shading.for_page(_title(request, one), one.text, words, whole, question) for one, words, whole in parts
            )
            return "".join(f"{page}\n" for page in pages)
        return _titled(
            request, "\n\n".join(shading.for_terminal(one.text, words, whole) for one, words, whole in parts)
        )


@dataclass(frozen=True)
class Keywords(Job):
    top: int

    def result(self, gist: Gist, request: Request) -> str:
        found = gist.keywords(list[str | Document](request.documents), self.top)
        if self.format == "json":
            return _json(request, _per_document(request, [{"keywords": phrases} for phrases in found]))
        return _titled(request, printable("\n\n".join(map("\n".join, found))))


def _json(request: Request, result: Record) -> str:
    return f"{json.dumps(request.passed_through | result)}\n"


def _per_document(request: Request, results: list[Any]) -> Record:
    if not request.is_list:
        return dict(results[0])
    titles = ({"title": document.name} if document.name else {} for document in request.documents)
    return {"documents": [title | result for title, result in zip(titles, results, strict=True)]}


def _title(request: Request, document: Document) -> str:
    return f"{request.name}: {document.name}" if request.is_list and document.name else request.name


def _titled(request: Request, text: str) -> str:
    """Text for people. Several results are told apart by headings."""
    text = text if not text or text.endswith("\n") else f"{text}\n"
    return text if request.is_alone else f"==> {printable(request.name)} <==\n{text}\n"


@contextmanager
def _naming_in_warnings(name: str | None) -> Iterator[None]:
    """`Gist` does not know which file or record of a batch it is warning about."""

    def add_name(record: logging.LogRecord) -> bool:
        if name is not None:
            record.msg, record.args = f"{name}: {record.getMessage()}", ()
        return True

    gist_logger = logging.getLogger(Gist.__module__)
    gist_logger.addFilter(add_name)
    try:
        yield
    finally:
        gist_logger.removeFilter(add_name)
