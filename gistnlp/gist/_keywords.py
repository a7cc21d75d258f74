"""Key phrases from word scores, with no tagger."""

import bisect
import itertools
from collections import defaultdict
from collections.abc import Iterator

from gistnlp.gist._scored_text import ScoredText
from gistnlp.text import is_content, singular

# Chosen on CNN/Daily Mail's validation articles, against the noun phrases of their summaries.
_MAX_WORDS = 3
_WEAK_SHARE = 0.25
"""A word that scores under this share of the best in its run is no part of a phrase."""
_SINGLE_WORD_FACTOR = 0.5

_Word = range
"""The tokens of a word. `well - known` is one word where it is written without spaces."""


def keywords(scored: ScoredText, count: int) -> list[str]:
    """The best phrases, as first written. One whose words are all in a better phrase is left out."""
    totals: dict[tuple[str, ...], float] = defaultdict(float)
    spellings: dict[tuple[str, ...], str] = {}
    for phrase, score in _phrases(scored):
        tokens = range(phrase[0].start, phrase[-1].stop)
        key = tuple(singular(scored.tokens[token]) for token in tokens if scored.tokens[token] != "-")
        totals[key] += score * (_SINGLE_WORD_FACTOR if len(phrase) == 1 else 1)
        spellings.setdefault(key, scored.text[scored.spans[tokens[0], 0] : scored.spans[tokens[-1], 1]])
    chosen: list[str] = []
    covered: dict[str, list[set[str]]] = defaultdict(list)
    for key in sorted(totals, key=lambda key: -totals[key]):
        if len(chosen) == count:
            break
        if not any(words.issuperset(key) for words in covered[key[0]]):
            chosen.append(" ".join(spellings[key].split()))
            for word in key:
                covered[word].append(set(key))
    return chosen


def _phrases(scored: ScoredText) -> Iterator[tuple[list[_Word], float]]:
    """Each stretch of strong content words that is short enough, with its mean score."""
    scores = scored.scores.tolist()
    for run in _runs(scored):
        strengths = [max(scores[word.start : word.stop]) for word in run]
        least = _WEAK_SHARE * max(strengths)
        start = 0
        for end, strength in enumerate([*strengths, -1.0]):
            if strength < least:
                if 0 < end - start <= _MAX_WORDS:
                    yield run[start:end], sum(strengths[start:end]) / (end - start)
                start = end + 1


def _runs(scored: ScoredText) -> Iterator[list[_Word]]:
    """Content words that follow each other inside one sentence."""
    sentence_starts = [start for start, _ in scored.sentences]
    starts = scored.spans[:, 0].tolist()

    def sentence_if_content(word: _Word) -> int:
        is_candidate = any(
            is_content(token) and any(map(str.isalpha, token)) for token in scored.tokens[word.start : word.stop]
        )
        return bisect.bisect(sentence_starts, starts[word.start]) if is_candidate else -1

    return (list(run) for sentence, run in itertools.groupby(_words(scored), sentence_if_content) if sentence >= 0)


def _words(scored: ScoredText) -> Iterator[_Word]:
    tokens, first = scored.tokens, 0
    touches_next = [*(scored.spans[:-1, 1] == scored.spans[1:, 0]).tolist(), False, False]
    while first < len(tokens):
        last = first
        while touches_next[last] and touches_next[last + 1] and tokens[last + 1] == "-":
            if not (tokens[last].isalnum() and tokens[last + 2].isalnum()):
                break
            last += 2
        yield range(first, last + 1)
        first = last + 1
