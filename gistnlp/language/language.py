"""The base class of languages."""

import functools
import re
import threading
import unicodedata
from typing import Any, ClassVar

import Stemmer

from gistnlp.language.rules import ClauseRules, DiscourseRules, PhraseRules, SentenceRules, Words
from gistnlp.language.sentences import sentence_spans
from gistnlp.language.tokens import HAN_AND_KANA, Span, Tokens, is_word, split_words
from gistnlp.registry import Registrable

_WORD = re.compile(rf"[{HAN_AND_KANA}]|[^\W_{HAN_AND_KANA}]+")
_ASCII_WORD = re.compile(r"[a-z0-9]+")
_ACCENTS = re.compile(r"[\u0300-\u036f\u00ad]")


class Language(Registrable):
    """What is known of a language without a model. Register one under its ISO 639-1 code, such as `de`."""

    stemmer: ClassVar[str | None] = None
    """The name of its Snowball algorithm, such as `german`. Without one, a word is its own stem."""
    stop_words: ClassVar[Words] = frozenset()
    """Its function words, in lower case."""
    negations: ClassVar[Words] = frozenset()
    """The words that a cut never separates from what they negate."""
    sentence_rules: ClassVar[SentenceRules] = SentenceRules()
    clause_rules: ClassVar[ClauseRules] = ClauseRules()
    discourse_rules: ClassVar[DiscourseRules] = DiscourseRules()
    phrase_rules: ClassVar[PhraseRules] = PhraseRules()

    def __init__(self) -> None:
        self._snowball = Stemmer.Stemmer(self.stemmer, 0) if self.stemmer else None
        self._lock = threading.Lock()  # A stemmer keeps its state between calls.
        self._cached_stem = functools.lru_cache(maxsize=1 << 17)(self.stem)
        self._not_searched = set(map(folded, self.not_searched()))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ()

    def sentences(self, text: str) -> list[Span]:
        """The start and end of each sentence. Together they hold everything but the white space between them."""
        return sentence_spans(text, self.sentence_rules, self.stop_words)

    def words(self, text: str) -> Tokens:
        """The words and punctuation marks of a text in lower case, and their spans."""
        return split_words(text, lowercase=True, keep_punctuation=True, split_compounds=True)

    def stems(self, text: str) -> list[str]:
        """The stems under which a text is indexed: in order, in lower case, and without accents or function words.

        Each Chinese or Japanese character is a word.
        """
        words = _ASCII_WORD.findall(text.lower()) if text.isascii() else _WORD.findall(folded(text))
        stem, not_searched = self._cached_stem, self._not_searched
        return [stem(word) for word in words if word not in not_searched]

    def stem(self, word: str) -> str:
        """The stem of a lower-case word."""
        with self._lock:
            return str(self._snowball.stemWord(word)) if self._snowball else word

    def singular(self, word: str) -> str:
        """The form under which key phrases and repeats compare a lower-case word."""
        return self._cached_stem(word)

    def is_content(self, word: str) -> bool:
        """Whether a lower-case token is a word that carries meaning of its own."""
        return word not in self.stop_words and is_word(word)

    def is_negation(self, word: str) -> bool:
        """Whether a lower-case word negates others."""
        return word in self.negations

    def not_searched(self) -> Words:
        """The words that `stems` leaves out."""
        return self.stop_words


def folded(text: str) -> str:
    """A text without accents or letter case."""
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold()
