"""A text whose tokens have been scored, seen as words and sentences."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from gistnlp.documents import Document
from gistnlp.language import Span

RankBy = Literal["summary", "scores"]
"""How sentences are ranked without a question: as for a summary, or by the detector's scores alone."""


class ScoredTokens(NamedTuple):
    """For each token of a text, in order: its lower-case spelling, its (start, end), and its score."""

    tokens: list[str]
    spans: np.ndarray
    scores: np.ndarray


class ScoredText:
    """A document with a scorer's scores. Give those of its tokens, those of its sentences, or both.

    Args:
        document: What was scored.
        tokens: The tokens' scores, or a function that computes them when they are first needed. By default, each has
            its sentence's.
        evidence: A score for each of `document.sentences`. With a question, the probability that it is evidence.
        ranking: How its sentences are ranked where they have no scores of their own.
    """

    def __init__(
        self,
        document: Document,
        tokens: ScoredTokens | Callable[[], ScoredTokens] | None = None,
        evidence: np.ndarray | None = None,
        ranking: RankBy = "summary",
    ) -> None:
        self.document, self.text, self.evidence = document, document.readable, evidence
        self._source, self.ranking = tokens, ranking
        self._token_factor = 1.0
        self.warnings = list(document.warnings)

    @functools.cached_property
    def _scored_tokens(self) -> ScoredTokens:
        if self._source is not None:
            return self._source() if callable(self._source) else self._source
        assert self.evidence is not None, "A ScoredText needs the scores of its tokens or of its sentences."
        tokens, spans = self.document.rules.words(self.text)
        edges = np.ravel(self.sentences).searchsorted(spans[:, 0], "right")  # Odd inside a sentence.
        return ScoredTokens(tokens, spans, np.append(self.evidence, 0)[edges // 2] * (edges % 2))

    @property
    def tokens(self) -> list[str]:
        """Each token in lower case."""
        return self._scored_tokens.tokens

    @property
    def spans(self) -> np.ndarray:
        """(tokens, 2): each token's start and end."""
        return self._scored_tokens.spans

    @functools.cached_property
    def scores(self) -> np.ndarray:
        """Each token's score."""
        return self._scored_tokens.scores * self._token_factor

    @property
    def sentences(self) -> list[Span]:
        """The document's sentences."""
        return self.document.sentences

    @functools.cached_property
    def sentence_scores(self) -> np.ndarray:
        """Each sentence's probability of being evidence or, without a question, the mean of its tokens' scores."""
        return self.means(self.sentences) if self.evidence is None else self.evidence

    def scale_odds(self, factor: float) -> None:
        """Multiply each sentence's odds of being evidence, and its tokens' scores, by a factor of at most 1."""
        if self.evidence is not None and factor != 1:
            self.evidence = self.evidence * factor / (1 + self.evidence * (factor - 1))
            self._token_factor = 1.0 if self._source is None else factor

    def as_record(self) -> dict[str, Any]:
        """What `Gist.score` returns."""
        tokens = zip(*self.spans.T.tolist(), self.scores.round(6).tolist(), strict=True)
        sentences = zip(self.sentences, self.sentence_scores.round(6).tolist(), strict=True)
        source = self.document.text
        shared: dict[str, str] = {}  # Equal tokens share one string, which saves memory on a long text.
        return {
            "tokens": [
                {"text": shared.setdefault(word := source[start:end], word), "start": start, "end": end, "score": score}
                for start, end, score in tokens
            ],
            "sentences": [{"start": start, "end": end, "score": score} for (start, end), score in sentences],
        } | ({"warnings": self.warnings} if self.warnings else {})

    def token_ranges(self, spans: Sequence[Span]) -> np.ndarray:
        """(spans, 2): for each span of characters, its first token and the one after its last."""
        starts, ends = np.array(spans, np.int64).reshape(-1, 2).T
        return np.stack([self._edges[1].searchsorted(starts, "right"), self._edges[0].searchsorted(ends)], 1)

    def totals(self, spans: Sequence[Span]) -> tuple[np.ndarray, np.ndarray]:
        """For each span of characters, the sum of its tokens' scores and their number."""
        first, last = self.token_ranges(spans).T
        return self._running[last] - self._running[first], last - first

    @functools.cached_property
    def _running(self) -> np.ndarray:
        return np.concatenate([[0], self.scores.cumsum()])

    @functools.cached_property
    def _edges(self) -> np.ndarray:
        """(2, tokens). Searching a column of `spans` would copy it each time."""
        return np.ascontiguousarray(self.spans.T)

    def means(self, spans: Sequence[Span]) -> np.ndarray:
        """For each span of characters, the mean score of its tokens."""
        totals, counts = self.totals(spans)
        return totals / np.maximum(counts, 1)


def sigmoid(logits: np.ndarray) -> np.ndarray:
    """The probabilities that logits stand for."""
    return np.exp(-np.logaddexp(0, -logits.astype(np.float64)))


def logit(probabilities: np.ndarray) -> np.ndarray:
    """The inverse of `sigmoid`, which is finite at 0 and 1 too."""
    bounded = probabilities.clip(1e-12, 1 - 1e-12)
    return np.asarray(np.log(bounded / (1 - bounded)))
