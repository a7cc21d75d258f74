"""What `highlight`, `compress` and `keywords` print for one request."""

import dataclasses
import json
import logging
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from gistnlp.commands.text.inputs import Input, Reader, Request, read_request
from gistnlp.display import printable, selection_record, shading
from gistnlp.documents import Document, RawDocument
from gistnlp.documents.format import format_named
from gistnlp.errors import UserError
from gistnlp.files import Record
from gistnlp.gist import CutOptions, Gist, ScoredText
from gistnlp.gist.key_phrases import keywords

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    """A text command with its options. It holds no detector and no open file, so a worker can be sent it."""

    format: str
    reader: Reader

    def check(self, gist: Gist, has_records: bool) -> None:
        """Refuse bad options once, before any document is read."""
        RawDocument("", language=self.reader.language)
        format_named(self.reader.input_format or "text")
        gist.scored([], self.reader.question)

    def result(self, gist: Gist, request: Request) -> str:
        """What to print, with its last line feed."""
        raise NotImplementedError

    def attempt(self, gist: Gist, source: Input | UserError) -> str | UserError:
        """The result for a file or a record, or else what is wrong with it."""
        request = self.read(source)
        if isinstance(request, UserError):
            return request
        try:
            return self.result(gist, request)
        except UserError as error:
            return type(error)(f"{request.name}: {error}")

    def read(self, source: Input | UserError) -> Request | UserError:
        """The request in a file or a record, or else what is wrong with it."""
        try:
            return source if isinstance(source, UserError) else read_request(source, self.reader)
        except UserError as error:
            return error


@dataclass(frozen=True)
class Compress(Job):
    options: CutOptions
    to_terminal: bool

    def check(self, gist: Gist, has_records: bool) -> None:
        super().check(gist, has_records)
        may_bring_one = has_records and self.options.threshold is not None
        question = self.options.question or ("Why?" if may_bring_one else None)
        gist.cut([Document("", (), is_prose=False)], dataclasses.replace(self.options, question=question))

    def result(self, gist: Gist, request: Request) -> str:
        selection = gist.cut(request.documents, dataclasses.replace(self.options, question=request.question))
        _warn(request, selection.warnings)
        if self.format == "json":
            return _json(request, selection_record(selection, request.documents, named=request.is_list))
        return _titled(request, printable(selection.text) if self.to_terminal else selection.text)


@dataclass(frozen=True)
class Highlight(Job):
    in_color: bool

    def result(self, gist: Gist, request: Request) -> str:
        documents, question = request.documents, (request.question or "").strip() or None
        if self.format == "text" and not self.in_color:
            _warn(request, (warning for one in documents for warning in one.warnings))
            return _titled(request, "\n\n".join(shading.for_terminal(one.text, []) for one in documents))
        scored = [(one, _scored(gist, request, one).as_record()) for one in documents]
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
        scored = [_scored(gist, dataclasses.replace(request, question=None), one) for one in request.documents]
        found = [keywords(one, self.top) for one in scored]
        if self.format == "json":
            warnings = ({"warnings": one.warnings} if one.warnings else {} for one in scored)
            records = [{"keywords": phrases} | own for phrases, own in zip(found, warnings, strict=True)]
            return _json(request, _per_document(request, records))
        return _titled(request, printable("\n\n".join(map("\n".join, found))))


def _scored(gist: Gist, request: Request, document: Document) -> ScoredText:
    (scored,) = gist.scored([document], request.question)
    _warn(request, scored.warnings)
    return scored


def _warn(request: Request, warnings: Iterable[str]) -> None:
    for warning in warnings:
        is_named = request.is_alone or warning.startswith(request.name)
        logger.warning("%s", warning if is_named else f"{request.name}: {warning}")


def _json(request: Request, result: Record) -> str:
    if replaced := sorted(request.passed_through.keys() & result.keys()):
        _warn(request, [f"The result replaces the record's own {', '.join(replaced)}. Rename a key to keep it."])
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
