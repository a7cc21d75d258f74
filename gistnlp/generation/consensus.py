"""Choosing the output that agrees most with the others: minimum Bayes risk decoding (Kumar and Byrne 2004)."""

import math
from collections.abc import Callable, Sequence

from gistnlp.generation.cider import Gram, GramVector, words_of


def expected_cider(texts: Sequence[str], log_probs: Sequence[float], rarity: Callable[[str], float]) -> list[float]:
    """Each text's mean CIDEr against all of them, weighted by their probabilities.

    An n-gram weighs the sum of its words' `rarity`, which takes the place of CIDEr's document frequencies.
    """

    def weight(gram: Gram) -> float:
        return sum(map(rarity, gram))

    vectors, highest = [GramVector(words_of(text), weight) for text in texts], max(log_probs)
    shares = [math.exp(log_prob - highest) for log_prob in log_probs]
    return [
        sum(share * vector.cider(other) for share, other in zip(shares, vectors, strict=True)) / sum(shares)
        for vector in vectors
    ]
