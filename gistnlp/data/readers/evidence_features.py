"""Questions on long texts as a row of features for each sentence: the fast detector's data."""

import dataclasses
import functools
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from overrides import override
from pydantic import PositiveInt

from gistnlp.config import InputFile
from gistnlp.data.fields.evidence import Evidence, FeatureRows
from gistnlp.data.readers.evidence import REMEMBERED_DOCUMENTS, sampled, scored_sentences, seeded_by
from gistnlp.data.readers.marked_question import MarkedQuestion
from gistnlp.data.readers.reader import DatasetReader
from gistnlp.data.tokenizers.tokenizer import WordTokenizer
from gistnlp.data.vocabulary.embedded import EmbeddedParts
from gistnlp.data.vocabulary.vocabulary import Vocabulary
from gistnlp.documents import Document
from gistnlp.errors import DataError
from gistnlp.files import Record, Row
from gistnlp.gist.scoring.evidence import Sentences, fast_features, sentence_features
from gistnlp.gist.scoring.loading import FAST_FILE, bundled_vectors
from gistnlp.gist.scoring.vectors import WordVectors
from gistnlp.paths import is_missing, resolve

_EVIDENCE_SHARE = 4
"""At most one in this many of the sampled sentences is evidence."""


class _Example:
    """A question's sentences, or a sample of them with importance weights."""

    def __init__(self, marked: MarkedQuestion, vectors: WordVectors) -> None:
        self.question, self.shares, self.words = marked.context.question, marked.shares(), marked.context.word_counts
        self.features = fast_features(marked.context, sentence_features(marked.context), vectors)
        self._weights = np.ones(len(self.words))

    def __str__(self) -> str:
        return self.question

    def keep_sample(self, total: int, random: np.random.Generator) -> None:
        """Sample the evidence evenly, and other sentences with a bias towards those that match the question."""
        if len(self.words) > total:
            best = np.argsort(-self.features[:, 0], kind="stable")
            is_evidence = self.shares[best] >= max(self.shares.max() / 2, 1e-3)
            chosen = sampled(best[is_evidence], np.ones(is_evidence.sum()), total // _EVIDENCE_SHARE, random)
            others = best[~is_evidence]
            chosen |= sampled(others, (4.0 + np.arange(len(others))) ** -0.7, total - len(chosen), random)
            self.features, self.shares, self.words = (
                part[list(chosen)] for part in (self.features, self.shares, self.words)
            )
            self._weights = np.array(list(chosen.values()))

    @property
    def targets(self) -> list[np.ndarray]:
        """The parts of an `EvidenceBatch`. There are none for the answer's words."""
        return [self.shares, self.words, self._weights, np.zeros(1), np.zeros(1)]


def vectors_in(file: str | None, vocab: Vocabulary | None) -> WordVectors:
    """The vectors in a file, or else the bundled ones. They are kept in `vocab.embedded`, and so in an archive."""
    store, key = vocab.embedded if vocab else EmbeddedParts(), f"word vectors: {file or ''}"
    try:
        if key not in store:
            store.add(key, json.loads(resolve(file).read_bytes()) if file else dict(bundled_vectors().description))
        return WordVectors(store[key])
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise DataError(f"{file} holds no word vectors. Write them with `fit_word_vectors(...).save`.") from error


def _sentences_in(text: str, title: str) -> Sentences:
    document = dataclasses.replace(Document.from_text(text), title=title)
    return Sentences.of(document, document.rules)


@DatasetReader.register("evidence_features")
class EvidenceFeaturesReader(DatasetReader):
    """The records of the `evidence` reader, for a `fast_detector`. Each text's format and language are detected.

    Args:
        vectors: A file of static word vectors from `fit_word_vectors`. By default, those of `bundled:fast`.
        sentences: How many of a question's sentences are sampled for training. Importance weights correct for that.
    """

    fields = {"features": FeatureRows(source_key="documents"), "evidence": Evidence(target=True, source_key="spans")}

    def __init__(
        self,
        vectors: InputFile | None = None,
        sentences: PositiveInt = 48,
        max_instances: int | None = None,
        vocab: Vocabulary | None = None,
    ) -> None:
        super().__init__(WordTokenizer(), max_instances=max_instances)
        self.vectors, self.sentences = vectors_in(vectors, vocab), max(sentences, _EVIDENCE_SHARE)
        self._vectors_file = vectors
        self._sentences_in = functools.lru_cache(REMEMBERED_DOCUMENTS)(_sentences_in)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_sentences_in": _sentences_in}

    @override
    def _files(self, path: Path) -> list[Path]:
        """Cached features depend on the vectors too. An archive holds its own, and their file may be gone."""
        name = self._vectors_file or str(FAST_FILE)
        return [path] if is_missing(name) else [path, resolve(name)]

    @override
    def parse(self, row: Row) -> Record:
        marked = MarkedQuestion.from_row(row, self._sentences_in)
        example = _Example(marked, self.vectors)
        record = {"features": example, "sentences": marked.context.places()}
        if marked.evidence is None:
            return record
        return record | {"evidence": example, "shares": example.shares.tolist(), "words": example.words.tolist()}

    @override
    def training_records(self, record: Record) -> Iterable[Record]:
        record["features"].keep_sample(self.sentences, seeded_by(record, "features"))
        return [record]

    @override
    def present(self, record: Record, prediction: Record) -> Record:
        return super().present(record, scored_sentences(record, prediction))
