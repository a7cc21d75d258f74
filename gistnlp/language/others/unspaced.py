"""Chinese, Japanese and Thai, which put no spaces between words. No dictionary is used."""

import functools
import itertools
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from gistnlp.language.language import Language
from gistnlp.language.tokens import THAI_CLUSTER, UNSPACED, Span, Tokens

_HAN, _HIRAGANA, _KATAKANA = "[\u3400-\u9fff々]", "[\u3041-\u309f]", "[\u30a1-\u30fa\u30fc]"
_OTHER_WORD = rf"[^\W_{UNSPACED}々]++"
_RUNS_AT_ONCE = 5000
"""Repeats are counted among this many runs of characters, so that memory does not grow with the text."""
_SHORTEST_THAI_SENTENCE = 60


class Unspaced(Language):
    """A text is indexed under its character n-grams, and its words are the strings that it repeats."""

    unit: ClassVar[str] = _HAN
    """A pattern for the smallest piece that no word boundary crosses."""
    gram_sizes: ClassVar[tuple[int, ...]] = (1, 2)
    longest_word: ClassVar[int] = 5
    """In units."""
    whole_word: ClassVar[str] = _OTHER_WORD
    """A pattern for the words whose ends a change of script shows."""

    @functools.cached_property
    def _units(self) -> re.Pattern[str]:
        return re.compile(self.unit)

    @functools.cached_property
    def _pieces(self) -> re.Pattern[str]:
        """Matches a function word, a run of units up to the next one, a whole word, or else one character."""
        stop = "|".join(sorted(self.stop_words, key=lambda word: (-len(word), word)))
        stop = f"(?:{stop})(?![\u0e30-\u0e3a\u0e47-\u0e4e])"  # A Thai vowel or tone would make it another word.
        return re.compile(rf"{stop}|(?P<run>(?:(?!{stop})(?:{self.unit}))++)|(?P<word>{self.whole_word})|[^\s\ufeff]")

    def stems(self, text: str) -> list[str]:
        stems: list[str] = []
        for run, word in self._pieces.findall(_normalised(text)):
            if run:
                units = self._units.findall(run)
                for size in self.gram_sizes:
                    stems += ["".join(units[first : first + size]) for first in range(len(units) - size + 1)]
            elif word and self.is_content(word):
                stems.append(word)
        return stems

    def words(self, text: str) -> Tokens:
        spans: list[Span] = []
        pieces = self._pieces.finditer(text)
        while batch := list(itertools.islice(pieces, _RUNS_AT_ONCE)):
            runs = [[unit.span() for unit in self._units.finditer(text, *one.span())] for one in batch if one["run"]]
            counts = Counter(
                text[run[first][0] : end]
                for run in runs
                for first in range(len(run))
                for _, end in run[first + 1 : first + self.longest_word]
            )
            spans += [one.span() for one in batch if not one["run"]]
            spans += [span for run in runs for span in self._segments(text, run, counts)]
        spans.sort()
        return [_normalised(text[start:end]) for start, end in spans], np.array(spans, np.int64).reshape(-1, 2)

    def _segments(self, text: str, run: list[Span], counts: Counter[str]) -> Iterator[Span]:
        """The division of a run that puts most of it in long and frequent strings. The rest is taken in pairs."""
        best = [(0.0, 0)]  # For each number of units, the value of their best division, and its last word's length.
        for stop, (_, end) in enumerate(run, 1):
            options = [(best[-1][0], 1)]
            for size in range(2, min(stop, self.longest_word) + 1):
                repeats = math.log(counts[text[run[stop - size][0] : end]])
                options.append((best[stop - size][0] + (size - 1) * repeats + 0.01, size))
            best.append(max(options))
        stop = len(run)
        while stop:
            first = stop - best[stop][1]
            yield run[first][0], run[stop - 1][1]
            stop = first

    def is_negation(self, word: str) -> bool:
        return any(negation in word for negation in self.negations)


class Chinese(Unspaced):
    """Simplified or traditional."""


class Japanese(Unspaced):
    """Hiragana mostly writes endings and particles, and katakana whole words."""

    whole_word = rf"{_KATAKANA}++|{_HIRAGANA}++|{_OTHER_WORD}"

    def is_content(self, word: str) -> bool:
        return not "\u3041" <= word[:1] <= "\u309f" and super().is_content(word)


class Thai(Unspaced):
    """A space ends a clause or a sentence, and nothing tells which."""

    unit, gram_sizes, longest_word = THAI_CLUSTER, (2, 3), 8

    def sentences(self, text: str) -> list[Span]:
        """A sentence ends at the first space between two Thai words after it has some length."""
        ends = re.compile(r"(?<=[\u0e01-\u0e4e])\s++(?=[\u0e01-\u0e2e\u0e40-\u0e44])")
        spans, start = list[Span](), 0
        while start < len(text):
            space = ends.search(text, start + _SHORTEST_THAI_SENTENCE)
            end = space.end() if space else len(text)
            spans += [(start + first, start + last) for first, last in super().sentences(text[start:end])]
            start = end
        return spans


def _normalised(text: str) -> str:
    """In lower case and at normal width. NFKC takes the Thai vowel `am` apart, so it is put together again."""
    return unicodedata.normalize("NFKC", text).lower().replace("\u0e4d\u0e32", "\u0e33")
