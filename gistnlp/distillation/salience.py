"""The contract for sources of soft targets."""

import functools
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np

from gistnlp.config import Registrable
from gistnlp.data import Tokenizer
from gistnlp.language import first_words

Mean = Literal["arithmetic", "geometric"]
Spans = Sequence[tuple[int, int]]


class Excerpt:
    """The first `tokens` of a `text`, and its reference `summary`."""

    def __init__(self, text: str, summary: str, tokenizer: Tokenizer, max_tokens: int) -> None:
        self.text = first_words(text, max_tokens + 1)
        self.summary = summary
        self.tokenizer = tokenizer
        tokens = tokenizer.tokenize(self.text)
        self.tokens, self.is_cut = tokens[:max_tokens], len(tokens) > max_tokens

    @functools.cached_property
    def spans(self) -> Spans:
        """Where each of the tokens is in the text."""
        return self.tokenizer.spans(self.text)[: len(self.tokens)]

    def align(self, spans: Spans, weights: np.ndarray) -> np.ndarray:
        """The tokens' weights, from those of other pieces of the text. Each is shared among the tokens it overlaps."""
        starts, ends = np.array(self.spans).reshape(-1, 2).T
        pieces = np.array(spans).reshape(-1, 2)
        aligned = np.zeros(len(self.tokens))
        firsts, lasts = ends.searchsorted(pieces[:, 0], "right"), starts.searchsorted(pieces[:, 1])
        for first, last, weight in zip(firsts.tolist(), lasts.tolist(), weights.tolist(), strict=True):
            if first < last:
                aligned[first:last] += weight / (last - first)
        return aligned


class SalienceSource(Registrable):
    """Says how much each token of a text matters."""

    needs_summary = True
    """Whether each record must have a `summary`."""
    softens: bool | None = None
    """Whether `salience` applies its `temperature`. If that is known, a student must train at the same temperature."""
    text_key = "text"
    """The field or column that holds the text, where a record has no `text`."""

    def prepare(self, documents: Iterable[Excerpt]) -> None:
        """Called first, with the whole input, for a source that needs statistics of it."""

    def salience(self, documents: Sequence[Excerpt], temperature: float, mean: Mean) -> list[np.ndarray]:
        """For each document, a weight for each token, on any scale. Documents have at least one token."""
        raise NotImplementedError


def average(distributions: np.ndarray, mean: Mean, weights: Sequence[float] | None = None) -> np.ndarray:
    """The mean of the rows of (count, positions), made to sum to 1 unless it is all 0 (equation 12)."""
    if mean == "geometric":
        with np.errstate(divide="ignore"):
            return normalize(np.exp(np.average(np.log(distributions), 0, weights)))
    return normalize(np.average(distributions, 0, weights))


def normalize(weights: np.ndarray) -> np.ndarray:
    return weights / (weights.sum() or 1)
