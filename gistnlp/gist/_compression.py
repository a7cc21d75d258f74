"""Shortening a scored text to a budget of words, in its own order and spelling."""

import heapq
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

import numpy as np

from gistnlp.errors import ConfigurationError
from gistnlp.gist._negation import negation_needs
from gistnlp.gist._scored_text import ScoredText
from gistnlp.text import Span, is_content, singular, with_line_feeds

Unit = Literal["auto", "sentence", "word"]

# Chosen on CNN/Daily Mail's validation articles, by the ROUGE of the three best sentences.
_REPEAT_FACTOR = 0.4
"""What a word still counts for once a chosen sentence has it."""
_EXTRA_TOKENS = 5
"""Added to a sentence's length when its scores are averaged, so that a bare name does not win."""
_LEAD_BONUS, _LEAD_TOKENS = 1.0, 300
"""The first sentence counts this much more, and the bonus fades over about this many tokens."""

_FULL_SHARE = 0.75
"""With less of the budget used than this, `auto` adds part of a sentence."""
_SHORTEST_PART = 4
_CLAUSE_MARKS = (",", ";", ":", "—", "--", ")")


class SentenceRanking:
    """Yields sentences from best to worst. `take` makes those that repeat a sentence's words count for less."""

    def __init__(
        self, scored: ScoredText, spans: Sequence[Span] | None = None, lead_bonus: float = _LEAD_BONUS
    ) -> None:
        numbers: dict[str, int] = {}
        self._stems = np.array([numbers.setdefault(singular(token), len(numbers)) for token in scored.tokens], int)
        self._factors = np.ones(len(numbers))
        self._scores, self._lead_bonus = scored.scores, lead_bonus
        self._tokens = [slice(*pair) for pair in scored.token_ranges(spans or scored.sentences).tolist()]

    def take(self, sentence: int) -> None:
        self._factors[self._stems[self._tokens[sentence]]] = _REPEAT_FACTOR

    def __iter__(self) -> Iterator[int]:
        heap = sorted((-self._value(sentence), sentence) for sentence in range(len(self._tokens)))
        while heap:  # Values only fall, so one that is still current at the top is the best.
            negative, sentence = heapq.heappop(heap)
            if (value := self._value(sentence)) < -negative:
                heapq.heappush(heap, (-value, sentence))
            else:
                yield sentence

    def _value(self, sentence: int) -> float:
        tokens = self._tokens[sentence]
        total = self._scores[tokens] @ self._factors[self._stems[tokens]]
        lead = 1 + self._lead_bonus * math.exp(-tokens.start / _LEAD_TOKENS)
        return lead * float(total) / (tokens.stop - tokens.start + _EXTRA_TOKENS)


class _Selection:
    """The words that are kept so far. It never goes over the budget, or parts a word from its negation."""

    def __init__(self, scored: ScoredText, budget: int) -> None:
        self.kept: set[int] = set()
        self.budget = budget
        self._needs = negation_needs(scored)

    @property
    def room(self) -> int:
        return self.budget - len(self.kept)

    def new_words(self, words: Iterable[int]) -> set[int]:
        words = set(words)
        return words.union(*(self._needs[word] for word in words if word in self._needs)) - self.kept

    def add(self, words: Iterable[int]) -> bool:
        new = self.new_words(words)
        if fits := len(new) <= self.room:
            self.kept |= new
        return fits


def compress(scored: ScoredText, budget: int, unit: Unit, keep: Sequence[re.Pattern[str]]) -> str:
    """At most `budget` words of the text, with every match of the `keep` patterns among them."""
    if budget >= len(scored.words):
        return scored.text.strip()
    starts, ends = np.array(scored.words).T

    def words_in(span: Span) -> range:
        return range(ends.searchsorted(span[0], "right"), starts.searchsorted(span[1]))

    selection = _Selection(scored, budget)
    matches = (match.span() for pattern in keep for match in pattern.finditer(scored.text) if match[0])
    marked = {word for span in matches for word in words_in(span)}
    if not selection.add(marked):
        raise ConfigurationError(
            f"The spans to keep take {len(selection.new_words(marked))} words, with their negations, which exceeds "
            f"the budget of {budget}. Raise the budget, or keep less."
        )
    if unit == "word":
        _add_words(scored, selection)
    else:
        _add_sentences(scored, selection, list(map(words_in, scored.sentences)), fill=unit == "auto")
    return _join(scored, sorted(selection.kept))


def _add_words(scored: ScoredText, selection: _Selection) -> None:
    for word in np.argsort(-scored.totals(scored.words)[0], kind="stable").tolist():
        if not selection.room:
            break
        selection.add([word])


def _add_sentences(scored: ScoredText, selection: _Selection, sentences: list[range], fill: bool) -> None:
    ranking, marked = SentenceRanking(scored), frozenset(selection.kept)
    for index in ranking if marked else ():  # A span to keep reads best inside its sentence.
        if not marked.isdisjoint(sentences[index]) and selection.add(sentences[index]):
            ranking.take(index)
    left_out = []
    for index in ranking:
        # Where the best sentence is too long, part of it says more than a whole one that happens to be short.
        if selection.add(sentences[index]):
            ranking.take(index)
            continue
        left_out.append(sentences[index])
        if fill and len(left_out) == 1 and len(selection.kept) <= selection.budget * (1 - _FULL_SHARE):
            _add_part(scored, selection, left_out[0])
    for sentence in left_out[:10] if fill else ():
        if len(selection.kept) < selection.budget * _FULL_SHARE:
            _add_part(scored, selection, sentence)


def _add_part(scored: ScoredText, selection: _Selection, sentence: range) -> None:
    """Add the best stretch of a sentence that fits, preferring one that starts and ends where clauses do."""
    if selection.kept and selection.room < _SHORTEST_PART:
        return
    spans = scored.words[sentence.start : sentence.stop]
    running = np.concatenate([[0], scored.totals(spans)[0].cumsum()]).tolist()
    has_content = [any(map(is_content, scored.tokens[first:last])) for first, last in scored.token_ranges(spans)]
    breaks = [True, *(scored.text[start:end].endswith(_CLAUSE_MARKS) for start, end in spans[:-1]), True]

    def value(part: Span) -> float:
        first, last = part
        ending = 1.0 if breaks[last] else 0.7 if has_content[last - 1] else 0.1
        filled = (last - first) / min(selection.room, len(spans))
        return (running[last] - running[first]) * (1.0 if breaks[first] else 0.5) * ending * filled

    parts = [
        (first, last)
        for first in range(len(spans))
        for last in range(first + 1, min(first + selection.room, len(spans)) + 1)
    ]
    for first, last in sorted(parts, key=value, reverse=True):
        words = sentence[first:last]
        if selection.new_words(words).issubset(words) and selection.add(words):
            return


def _join(scored: ScoredText, words: list[int]) -> str:
    """Neighbours keep what stood between them. Across a gap, a paragraph or line break survives."""
    pieces = []
    for previous, word in zip([None, *words], words, strict=False):
        start, end = scored.words[word]
        if previous is not None:
            gap = scored.text[scored.words[previous][1] : start]
            if word > previous + 1:
                newline, gap = "\r\n" if "\r\n" in gap else "\n", with_line_feeds(gap).replace("\r", "")
                at_line_edge = "\n" in gap[: len(gap) - len(gap.lstrip())] + gap[len(gap.rstrip()) :]
                gap = newline * 2 if "\n\n" in gap else newline if at_line_edge else " "
            pieces.append(gap)
        pieces.append(scored.text[start:end])
    return "".join(pieces)
