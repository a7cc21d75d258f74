"""Answering a question from a folder of documents."""

import math
from typing import NamedTuple

from gistnlp.data import Record
from gistnlp.documents import document_suffixes
from gistnlp.errors import ConfigurationError, DataError
from gistnlp.gist import Gist, Passage, SearchHit, SearchIndex, search
from gistnlp.gist.selection.budget import count_words
from gistnlp.inference.extractive import ExtractiveReader
from gistnlp.inference.predictor import Predictor
from gistnlp.paths import StrPath, is_missing

_READ_WORDS = 100
"""An extractive model reads the detector's best sentences until it has this many words."""
_LEAST_SHARE = 0.03
"""It does not read a sentence that is less likely to be evidence than this share of the best."""
_EVIDENCE_WEIGHT = 2
"""Answers are compared by their logits plus this times the logarithm of their excerpt's score."""
_MIN_SCORE = 0.05


class _Found(NamedTuple):
    passage: Passage
    start: int
    end: int
    score: float


def ask(
    predictor: Predictor | ExtractiveReader,
    folder: StrPath,
    questions: list[str],
    paragraphs: int = 20,
    *,
    min_score: float | None = None,
    gist: Gist | None = None,
) -> list[Record]:
    """Answer questions from documents.

    Each result has `answer`, `score`, `file`, `line` (or for other formats `page`, `time` or `section`), the `sentence`
    and the `context` passage that hold the answer, and its `start` and `end` in the file's text. Where there is none,
    `answer` is empty, `file` is None, and `retrieved` tells whether any passage was found for it.

    Args:
        predictor: Holds a trained `openqa` model, or is an extractive model of the hub.
        folder: Its documents are read, at any depth. It may also be one file.
        questions: What to answer.
        paragraphs: How many passages the first pass of `search` retrieves for each.
        min_score: An answer that scores less is no answer. By default, 0 for an `openqa` model, and otherwise 0.05.
        gist: Chooses the sentences that an extractive model reads. By default, the question-aware detector does.
    """
    if not isinstance(predictor, ExtractiveReader) and "paragraphs" not in predictor.dataset_reader.fields:
        raise ConfigurationError(f"A {type(predictor.model).__name__} answers no questions. Train `openqa_small`.")
    if isinstance(questions, str) or not questions or not all(question.strip() for question in questions):
        raise DataError("Give a list of questions, none of them empty.")
    if min_score is None:
        min_score = _MIN_SCORE if isinstance(predictor, ExtractiveReader) else 0
    if not 0 <= min_score <= 1:
        raise ConfigurationError(f"min_score is {min_score}. It is a probability, from 0 to 1.")
    results = []
    with _index(folder) as index:
        for question in questions:
            if isinstance(predictor, ExtractiveReader):
                hits = search(question, index, paragraphs, gist=gist, candidates=paragraphs)
                retrieved, found = len(hits), _extracted(predictor, question, hits)
            else:
                passages = [passage for passage, _ in index.candidates(question, paragraphs)]
                retrieved, found = len(passages), _predicted(predictor, question, passages)
            results.append({"question": question, **_record(found, min_score), "retrieved": retrieved})
    return results


def _index(folder: StrPath) -> SearchIndex:
    no_text = DataError(f"{folder} has no text in files that end in {', '.join(document_suffixes())}.")
    try:
        index = SearchIndex(folder)
    except DataError as error:
        raise (error if is_missing(str(folder)) else no_text) from None
    if index.is_empty:
        index.close()
        raise no_text
    return index


def _record(found: _Found | None, min_score: float) -> Record:
    record = {"answer": "", "score": found.score if found else 0.0}
    record |= dict.fromkeys(["file", "line", "start", "end", "sentence", "context"])
    if not found or found.score < min_score:
        return record
    passage, start, end, _ = found
    record |= {"answer": passage.text[start:end], "file": passage.file, **passage.locate(start).as_dict()}
    record["sentence"] = _sentence_around(passage, start, end)
    return record | {"start": passage.start + start, "end": passage.start + end, "context": passage.text}


def _sentence_around(passage: Passage, start: int, end: int) -> str:
    """The sentence, or the sentences, that hold a span of a passage's text."""
    spans = [(first - passage.opening, last - passage.opening) for first, last in passage.document.sentences]
    edges = [start, end, *(edge for span in spans if span[0] < end and start < span[1] for edge in span)]
    return passage.text[max(0, min(edges)) : max(edges)]


def _predicted(predictor: Predictor, question: str, passages: list[Passage]) -> _Found | None:
    """An `openqa` model has a selector of its own, so it is given all the passages."""
    found = predictor.predict_json({"question": question, "paragraphs": [passage.text for passage in passages]})
    if found["paragraph"] is None:
        return None
    return _Found(passages[found["paragraph"]], found["start"], found["end"], found["score"])


def _extracted(reader: ExtractiveReader, question: str, hits: list[SearchHit]) -> _Found | None:
    excerpts = _excerpts(hits)
    answers = reader.answers(question, [one.passage.text[one.start : one.end] for one in excerpts])
    if not answers:
        return None
    priors = [_EVIDENCE_WEIGHT * math.log(max(one.score, 1e-9)) for one in excerpts]
    _, answer = max(answers, key=lambda found: found[0] + priors[found[1].passage])
    passage, offset, _, evidence = excerpts[answer.passage]
    return _Found(passage, offset + answer.start, offset + answer.end, answer.probability * evidence)


def _excerpts(hits: list[SearchHit]) -> list[_Found]:
    """The best sentences. Those of one passage make one excerpt, with whatever stands between them."""
    ranked = [
        (hit.score * evidence / (max(one[2] for one in hit.sentences) or 1), number, start, end)
        for number, hit in enumerate(hits)
        for start, end, evidence in hit.sentences
    ]
    ranked.sort(key=lambda sentence: -sentence[0])
    excerpts: dict[int, _Found] = {}
    for score, number, start, end in ranked:
        words = sum(count_words(one.passage.text[one.start : one.end]) for one in excerpts.values())
        if words >= _READ_WORDS or score < _LEAST_SHARE * ranked[0][0]:
            break
        so_far = excerpts.get(number, _Found(hits[number].passage, start, end, score))
        excerpts[number] = so_far._replace(start=min(start, so_far.start), end=max(end, so_far.end))
    return list(excerpts.values())
