"""Ranking sentences by the scores of their words, as for a summary."""

import heapq
import re
from collections.abc import Iterator, Sequence

import numpy as np

from gistnlp.gist.scoring.content import content_mask
from gistnlp.gist.scoring.scored_text import ScoredText
from gistnlp.language import Span

# Chosen by ROUGE on the development sets of news, abstracts, proposals and reviews.
_REPEAT_FACTOR, _SPAN_REPEAT_FACTOR = 0.5, 0.4
"""The factor on a word's score once a chosen sentence contains that word."""
_EXTRA_TOKENS, _SPAN_EXTRA_TOKENS = 20, 5
"""Added to a sentence's length when its scores are averaged, so that a bare name does not win."""
_LEAD_BONUS, _LEAD_TOKENS = 1.0, 300
"""The first sentence counts this much more, and the bonus fades over about this many tokens."""
_SHORT_TOKENS = 8
"""A shorter sentence counts for less, in proportion."""
_CUE_FACTOR, _PRONOUN_FACTOR, _FRAGMENT_FACTOR = 2.0, 0.6, 0.4

_FINISHED = re.compile(r"[.!?。！？]\W*$")


class SentenceRanking:
    """Yields sentence indices from best to worst. Call `take` on each one that is kept, to penalise redundancy.

    Args:
        scored: A text, or several, whose sentences are then numbered one text after another.
        spans: Spans to rank in place of a single text's sentences. They are ranked by the mean of their tokens' scores.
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
        self._repeat_factor = _SPAN_REPEAT_FACTOR if spans else _REPEAT_FACTOR
        for text in [scored] if isinstance(scored, ScoredText) else scored:
            own = {
                token: numbers.setdefault(text.document.rules.singular(token), len(numbers))
                for token in dict.fromkeys(text.tokens)
            }
            stems = np.fromiter(map(own.__getitem__, text.tokens), np.int64, len(text.tokens))
            firsts, lasts = text.token_ranges(spans or text.sentences).T
            weights = 1 + lead_bonus * np.exp(-firsts / _LEAD_TOKENS)
            if text.ranking == "scores":
                scores, weights, self._repeat_factor = text.scores, 1 / (lasts - firsts + _SPAN_EXTRA_TOKENS), 1.0
            elif spans:
                scores, weights = text.scores, weights / (lasts - firsts + _SPAN_EXTRA_TOKENS)
            else:
                scores = _topic_scores(text, stems, own, firsts)
                weights *= _form_factors(text) * np.minimum(1, (lasts - firsts) / _SHORT_TOKENS)
                weights /= lasts - firsts + _EXTRA_TOKENS
            ranges = zip(firsts.tolist(), lasts.tolist(), weights.tolist(), strict=True)
            self._sentences += [(stems[first:last], scores[first:last], weight) for first, last, weight in ranges]
        self._factors = np.ones(len(numbers))
        self._first_order = sorted((-self._value(sentence), sentence) for sentence in range(len(self._sentences)))

    def take(self, sentence: int) -> None:
        """Mark a sentence as kept, so that its words count for less in the remaining sentences."""
        self._factors[self._sentences[sentence][0]] = self._repeat_factor

    def __iter__(self) -> Iterator[int]:
        return (sentence for sentence, _ in self.with_values())

    def with_values(self) -> Iterator[tuple[int, float]]:
        """Each sentence in turn, with the value that it then has."""
        heap = list(self._first_order)
        while heap:  # Lazy greedy selection: values only fall, so the top entry is the best if its value is up to date.
            negative, sentence = heapq.heappop(heap)
            if (value := self._value(sentence)) < -negative:
                heapq.heappush(heap, (-value, sentence))
            else:
                yield sentence, value

    def _value(self, sentence: int) -> float:
        stems, scores, weight = self._sentences[sentence]
        return weight * float(scores.dot(self._factors[stems]))


def _topic_scores(text: ScoredText, stems: np.ndarray, numbers: dict[str, int], firsts: np.ndarray) -> np.ndarray:
    """Each word's score, once in a sentence, times the square root of the number of distinct sentences that have it."""
    sentences = np.bincount(firsts, minlength=len(stems) + 1).cumsum()[:-1]  # Each token's, counted from 1.
    size = max(numbers.values(), default=0) + 1
    content = np.flatnonzero(content_mask(text))
    places = content[np.unique(sentences[content] * size + stems[content], return_index=True)[1]]
    distinct = {text.text[start:end]: number for number, (start, end) in enumerate(text.sentences, 1)}
    is_distinct, is_topical = np.zeros(len(firsts) + 1, bool), np.zeros(size, bool)
    is_distinct[list(distinct.values())] = True
    is_topical[[number for token, number in numbers.items() if text.document.rules.is_content(token)]] = True
    counted = stems[places[is_distinct[sentences[places]] & is_topical[stems[places]]]]
    scores = np.zeros(len(stems))
    scores[places] = text.scores[places] * np.bincount(counted, minlength=size).clip(1)[stems[places]] ** 0.5
    return scores


def _form_factors(text: ScoredText) -> np.ndarray:
    """Factors that favour a sentence that announces the point, and penalise fragments and opening pronouns."""
    source, rules = text.text, text.document.rules.discourse_rules
    factors = [
        (1 if _FINISHED.search(source, max(start, end - 6), end) else _FRAGMENT_FACTOR)
        * (_PRONOUN_FACTOR if rules.pronoun.match(source, start) else 1)
        * (_CUE_FACTOR if rules.announces_the_point.search(source, start, end) else 1)
        for start, end in text.sentences
    ]
    return np.array(factors, float)
