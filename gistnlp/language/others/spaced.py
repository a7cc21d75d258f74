"""Words and stems in languages that put spaces between words."""

import functools
import itertools
import re
import unicodedata

from gistnlp.language.language import Language, folded
from gistnlp.language.tokens import Tokens, matches

_MARKS = "\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u065f\u0670\u0900-\u0963\u0981-\u0df3"
"""The accents and vowel signs that `\\w` leaves out, with the Indic letters among which they lie."""
_WORD = rf"[^\W_]++(?:[{_MARKS}]++[^\W_]*+)*+"
_OPTIONAL = "[\u00ad\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670]"
"""Soft hyphens, and the vowel points that Arabic and Hebrew mostly leave unwritten."""
_compiled = functools.cache(re.compile)


class Spaced(Language):
    """A language whose stemmer needs a word's accents, and whose words may hold combining marks."""

    def words(self, text: str) -> Tokens:
        written, spans = matches(_compiled(rf"\d++(?:[.,:]\d++)++|{_WORD}(?:\xad{_WORD})*+|[^\s\ufeff\u200b]"), text)
        return list(map(functools.cache(self.lower), written)), spans

    def stems(self, text: str) -> list[str]:
        return list(itertools.chain.from_iterable(map(self._terms_of, _compiled(_WORD).findall(self.lower(text)))))

    def lower(self, text: str) -> str:
        """A text in lower case, with its letters composed."""
        return _compiled(_OPTIONAL).sub("", unicodedata.normalize("NFKC", text)).lower() or text

    def terms(self, word: str) -> tuple[str, ...]:
        """What a lower-case word is indexed under. It is the same whether or not the accents were typed."""
        plain = folded(word)
        return () if plain in self._not_searched else (folded(self.stem(plain)) or plain,)

    @functools.cached_property
    def _terms_of(self) -> "functools._lru_cache_wrapper[tuple[str, ...]]":
        return functools.lru_cache(maxsize=1 << 17)(self.terms)


class Turkish(Spaced):
    """Its capital `İ` is an `i`, and its `I` a dotless one."""

    def lower(self, text: str) -> str:
        return super().lower(text.replace("İ", "i").replace("I", "ı"))


class Vietnamese(Spaced):
    """Its syllables differ by little but their accents, so these stay."""

    def terms(self, word: str) -> tuple[str, ...]:
        return () if word in self.stop_words else (word,)


class Korean(Spaced):
    """Particles and endings are written onto a word, so it is indexed under each two syllables in a row."""

    def words(self, text: str) -> Tokens:
        """A particle is a token of its own."""
        particle = f"(?:{'|'.join(sorted(self.stop_words))})\\b"
        written, spans = matches(_compiled(rf"(?<=\w){particle}|\w{{2,20}}?(?={particle})|\w++|[^\s\ufeff]"), text)
        return list(map(self.lower, written)), spans

    def terms(self, word: str) -> tuple[str, ...]:
        if word in self.stop_words:
            return ()
        found: list[str] = []
        for part in _compiled("[가-힣]++|[^가-힣]++").findall(word):
            is_hangul = "가" <= part[0] <= "힣"
            found += [part[0], *map("".join, itertools.pairwise(part))] if is_hangul else [part]
        return tuple(found)
