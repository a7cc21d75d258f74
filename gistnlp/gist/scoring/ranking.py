"""The order in which the sentences of several scored texts are taken."""

import heapq
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gistnlp.gist.scoring.scored_text import ScoredText
from gistnlp.gist.scoring.summary import SentenceRanking

_ASIDE_FACTOR = 0.02
"""An aside, such as quoted mail, comes before the content only where that is almost certainly no evidence."""


class Candidate(NamedTuple):
    """A sentence of one of the texts, with the value by which it is ranked."""

    value: float
    text: int
    sentence: int


class Ranking:
    """Yields every sentence, the best first. Call `take` on each that is kept, so that repeats of it rank lower."""

    def __init__(self, scored: Sequence[ScoredText]) -> None:
        self._worded = [index for index, one in enumerate(scored) if one.evidence is None]
        self._summary = SentenceRanking([scored[index] for index in self._worded])
        sizes = (len(scored[index].sentences) for index in self._worded)
        self._firsts = dict(zip(self._worded, itertools.accumulate(sizes, initial=0), strict=False))
        given = [(index, _values(one, one.evidence)) for index, one in enumerate(scored) if one.evidence is not None]
        self._values = np.concatenate([np.zeros(0), *(values for _, values in given)])
        self._texts = np.repeat([index for index, _ in given], [len(values) for _, values in given])
        self._sentences = np.concatenate([np.zeros(0, int), *(np.arange(len(values)) for _, values in given)])
        self._order = np.argsort(-self._values, kind="stable")
        self._places = [(text, place) for text in self._worded for place in range(len(scored[text].sentences))]

    def take(self, text: int, sentence: int) -> None:
        """Mark a sentence as kept. Evidence is not penalised for sharing words with other evidence."""
        if text in self._firsts:
            self._summary.take(self._firsts[text] + sentence)

    def __iter__(self) -> Iterator[Candidate]:
        given = (Candidate(self._values.item(i), self._texts.item(i), self._sentences.item(i)) for i in self._order)
        worded = (Candidate(value, *self._places[index]) for index, value in self._summary.with_values())
        return iter(heapq.merge(given, worded, key=lambda candidate: -candidate.value))


def _values(scored: ScoredText, evidence: np.ndarray) -> np.ndarray:
    is_aside = np.array([block.is_aside for block in scored.document.blocks], bool)
    return evidence * np.where(is_aside[scored.document.sentence_blocks], _ASIDE_FACTOR, 1)
