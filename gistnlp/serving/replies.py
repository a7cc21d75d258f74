"""What `Gist` answers to each request. This runs in the workers' threads."""

import dataclasses
import uuid
from collections.abc import Callable, Sequence
from typing import Any

from gistnlp.display import selection_record
from gistnlp.documents import Document
from gistnlp.errors import ConfigurationError, DataError
from gistnlp.files import Record
from gistnlp.gist import CutOptions, Gist, ScoredText
from gistnlp.gist.key_phrases import keywords
from gistnlp.gist.selection.result import select
from gistnlp.options import clipped_question
from gistnlp.serving.intake import Pending
from gistnlp.serving.patterns import TimedPattern
from gistnlp.serving.requests import (
    CompressRequest,
    CutRequest,
    Entry,
    HighlightRequest,
    KeywordsRequest,
    RerankRequest,
    TextRequest,
)

_BUDGETS = ("words", "tokens", "ratio", "threshold", "at_least")
_QUICK_CHARACTERS = 600


@dataclasses.dataclass(frozen=True)
class Replies:
    """Each method takes a request and its documents, and returns the reply's JSON."""

    gist: Gist
    tokenizer: str | None
    pattern_seconds: float

    def is_quick(self, request: CompressRequest) -> bool:
        """Whether a request is sure to take only a few milliseconds."""
        is_short = isinstance(request.text, str) and len(request.text) <= _QUICK_CHARACTERS
        may_be_slow = request.question or request.query or request.keep or vars(request)["tokens"] is not None
        return is_short and self.gist.is_bundled and not may_be_slow

    def compress(self, request: CompressRequest, pending: Sequence[Pending]) -> Any:
        options = self._options(request, request.question or request.query)
        if request.documents is None:

            def record(document: Document) -> Record:
                document = dataclasses.replace(document, name="") if document.name else document
                result = selection_record(self.gist.cut([document], options), [document])
                return result if document.places is None else result | {"source": document.text}

            return _each(request, request.text, pending, record)
        if options.threshold is not None and options.question is None:
            raise ConfigurationError("threshold needs a question. Give one, or use only words, tokens or ratio.")
        documents = [one() for one in pending]
        selection = select(scored := self.gist.scored(documents, options.question), options)
        results = [
            _own_keys(entry)
            | {"text": text, "score": _best_score(one), "warnings": one.warnings}
            | ({} if entry.text in (None, one.document.text) else {"source": one.document.text})
            | (_layout(one.document) if request.layout else {})
            for entry, text, one in zip(request.documents, selection.documents, scored, strict=True)
        ]
        return _merged(request, selection_record(selection, documents) | {"documents": results})

    def rerank(self, request: RerankRequest, pending: Sequence[Pending]) -> Record:
        question, warnings = clipped_question(request.query)
        if question is None:
            raise DataError("query is empty. Give what the documents are to be ranked by.")
        prunes = any(getattr(request, name) is not None for name in _BUDGETS)
        options = self._options(request, question) if prunes else None
        scored = self.gist.scored([one() for one in pending], question)
        scores = list(map(_best_score, scored))
        best = sorted(range(len(scored)), key=lambda index: -scores[index])[: request.top_n]
        results: list[Record] = [{"index": index, "relevance_score": scores[index]} for index in best]
        if options:
            selection = select([scored[index] for index in best], options)
            results = [one | {"pruned_text": text} for one, text in zip(results, selection.documents, strict=True)]
            warnings += selection.warnings if best else []
        else:
            warnings += [warning for one in scored for warning in one.warnings]
        if request.return_documents:
            for result in results:
                result["document"] = request.documents[result["index"]].model_dump(exclude_unset=True)
        meta = {"warnings": list(dict.fromkeys(warnings))}
        return {"id": str(uuid.uuid4() if request.id is None else request.id), "results": results, "meta": meta}

    def highlight(self, request: HighlightRequest, pending: Sequence[Pending]) -> Any:
        def record(document: Document) -> Record:
            converted = {} if document.places is None else {"text": document.text}
            return converted | self.gist.scored([document], request.question)[0].as_record()

        return _each(request, request.text, pending, record)

    def keywords(self, request: KeywordsRequest, pending: Sequence[Pending]) -> Any:
        def record(document: Document) -> Record:
            (scored,) = self.gist.scored([document])
            warnings = {"warnings": scored.warnings} if scored.warnings else {}
            return {"keywords": keywords(scored, request.top)} | warnings

        return _each(request, request.text, pending, record)

    def _options(self, request: CutRequest, question: str | None) -> CutOptions:
        patterns = [request.keep] if isinstance(request.keep, str) else request.keep
        keep = [TimedPattern(one, self.pattern_seconds / len(patterns)) for one in patterns]
        tokenizer = None if vars(request)["tokens"] is None else self.tokenizer
        return CutOptions.among(vars(request) | {"question": question, "keep": keep, "tokenizer": tokenizer})


def ranked_entries(request: RerankRequest) -> list[Entry]:
    """The request's documents, with the text of their `rank_fields` if it names any."""
    if not (names := request.rank_fields):
        return request.documents
    entries = []
    for index, fields in enumerate(one.model_dump(exclude_none=True) for one in request.documents):
        if not (values := [str(fields[name]) for name in names if name in fields]):
            raise DataError(f"documents[{index}] has none of the rank_fields.")
        entries.append(Entry.model_validate({"text": "\n\n".join(values)}))
    return entries


def _each(request: TextRequest, text: object, pending: Sequence[Pending], work: Callable[[Document], Record]) -> Any:
    replies = [_merged(request, work(one())) for one in pending]
    return replies[0] if isinstance(text, str) else replies


def _merged(request: TextRequest, result: Record) -> Record:
    own = request.passed_through()
    if replaced := sorted(own.keys() & result.keys()):
        warning = f"The result replaces the request's own {', '.join(replaced)}. Rename a key to keep it."
        result["warnings"] = [*result.get("warnings", ()), warning]
    return own | result


def _own_keys(entry: Entry) -> Record:
    return {key: value for key, value in entry if key in ("id", "title") and value not in (None, "")}


def _best_score(scored: ScoredText) -> float:
    return float(scored.sentence_scores.max(initial=0))


def _layout(document: Document) -> Record:
    blocks = document.blocks if document.is_prose else ()
    return {"is_prose": document.is_prose, "verbatim": [(one.start, one.end) for one in blocks if one.kind.is_verbatim]}
