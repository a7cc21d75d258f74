"""Questions on long texts, with the evidence marked: the question-aware detector's data."""

import functools
import zlib
from collections.abc import Iterable
from typing import Annotated, Any

import numpy as np
from overrides import override
from pydantic import Field, PositiveInt

from gistnlp.data.fields.evidence import Evidence, WindowList
from gistnlp.data.hub import subwords_of
from gistnlp.data.readers.marked_question import Mark, MarkedQuestion, sentences_in
from gistnlp.data.readers.reader import DatasetReader
from gistnlp.data.tokenizers.tokenizer import WordTokenizer
from gistnlp.data.vocabulary.vocabulary import Vocabulary
from gistnlp.errors import ConfigurationError
from gistnlp.files import Record, Row
from gistnlp.gist.scoring.evidence import FIRST_OWNER, Window, WindowEncoder, sentence_features

REMEMBERED_DOCUMENTS = 4096


class _Example:
    """A question's windows, or a sample of them with importance weights. They are encoded on demand."""

    def __init__(self, marked: MarkedQuestion, encoder: WindowEncoder) -> None:
        self.marked, self._encoder, self._context = marked, encoder, marked.context
        self.shares = marked.shares()
        self._features = sentence_features(marked.context)
        self._weights = dict.fromkeys(range(marked.context.window_count), 1.0)

    def __str__(self) -> str:
        return self._context.question

    def keep_sample(self, positives: int, total: int, candidates: int | None, random: np.random.Generator) -> None:
        """Sample windows with evidence, and negative windows with a bias towards those that match the question."""
        if len(self._weights) > total:
            starts = self._context.window_starts[:-1]
            has_evidence = np.maximum.reduceat(self.shares, starts) >= max(self.shares.max() / 2, 1e-3)
            best = np.argsort(-np.maximum.reduceat(self._features[:, 0], starts), kind="stable")[:candidates]
            marked, others = np.sort(best[has_evidence[best]]), best[~has_evidence[best]]
            self._weights = sampled(marked, np.ones(len(marked)), positives, random)
            self._weights |= sampled(others, 1 / (2 + np.arange(len(others))), total - len(self._weights), random)

    @functools.cached_property
    def windows(self) -> list[Window]:
        return list(self._encoder.encode(self._context, self._features, self._weights))

    @property
    def targets(self) -> list[np.ndarray]:
        """The parts of an `EvidenceBatch`."""
        rows = [[np.zeros(0)] * 5]
        answers: dict[int, list[Mark]] = {}
        for mark in self.marked.answers:
            answers.setdefault(mark.document, []).append(mark)
        for (number, weight), window in zip(self._weights.items(), self.windows, strict=True):
            own = self._context.sentences_of(number)
            shares, words = self.shares[own], self._context.word_counts[own]
            marks = answers.get(self._context.place_of(number)[0], []) if shares.any() else []
            rows.append([shares, words, np.full(len(words), weight), *self._answers(number, window, shares, marks)])
        return list(map(np.concatenate, zip(*rows, strict=True)))

    def _answers(self, number: int, window: Window, shares: np.ndarray, marks: list[Mark]) -> list[np.ndarray]:
        """The answer targets. An answer counts only inside evidence, since its words may occur elsewhere by chance."""
        owners = window.subwords[2]
        answers = np.zeros(len(owners))
        if marks:
            starts = self._encoder.starts(self._context, number, window)
            for _, start, end, weight in marks:
                answers = np.minimum(answers + weight * ((start <= starts) & (starts < end)), 1)
            answers *= np.append(np.zeros(FIRST_OWNER), shares)[owners] > 0
        return [answers, np.isin(owners, owners[answers > 0]).astype(float)]


def seeded_by(record: Record, key: str) -> np.random.Generator:
    """A generator that depends only on a record's id and on the question of its example, `record[key]`."""
    return np.random.default_rng(zlib.crc32(ascii([record.get("id"), str(record[key])]).encode()))


def sampled(items: np.ndarray, sizes: np.ndarray, count: int, random: np.random.Generator) -> dict[int, float]:
    """Sample `count` items in proportion to `sizes`, which must descend. Each maps to its inverse probability."""
    chances, certain = np.ones(len(items)), 0
    while certain < min(count, len(items)):
        chances[certain:] = sizes[certain:] * (count - certain) / sizes[certain:].sum()
        if chances[certain] <= 1:
            break
        chances[certain], certain = 1, certain + 1
    chosen = np.diff(np.floor(np.append(0, chances.cumsum()) + random.random())) > 0  # Systematic sampling.
    return dict(zip(items[chosen].tolist(), (1 / chances[chosen]).tolist(), strict=True)) if count else {}


@DatasetReader.register("evidence")
class EvidenceReader(DatasetReader):
    """A `question`, its `documents`, and the evidence in them. It needs the extra `hf`.

    The evidence is given by `spans`, as [document, start, end], or by `evidence`, as quotations. An empty list says
    that the documents do not answer the question. With neither, the evidence is the sentence that holds one of the
    `answers` and matches the question best. `text` or `paragraphs` may replace `documents`.

    Args:
        model_name: The encoder whose tokenizer is used: a name on the Hugging Face hub, or a folder.
        max_length: The most subwords in a window, the question included.
        windows: How many of a question's windows are sampled for training. Importance weights correct for the sampling.
        evidence_windows: The maximum number of sampled windows that contain evidence.
        candidates: Windows are sampled from this many with the best BM25 scores, as a second stage meets them. By
            default, they are sampled from all.
        headings: Whether each window is read under its document's `title`, its heading and its table's header.
    """

    fields = {"windows": WindowList(source_key="documents"), "evidence": Evidence(target=True, source_key="spans")}

    def __init__(
        self,
        model_name: str,
        max_length: Annotated[int, Field(ge=16)] = 192,
        windows: PositiveInt = 6,
        evidence_windows: PositiveInt = 2,
        candidates: PositiveInt | None = None,
        headings: bool = False,
        max_instances: int | None = None,
        vocab: Vocabulary | None = None,
    ) -> None:
        super().__init__(WordTokenizer(), max_instances=max_instances)
        if evidence_windows >= windows:
            raise ConfigurationError("evidence_windows must be less than windows, to leave room for other text.")
        self.encoder = WindowEncoder(subwords_of(model_name, None, vocab).description, max_length, headings)
        self.windows, self.evidence_windows, self.candidates = windows, evidence_windows, candidates
        self._sentences_in = functools.lru_cache(REMEMBERED_DOCUMENTS)(sentences_in)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_sentences_in": sentences_in}

    @override
    def parse(self, row: Row) -> Record:
        example = _Example(MarkedQuestion.from_row(row, self._sentences_in), self.encoder)
        context = example.marked.context
        record = {"windows": example, "sentences": context.places()}
        if example.marked.evidence is None:
            return record
        return record | {"evidence": example, "shares": example.shares.tolist(), "words": context.word_counts.tolist()}

    @override
    def training_records(self, record: Record) -> Iterable[Record]:
        random = seeded_by(record, "windows")
        record["windows"].keep_sample(self.evidence_windows, self.windows, self.candidates, random)
        return [record]

    @override
    def present(self, record: Record, prediction: Record) -> Record:
        return super().present(record, scored_sentences(record, prediction))


def scored_sentences(record: Record, prediction: Record) -> Record:
    """A prediction's scores, each with the place of its sentence."""
    pairs = zip(record["sentences"], prediction["scores"], strict=True)
    found = [
        {"document": number, "start": start, "end": end, "score": score} for (number, (start, end)), score in pairs
    ]
    return {"sentences": found}
