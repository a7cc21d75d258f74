"""A question, its documents, and the places in them that are marked as evidence or as the answer."""

import re
import reprlib
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from gistnlp.documents import Document
from gistnlp.errors import DataError
from gistnlp.files import Row
from gistnlp.gist.scoring.evidence import Context, Sentences, sentence_features

EVIDENCE_TARGETS_VERSION = 1
"""The format version of the soft targets that `distill` writes for questions."""

_LONGEST_ANSWER = 300
"""An answer with more characters is a summary, and is not looked for in the text."""


class Mark(NamedTuple):
    """A marked span, `text[start:end]`, of the document with this index. `weight` is a confidence from 0 to 1."""

    document: int
    start: int
    end: int
    weight: float = 1.0


@dataclass(frozen=True)
class MarkedQuestion:
    """One record of the `evidence` reader."""

    context: Context
    evidence: list[Mark] | None
    """None if the record has no evidence labels, and empty if the documents do not answer the question."""
    answers: list[Mark]

    @classmethod
    def from_row(cls, row: Row, analyse: Callable[[str, str], Sentences] | None = None) -> "MarkedQuestion":
        """Parse a record. `analyse` turns a text and its title into `Sentences`; pass one to cache the results."""
        if row.get("format_version", EVIDENCE_TARGETS_VERSION) != EVIDENCE_TARGETS_VERSION:
            raise DataError(f"{row.where}: these soft targets are in a newer format. Upgrade gistnlp.")
        texts, titles = zip(*_documents(row), strict=True)
        parts = list(map(analyse or sentences_in, texts, titles))
        language = max(parts, key=lambda part: len(part.stems)).language
        # A short text's language is easily mistaken, so all are read in that of the longest.
        parts = [part if part.language is language else Sentences.of(part.document, language) for part in parts]
        context = Context(row.text("question"), parts, language)
        evidence = _marks(row, "spans", texts)
        if evidence is None and row.get("evidence") is not None:
            evidence = [mark for quotation in row.texts("evidence") for mark in _quoted(quotation, texts, row.where)]
        answers = _marks(row, "answer_spans", texts)
        if answers is None:
            short = [answer for answer in row.texts("answers") if len(answer) <= _LONGEST_ANSWER]
            answers = [Mark(*found) for found in find_answers(short, texts)]
        if evidence is None and row.get("answers") is not None:
            evidence = _likeliest_sentence(context, answers)
        return cls(context, evidence, answers)

    def shares(self) -> np.ndarray:
        """How much of each sentence is evidence, from 0 to 1."""
        return _covered(self.context, self.evidence or [])


def sentences_in(text: str, title: str = "") -> Sentences:
    return Sentences.of(replace(Document.from_text(text, input_format="text"), title=title))


def find_answers(answers: list[str], paragraphs: Sequence[str]) -> list[tuple[int, int, int]]:
    """The (paragraph, start, end) of each occurrence of an answer, ignoring case and punctuation between words."""
    spellings = {unicodedata.normalize(form, answer) for answer in answers for form in ("NFC", "NFD")}
    found: set[tuple[int, int, int]] = set()
    for words in filter(None, {tuple(re.findall(r"\w+", spelling)) for spelling in spellings}):
        # Two runs of digits need something between them, or 3.5 would be found in 35.
        body = r"(?:\W{1,4}+|(?!(?<=\d)\d))".join(words)
        pattern, first = re.compile(rf"\b{body}\b", re.IGNORECASE), words[0].casefold()
        for index, paragraph in enumerate(paragraphs):
            if first in paragraph.casefold():  # A cheap test that usually saves the regular expression search.
                found.update((index, *match.span()) for match in pattern.finditer(paragraph))
    return sorted(found)


def _documents(row: Row) -> list[tuple[str, str]]:
    """Each document's text and title."""
    key = next((key for key in ("documents", "paragraphs", "text") if row.get(key) is not None), "documents")
    value = row.require(key, list | str, "a text or a list of texts")
    items = value if isinstance(value, list) else [value]
    rows = [Row({"text": item} if isinstance(item, str) else item, row.where) for item in items or [""]]
    return [(one.text("text"), str(one.get("title") or "")) for one in rows]


def _marks(row: Row, key: str, texts: Sequence[str]) -> list[Mark] | None:
    if row.get(key) is None:
        return None
    spans = row.require(key, list, "a list of [document, start, end]")
    for span in spans:
        if not _is_mark(span, texts):
            raise DataError(
                f"{row.where}: {key!r} has {reprlib.repr(span)}. Each must be [document, start, end], with the "
                "document's index and two character offsets inside it. A weight from 0 to 1 may follow."
            )
    return [Mark(*span) for span in spans]


def _is_mark(span: Any, texts: Sequence[str]) -> bool:
    match span:
        case [int(document), int(start), int(end), *rest] if 0 <= document < len(texts) and len(rest) < 2:
            is_weight = all(isinstance(weight, int | float) and 0 <= weight <= 1 for weight in rest)
            return is_weight and 0 <= start <= end <= len(texts[document])
    return False


def _quoted(quotation: str, texts: Sequence[str], where: str) -> list[Mark]:
    """Each occurrence of a quotation, ignoring case and differences in white space."""
    if not quotation.strip():
        return []
    pattern = re.compile(r"\s+".join(map(re.escape, quotation.split())), re.IGNORECASE)
    marks = [Mark(index, *match.span()) for index, text in enumerate(texts) for match in pattern.finditer(text)]
    if not marks:
        raise DataError(f"{where}: the evidence {reprlib.repr(quotation)} is in no document. Copy it exactly.")
    return marks


def _likeliest_sentence(context: Context, answers: list[Mark]) -> list[Mark]:
    """Of the sentences that hold an answer, the one with the best BM25 score."""
    holding = _covered(context, answers).nonzero()[0]
    if not len(holding):
        return []
    document, span = context.places()[holding[sentence_features(context)[holding, 0].argmax()]]
    return [Mark(document, *span)]


def _covered(context: Context, marks: Sequence[Mark]) -> np.ndarray:
    """The share of each sentence's characters that the marks cover, each counted by its weight."""
    shares = np.zeros(context.size)
    bounds = {
        document: np.array(context.parts[document].document.sentences, np.int64).reshape(-1, 2).T
        for document in {mark.document for mark in marks}
    }
    for document, start, end, weight in set(marks):
        starts, ends = bounds[document]
        own = np.arange(ends.searchsorted(start, "right"), starts.searchsorted(end))
        overlap = np.minimum(ends[own], end) - np.maximum(starts[own], start)
        shares[context.document_starts[document] + own] += weight * overlap / (ends[own] - starts[own])
    return np.minimum(shares, 1)
