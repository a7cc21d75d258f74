"""A text whose tokens have been scored, seen as words and sentences."""

import functools
import re
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from gistnlp.documents import Document
from gistnlp.language import Span

Ranking = Literal["summary", "scores"]
"""How sentences are ranked without a question: as for a summary, or by the detector's scores alone."""


class ScoredTokens(NamedTuple):
    """For each token of a text, in order: its lower-case spelling, its (start, end), and its score."""

    tokens: list[str]
    spans: np.ndarray
    scores: np.ndarray


class ScoredText:
    """A document with a detector's scores.

    Args:
        document: What was scored.
        tokens: The tokens' scores, or a function that computes them when they are first needed.
        evidence: Where there was a question, the probability that each of the document's sentences is evidence.
        ranking: How its sentences are ranked where there was none.
    """

    def __init__(
        self,
        document: Document,
        tokens: ScoredTokens | Callable[[], ScoredTokens],
        evidence: np.ndarray | None = None,
        ranking: Ranking = "summary",
    ) -> None:
        self.document, self.text, self.evidence = document, document.text, evidence
        self._source, self.ranking = tokens, ranking

    @functools.cached_property
    def _scored_tokens(self) -> ScoredTokens:
        return self._source() if callable(self._source) else self._source

    @property
    def tokens(self) -> list[str]:
        """Each token in lower case."""
        return self._scored_tokens.tokens

    @property
    def spans(self) -> np.ndarray:
        """(tokens, 2): each token's start and end."""
        return self._scored_tokens.spans

    @property
    def scores(self) -> np.ndarray:
        """Each token's score."""
        return self._scored_tokens.scores

    @property
    def sentences(self) -> list[Span]:
        """The document's sentences."""
        return self.document.sentences

    @functools.cached_property
    def sentence_scores(self) -> np.ndarray:
        """Each sentence's probability of being evidence or, without a question, the mean of its tokens' scores."""
        return self.means(self.sentences) if self.evidence is None else self.evidence

    @functools.cached_property
    def words(self) -> list[Span]:
        """The spans of the words, split at white space. Budgets count these, and shortening never splits one."""
        return [match.span() for match in re.finditer(r"\S+", self.text)]

    def token_ranges(self, spans: Sequence[Span]) -> np.ndarray:
        """(spans, 2): for each span of characters, its first token and the one after its last."""
        starts, ends = np.array(spans, np.int64).reshape(-1, 2).T
        return np.stack([self.spans[:, 1].searchsorted(starts, "right"), self.spans[:, 0].searchsorted(ends)], 1)

    def totals(self, spans: Sequence[Span]) -> tuple[np.ndarray, np.ndarray]:
        """For each span of characters, the sum of its tokens' scores and their number."""
        first, last = self.token_ranges(spans).T
        running = np.concatenate([[0], self.scores.cumsum()])
        return running[last] - running[first], last - first

    def means(self, spans: Sequence[Span]) -> np.ndarray:
        """For each span of characters, the mean score of its tokens."""
        totals, counts = self.totals(spans)
        return totals / np.maximum(counts, 1)
