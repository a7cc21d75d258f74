"""Splitting text into words with one regular expression, and joining them again."""

import functools
import itertools
import re
import unicodedata

import numpy as np

from gistnlp.patterns import deferred

Span = tuple[int, int]
"""A start and an end in characters, so that `text[start:end]` is the span."""
Tokens = tuple[list[str], np.ndarray]
"""A text's tokens, and their spans as (tokens, 2)."""

HAN_AND_KANA = "\u3040-\u30ff\u3400-\u9fff"
"""Japanese kana and Chinese characters, as ranges for a character class."""
UNSPACED = HAN_AND_KANA + "\u0e01-\u0e3a\u0e40-\u0e4e"
"""The same with the letters of Thai."""
THAI_CLUSTER = "[\u0e40-\u0e44]?[\u0e01-\u0e2e][\u0e2f-\u0e3a\u0e45-\u0e4e]*+"
"""A pattern for a Thai consonant with its vowels and tone."""
WORD = deferred(
    rf"[^\w\s]*+(?:(?:{THAI_CLUSTER}){{1,3}}+|[{UNSPACED}])[^\w\s\xad]*+"
    rf"|[^\s{UNSPACED}]+(?<!\xad)(?=\xad*+[{UNSPACED}])|\S++"
)
"""What a budget counts: the text between white space, a Chinese or Japanese character, or three Thai clusters."""

_LETTER = r"[\w\u0300-\u036f]"  # With combining accents.
_CLITIC = rf"(?:n['’]t|['’](?:s|re|ve|ll|d|m))(?!{_LETTER})"
_RUN = rf"(?:(?!{_CLITIC}){_LETTER})+"
_UNIT = r"[ap]m|[kcm]?m|[km]?g|mph|kmh|ft|lb|oz|[kmg]b"
_FIRST_PARTS = rf"can(?=not\b) | gon(?=na\b) | got(?=ta\b) | \d+(?:[.,:]\d+)*(?=(?:{_UNIT})\b) |"
_SURROGATE = deferred("[\ud800-\udfff]")


@functools.cache
def token_pattern(split_compounds: bool) -> re.Pattern[str]:
    """A regular expression for Penn Treebank style tokens. `split_compounds` splits `well-known` and `10km`."""
    joiners = "'’&" if split_compounds else "'’&-"
    return re.compile(
        rf"""
        {_FIRST_PARTS if split_compounds else ""}
          [a-z]+(?=[ ])                # Most words: a short cut, for speed.
        | -[lr][rsc]b-                 # A bracket, as the Penn Treebank spells it.
        | {_CLITIC}
        | (?:[a-z]\.){{2,}}            # U.S.
        | {_RUN} (?:(?: (?<=\d)[.,:](?=\d) | (?!{_CLITIC})[{joiners}] ) {_RUN})*  # 3.50, o'clock, well-known
        | \.{{3}} | -{{2,}} | `` | ''
        | [^\s\ufeff\u200b]
        """,
        re.IGNORECASE | re.VERBOSE,
    )


_CASE_CHANGE = deferred(r"[A-Z](?:(?<=[a-z].)|[A-Z][a-z]{2})")
_IDENTIFIER = deferred(r"(?<![A-Za-z])(?=[A-Za-z]{0,40}?(?:[a-z][A-Z]|[A-Z]{2}[a-z]{2}))[A-Za-z]++")
_IDENTIFIER_PART = deferred(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_RESPELLINGS = {
    **dict.fromkeys(["``", "''", "“", "”"], '"'),
    **dict.fromkeys(["`", "‘"], "'"),
    **dict.fromkeys(["–", "—", "---"], "--"),
    "…": "...",
    "-lrb-": "(",
    "-rrb-": ")",
    "-lsb-": "[",
    "-rsb-": "]",
    "-lcb-": "{",
    "-rcb-": "}",
}


@functools.lru_cache(maxsize=1 << 16)
def respell(token: str, lowercase: bool) -> str:
    """Normalise a token's accents, quotes, dashes and brackets, and optionally its case."""
    token = unicodedata.normalize("NFC", token)
    lower = token.lower()
    return _RESPELLINGS.get(lower) or (lower if lowercase else token).replace("’", "'")


def split_words(text: str, lowercase: bool, keep_punctuation: bool, split_compounds: bool) -> Tokens:
    """The tokens that `token_pattern` finds, normalised by `respell`, and their spans."""
    written, spans = matches(token_pattern(split_compounds), text)
    tokens = list(map(respell, written, itertools.repeat(lowercase)))
    if keep_punctuation:
        return tokens, spans
    return list(filter(is_word, tokens)), spans[np.fromiter(map(is_word, tokens), bool)]


def split_at_spaces(text: str) -> Tokens:
    """Split a text at white space, and return the tokens and their spans."""
    return matches(re.compile(r"\S+"), text)


def matches(pattern: re.Pattern[str], text: str) -> Tokens:
    """The matches and their spans. `re.split` creates no match objects, and so is twice as fast as `finditer`."""
    pieces = re.split(rf"(?=\S)({pattern.pattern})", text, flags=pattern.flags)  # Gap, match, gap, ..., gap.
    ends = np.fromiter(map(len, pieces), np.int64, len(pieces)).cumsum()
    return pieces[1::2], ends[:-1].reshape(-1, 2)


def with_identifier_parts(text: str) -> str:
    """The text with the parts of each identifier after it: `parseURL` becomes `parseURL parse URL`."""
    if not _CASE_CHANGE.search(text):
        return text
    return _IDENTIFIER.sub(lambda word: f"{word[0]} {' '.join(_IDENTIFIER_PART.findall(word[0]))}", text)


def first_words(text: str, count: int) -> str:
    """`text` up to the end of its first `count` space-separated words: enough for that many tokens."""
    parts = text.split(None, count)
    return text[: len(text) - len(parts[count])] if len(parts) > count else text


def is_word(token: str) -> bool:
    """Whether a token has a letter or a digit."""
    return token.isalnum() or any(map(str.isalnum, token))


def detokenize(tokens: list[str]) -> str:
    """Join tokens as English is written: `he 's " here " .` becomes `he's "here".`"""
    text = re.sub(r'" (.*?) "', r'"\1"', " ".join(tokens))
    text = re.sub(r"(?<=\w) - (?=\w)", "-", text)
    return re.sub(rf" (?={_CLITIC}|[.,;:!?%)\]}}]+(?: |$|\"))|(?<=[(\[{{$£€]) ", "", text, flags=re.IGNORECASE)


def without_surrogates(text: str) -> str:
    """The text at the same offsets, with U+FFFD for each half of a surrogate pair.

    JSON that was cut in the middle of an emoji has such a half, and spaCy's and Hugging Face's tokenizers fail on it.
    """
    return _SURROGATE.sub("\ufffd", text)
