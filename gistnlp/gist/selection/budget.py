"""How much of a text may be kept, and how a text is measured."""

import functools
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

from gistnlp.documents.blocks import MARK
from gistnlp.errors import ConfigurationError
from gistnlp.gist.scoring.loading import bundled_tokenizer
from gistnlp.language.tokens import UNSPACED, WORD, without_surrogates
from gistnlp.options import CutOptions
from gistnlp.patterns import deferred

if TYPE_CHECKING:
    from tokenizers import Tokenizer

LONGEST_WORD = 40
"""A longer run of characters without white space counts as several words."""

_HAS_UNSPACED = deferred(f"[{UNSPACED}]")
_HUB_NAME = deferred(r"\w[\w.-]*(?:/\w[\w.-]*)?(?<!\.json)")
_JOINED = deferred(rf'{MARK}(?!\S)|(?:{MARK}?[,\]}}"])[!-~{MARK}]*+(?!\S)')
_CHUNK = 50_000
"""A long text is measured in parts of about this many characters, so that memory does not grow with it."""


class Budget:
    """The unit and the size of a budget."""

    def __init__(self, options: CutOptions) -> None:
        self._ratio, self._size = options.ratio, options.words if options.tokens is None else options.tokens
        self._tokenizer = str(options.tokenizer or "")
        self.unit = "words" if options.tokens is None else "tokens"

    def limit(self, texts: Sequence[str]) -> float:
        """The most that may be kept of these texts."""
        if self._ratio is not None:  # Use an exact fraction: in floating point, 0.29 * 100 is less than 29.
            return math.floor(Fraction(str(self._ratio)) * self.total(texts))
        return math.inf if self._size is None else int(self._size)

    def measure(self, text: str) -> int:
        """The size of a text."""
        if len(text) > 2 * _CHUNK:
            return self.total([text])
        if self.unit == "words":
            return count_words(text)
        return len(_tokenizer(self._tokenizer).encode(without_surrogates(text), add_special_tokens=False))

    def measure_next(self, text: str) -> float:
        """About what a text adds to the one before it. Punctuation that touches that one's last word is part of it."""
        if self.unit == "words" and (joined := _JOINED.match(text)):
            return len(joined[0]) / LONGEST_WORD * (joined[0] != MARK) + self.measure(text[joined.end() :])
        return self.measure(text)

    def total(self, texts: Sequence[str], enough: float = math.inf) -> int:
        """The size of texts that are joined by blank lines. Counting stops once it is over `enough`."""
        size = 0
        for chunk in _chunks("\n\n".join(filter(None, texts))):
            if (size := size + self.measure(chunk)) > enough:
                break
        return size


def count_words(text: str) -> int:
    """Count words separated by white space. Each Chinese or Japanese character counts as one word."""
    words = text.split() if text.isascii() or not _HAS_UNSPACED.search(text) else WORD.findall(text)
    lengths = list(map(len, words))
    if lengths and max(lengths) > LONGEST_WORD:
        return len(words) + sum((length - 1) // LONGEST_WORD for length in lengths if length > LONGEST_WORD)
    return len(words)


def _chunks(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > 2 * _CHUNK:
        ends = (text.find(space, start + _CHUNK, start + 2 * _CHUNK) for space in " \n")
        end = next((end for end in ends if end > 0), start + _CHUNK)
        yield text[start:end]
        start = end
    yield text[start:]


@functools.lru_cache(maxsize=8)
def _tokenizer(name: str) -> "Tokenizer":
    from tokenizers import Tokenizer

    try:
        if not name:
            tokenizer = Tokenizer.from_str(bundled_tokenizer())
        elif (path := Path(name).expanduser()).exists() or not _HUB_NAME.fullmatch(name):
            tokenizer = Tokenizer.from_file(str(path / "tokenizer.json" if path.is_dir() else path))
        else:
            tokenizer = Tokenizer.from_pretrained(name)
    except Exception as error:  # The library raises a plain Exception.
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise ConfigurationError(
            f"The tokenizer {name!r} cannot be loaded: {cause}. Give the path of a tokenizer.json, or the name of "
            "a model on the Hugging Face hub that has one."
        ) from error
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer
