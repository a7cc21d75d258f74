"""CIDEr-D (Vedantam et al. 2015) between two texts, with any weights for their n-grams."""

import math
import re
from collections import Counter
from collections.abc import Callable

_ORDERS, _LENGTH_SIGMA, _SCALE = 4, 6.0, 10.0

Gram = tuple[str, ...]


def words_of(text: str) -> list[str]:
    """A text's words, in lower case."""
    return re.findall(r"\w+", text.lower())


def grams_of(words: list[str]) -> list[Gram]:
    """The n-grams that CIDEr compares."""
    return [tuple(words[at : at + size]) for size in range(1, _ORDERS + 1) for at in range(len(words) - size + 1)]


class GramVector:
    """A text's n-grams, each with its count times its `weight`."""

    def __init__(self, words: list[str], weight: Callable[[Gram], float]) -> None:
        self._length, squares = len(words), [0.0] * (_ORDERS + 1)
        self._weights = {gram: count * weight(gram) for gram, count in Counter(grams_of(words)).items()}
        for gram, value in self._weights.items():
            squares[len(gram)] += value**2
        self._norms = list(map(math.sqrt, squares))

    def cider(self, reference: "GramVector") -> float:
        """This text's score against a reference, from 0 to 10."""
        found, wanted = self._weights, reference._weights
        cosines = sum(
            min(found[gram], wanted[gram]) * wanted[gram] / (self._norms[len(gram)] * reference._norms[len(gram)] or 1)
            for gram in found.keys() & wanted.keys()
        )
        damping = math.exp(-((self._length - reference._length) ** 2) / (2 * _LENGTH_SIGMA**2))
        return round(_SCALE * damping * cosines / _ORDERS, 9)  # A set's order must not show in the sum.
