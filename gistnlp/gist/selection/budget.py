"""How much of a text may be kept, and how a text is measured."""

import functools
import math
import numbers
import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

from gistnlp.errors import ConfigurationError
from gistnlp.gist.scoring import loading

if TYPE_CHECKING:
    from tokenizers import Tokenizer

Measure = Callable[[str], int]

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Japanese kana and Chinese characters.
_HAS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_WORD = re.compile(rf"[^\w\s]*+[{_UNSPACED}][^\w\s]*+|[^\s{_UNSPACED}]++")
_SURROGATE = re.compile("[\ud800-\udfff]")
_HUB_NAME = re.compile(r"\w[\w.-]*(?:/\w[\w.-]*)?(?<!\.json)")


@dataclass(frozen=True)
class Budget:
    """Exactly one of `words`, `tokens`, `ratio` and `threshold`, as `Gist.select` describes them."""

    words: int | None = None
    tokens: int | None = None
    ratio: float | None = None
    threshold: float | None = None
    tokenizer: str | None = None

    def __post_init__(self) -> None:
        given = [name for name in _MEANINGS if getattr(self, name) is not None]
        if len(given) != 1:
            found = f"You gave {' and '.join(given)}." if given else "You gave none."
            raise ConfigurationError(f"Give a budget: exactly one of words, tokens, ratio and threshold. {found}")
        name, value = given[0], getattr(self, given[0])
        is_count = name in ("words", "tokens")
        is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
        if not (is_number and 0 <= value < math.inf and (value % 1 == 0 if is_count else value <= 1)):
            raise ConfigurationError(f"{name} is {value!r}. {_MEANINGS[name]}")
        if self.tokenizer is not None and self.tokens is None:
            raise ConfigurationError(f"tokenizer counts a budget of tokens, but the budget is {name}. Give tokens.")

    def limit(self, original_size: int) -> int:
        """The maximum size to keep of a text whose size is `original_size`."""
        if self.ratio is not None:  # Use an exact fraction: in floating point, 0.29 * 100 is less than 29.
            return math.floor(Fraction(str(self.ratio)) * original_size)
        return int(next(size for size in (self.words, self.tokens, original_size) if size is not None))

    def measure(self) -> Measure:
        """The function that gives the size of a text in this budget's unit."""
        if self.tokens is None:
            return count_words
        tokenizer = _tokenizer(self.tokenizer)
        return lambda text: len(tokenizer.encode(_SURROGATE.sub("\ufffd", text), add_special_tokens=False))


_MEANINGS = {
    "words": "It must be a whole number, 0 or more.",
    "tokens": "It must be a whole number, 0 or more.",
    "ratio": "It is the share to keep, from 0 to 1.",
    "threshold": "It is a probability, from 0 to 1.",
}


def count_words(text: str) -> int:
    """Count words separated by white space. Each Chinese or Japanese character counts as one word."""
    return len(text.split() if text.isascii() or not _HAS_UNSPACED.search(text) else _WORD.findall(text))


@functools.lru_cache(maxsize=8)
def _tokenizer(name: str | None) -> "Tokenizer":
    from tokenizers import Tokenizer

    try:
        if name is None:  # A copy, because the detector's own may pad or truncate.
            tokenizer = Tokenizer.from_str(loading.bundled_tokenizer().to_str())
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
