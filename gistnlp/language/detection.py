"""Which language a text is in, and which rules apply to it."""

import functools
import itertools
import operator
import re
from collections.abc import Callable

from gistnlp.language.english import ENGLISH, English
from gistnlp.language.language import Language
from gistnlp.language.rules import word_set

_BEYOND_LATIN = re.compile("[^\0-\u024f]")
_WORD = re.compile(r"[^\W\d_]+")
_MATCHED = operator.itemgetter(0)
_ONLY_ENGLISH = ENGLISH.stop_words - word_set(
    "a i no me in an so as do was will am also is we he her on or per via had of"
)
_NOT_NORDIC_OR_SLAVIC = _ONLY_ENGLISH - word_set("for at over under to by have just")
"""What tells English from other languages where many words have accents."""
_VARIETIES = {"nn": "no", "nb": "no", "bs": "hr", "ms": "id", "ary": "ar", "arz": "ar", "wuu": "zh", "yue": "zh"}
"""The identifier's codes that are read by the rules of a close relative."""
_SAMPLE_WORDS, _FEWEST_WORDS, _LEAD = 300, 20, 3


def detect_language(text: str) -> str:
    """The ISO 639-1 code of the language in which a text opens. A text that is too short to tell is English."""
    words = list(map(_MATCHED, itertools.islice(_WORD.finditer(text, 0, 20 * _SAMPLE_WORDS), _SAMPLE_WORDS)))
    sample = " ".join(words)
    # The identifier's model takes longer to load than a page takes to score, so plain English does without it.
    in_latin = is_latin(sample)
    is_short = len(words) < (2 if text.startswith("¿") else 3 if text.endswith("?") else _FEWEST_WORDS)
    telling = _NOT_NORDIC_OR_SLAVIC if 30 * (len(words) - sum(map(str.isascii, words))) > len(words) else _ONLY_ENGLISH
    if in_latin and (is_short or 20 * sum(map(telling.__contains__, sample.lower().split())) >= len(words)):
        return "en"
    import py3langid

    # `_WORD` leaves out the vowel signs of Indic scripts and of Thai.
    scores = dict(py3langid.rank(sample if in_latin else text[: 2 * len(sample)]))  # Logarithms of probabilities.
    if len(words) < _FEWEST_WORDS:  # A few terms of medicine or law look like Latin.
        del scores["la"]
    best = max(scores, key=scores.__getitem__)
    return _VARIETIES.get(best, str(best)) if scores[best] > scores["en"] + _LEAD + len(words) / 2 else "en"


def is_latin(text: str) -> bool:
    """Whether most of a text is in the Latin alphabet."""
    return text.isascii() or 2 * len(_BEYOND_LATIN.findall(text)) < len(text)


def language_rules(code: str) -> Language:
    """The registered language with this code, or English if there is none."""
    return _shared(Language.registered().get(code, English))


@functools.cache
def _shared(constructor: Callable[[], Language]) -> Language:
    return ENGLISH if constructor is English else constructor()
