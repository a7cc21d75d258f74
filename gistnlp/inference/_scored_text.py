"""A text whose tokens have been scored, seen as words and sentences."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gistnlp.data._english import sentence_spans

Span = tuple[int, int]


@dataclass(frozen=True)
class ScoredText:
    """A text, and for each of its tokens the lower-case spelling, the place and the score."""

    text: str
    tokens: list[str]
    spans: np.ndarray
    """(tokens, 2)"""
    scores: np.ndarray

    @functools.cached_property
    def sentences(self) -> list[Span]:
        return sentence_spans(self.text)

    @functools.cached_property
    def words(self) -> list[Span]:
        """What stands between white space. Budgets count these, and shortening never splits one."""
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
