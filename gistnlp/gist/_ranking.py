"""The order in which sentences are taken when there is no question."""

import heapq
import math
from collections.abc import Iterator, Sequence

import numpy as np

from gistnlp.gist._content import content_mask
from gistnlp.gist._scored_text import ScoredText
from gistnlp.text import Span, singular

# Chosen on CNN/Daily Mail's validation articles, by the ROUGE of the three best sentences.
_REPEAT_FACTOR = 0.4
"""What a word still counts for once a chosen sentence has it."""
_EXTRA_TOKENS = 5
"""Added to a sentence's length when its scores are averaged, so that a bare name does not win."""
_LEAD_BONUS, _LEAD_TOKENS = 1.0, 300
"""The first sentence counts this much more, and the bonus fades over about this many tokens."""


class SentenceRanking:
    """Yields sentences from best to worst. `take` makes those that repeat a sentence's words count for less.

    Args:
        scored: A text, or several, whose sentences are then numbered one text after another.
        spans: What to rank in place of a single text's sentences. Every token of these counts, markup included.
        lead_bonus: How much more the opening of each text counts.
    """

    def __init__(
        self,
        scored: ScoredText | Sequence[ScoredText],
        spans: Sequence[Span] | None = None,
        lead_bonus: float = _LEAD_BONUS,
    ) -> None:
        numbers: dict[str, int] = {}
        self._sentences: list[tuple[np.ndarray, np.ndarray, float]] = []  # Stems, scores, and the weight of their sum.
        for text in [scored] if isinstance(scored, ScoredText) else scored:
            stems = np.array([numbers.setdefault(singular(token), len(numbers)) for token in text.tokens], int)
            scores = text.scores if spans else text.scores * content_mask(text)
            for first, last in text.token_ranges(spans or text.sentences).tolist():
                lead = 1 + lead_bonus * math.exp(-first / _LEAD_TOKENS)
                self._sentences.append((stems[first:last], scores[first:last], lead / (last - first + _EXTRA_TOKENS)))
        self._factors = np.ones(len(numbers))

    def take(self, sentence: int) -> None:
        self._factors[self._sentences[sentence][0]] = _REPEAT_FACTOR

    def __iter__(self) -> Iterator[int]:
        heap = sorted((-self._value(sentence), sentence) for sentence in range(len(self._sentences)))
        while heap:  # Values only fall, so one that is still current at the top is the best.
            negative, sentence = heapq.heappop(heap)
            if (value := self._value(sentence)) < -negative:
                heapq.heappush(heap, (-value, sentence))
            else:
                yield sentence

    def _value(self, sentence: int) -> float:
        stems, scores, weight = self._sentences[sentence]
        return weight * float(scores @ self._factors[stems])


class EvidenceRanking:
    """Yields the sentences of several texts by their probability of being evidence, down to `least`."""

    def __init__(self, evidence: Sequence[np.ndarray], least: float | None = None) -> None:
        values = np.concatenate(evidence)
        order = np.argsort(-values, kind="stable")
        self._order: list[int] = (order if least is None else order[values[order] >= least]).tolist()

    def take(self, sentence: int) -> None:
        """Evidence counts no less for sharing words with other evidence."""

    def __iter__(self) -> Iterator[int]:
        return iter(self._order)
