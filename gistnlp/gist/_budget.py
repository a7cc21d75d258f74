"""How much of a text may be kept."""

import math
from dataclasses import dataclass
from fractions import Fraction

from gistnlp.errors import ConfigurationError


@dataclass(frozen=True)
class Budget:
    """Exactly one of `words`, `tokens`, `ratio` and `threshold`, as `Gist.select` describes them."""

    words: int | None = None
    tokens: int | None = None
    ratio: float | None = None
    threshold: float | None = None
    tokenizer: str | None = None

    def __post_init__(self) -> None:
        if (self.words is None) == (self.ratio is None):
            raise ConfigurationError("Give a budget: either words or ratio, and not both.")
        if self.ratio is not None and not 0 <= self.ratio <= 1:
            raise ConfigurationError(f"ratio is {self.ratio}. It is the share to keep, from 0 to 1.")
        if self.words is not None and self.words < 0:
            raise ConfigurationError(f"words is {self.words}. It must be 0 or more.")

    def limit(self, original_size: int) -> int:
        """The most that may be kept of a text of this size."""
        # As a decimal fraction: in floating point, 0.29 * 100 is under 29.
        return math.floor(Fraction(str(self.ratio)) * original_size) if self.words is None else self.words
