"""Reading long texts in windows that overlap by half, whose scores fade into each other."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

_WINDOWS_AT_ONCE = 16


class Windows(NamedTuple):
    """One batch of windows. A token's score is the sum, over its windows, of its share times its score there."""

    rows: np.ndarray
    """(windows,): which text each is from."""
    positions: np.ndarray
    """(windows, size): where each token stands in its text."""
    mask: np.ndarray
    """(windows, size): false past the end of a text."""
    shares: np.ndarray
    """(windows, size): a token's shares in all its windows sum to 1."""


def windows(lengths: Sequence[int], size: int) -> Iterator[Windows]:
    """Batches of windows of at most `size` tokens, which cover texts of these lengths."""
    longest = max(lengths)
    steps = np.arange(min(size, longest))
    # A model of news favours the start of whatever it reads, so a window counts most in its middle.
    fade = np.minimum(steps + 1, size - steps).astype(np.float64) ** 2
    found = [
        (row, start)
        for row, length in enumerate(lengths)
        for start in [*range(0, length - size, size // 2), max(0, length - size)]
    ]
    totals = np.zeros((len(lengths), longest))
    for row, start in found:
        totals[row, start : start + size] += fade
    for first in range(0, len(found) if longest else 0, _WINDOWS_AT_ONCE):
        rows, starts = np.array(found[first : first + _WINDOWS_AT_ONCE]).T
        positions = starts[:, None] + steps
        mask = positions < np.asarray(lengths)[rows, None]
        yield Windows(rows, positions, mask, fade / totals[rows[:, None], positions] * mask)
