"""What self-critical training maximises."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from overrides import override

from gistnlp.config import Registrable

_ORDERS, _LENGTH_SIGMA, _SCALE = 4, 6.0, 10.0
_END = " "
"""Follows each text, so that an output gains nothing by stopping in the middle of a phrase."""

_Gram = tuple[str, ...]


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
        self._frequencies, self._texts = Counter[_Gram](), 0

    @override
    def prepare(self, references: Iterable[str]) -> None:
        for reference in references:
            self._frequencies.update(set(_grams(self._words(reference))))
            self._texts += 1

    @override
    def score(self, outputs: Sequence[str], reference: str) -> list[float]:
        wanted, wanted_norms = self._weighted(wanted_words := self._words(reference))
        scores = []
        for words in map(self._words, outputs):
            found, norms = self._weighted(words)
            cosines = sum(
                min(found[gram], wanted[gram]) * wanted[gram] / (norms[len(gram)] * wanted_norms[len(gram)] or 1)
                for gram in found.keys() & wanted.keys()
            )
            damping = math.exp(-((len(words) - len(wanted_words)) ** 2) / (2 * _LENGTH_SIGMA**2))
            scores.append(round(_SCALE * damping * cosines / _ORDERS, 9))  # A set's order must not show in the sum.
        return scores

    def _words(self, text: str) -> list[str]:
        return re.findall(r"\w+", text.lower()) + self._ending

    def _weighted(self, words: list[str]) -> tuple[dict[_Gram, float], list[float]]:
        """Each n-gram's TF-IDF, and for each n the length of the vector of those."""
        weights, squares = {}, [0.0] * (_ORDERS + 1)
        for gram, count in Counter(_grams(words)).items():
            weights[gram] = count * math.log(max(self._texts, 1) / max(self._frequencies[gram], 1))
            squares[len(gram)] += weights[gram] ** 2
        return weights, list(map(math.sqrt, squares))


def _grams(words: list[str]) -> list[_Gram]:
    return [tuple(words[at : at + size]) for size in range(1, _ORDERS + 1) for at in range(len(words) - size + 1)]
