"""What self-critical training maximises."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from overrides import override

from gistnlp.config import Registrable
from gistnlp.generation.cider import Gram, GramVector, grams_of, words_of

_END = " "
"""Follows each text, so that an output gains nothing by stopping in the middle of a phrase."""


class Reward(Registrable):
    """Scores the outputs that a generator finds for one source, against its reference."""

    def prepare(self, references: Iterable[str]) -> None:
        """Is called once before any `score`, with all the references of the training data."""

    def score(self, outputs: Sequence[str], reference: str) -> list[float]:
        """A number for each output. Higher is better."""
        raise NotImplementedError


@Reward.register("cider")
class CiderReward(Reward):
    """CIDEr-D (Vedantam et al. 2015), with the n-grams' weights from the training references.

    Args:
        counts_end: Whether the end of a text counts as one more word.
    """

    def __init__(self, counts_end: bool = True) -> None:
        self._ending = [_END] if counts_end else []
        self._frequencies, self._texts = Counter[Gram](), 0

    @override
    def prepare(self, references: Iterable[str]) -> None:
        for reference in references:
            self._frequencies.update(set(grams_of(self._words(reference))))
            self._texts += 1

    @override
    def score(self, outputs: Sequence[str], reference: str) -> list[float]:
        wanted = GramVector(self._words(reference), self._idf)
        return [GramVector(self._words(output), self._idf).cider(wanted) for output in outputs]

    def _words(self, text: str) -> list[str]:
        return words_of(text) + self._ending

    def _idf(self, gram: Gram) -> float:
        return math.log(max(self._texts, 1) / max(self._frequencies[gram], 1))
