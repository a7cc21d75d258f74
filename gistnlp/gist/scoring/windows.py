"""Reading long texts in overlapping windows, whose scores are cross-faded."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

_WINDOWS_AT_ONCE = 8


class Windows(NamedTuple):
    """One batch of windows. A token's score is the sum, over its windows, of its weight times its score there."""

    rows: np.ndarray
    """(windows,): which text each is from."""
    positions: np.ndarray
    """(windows, width): each token's position in its text."""
    mask: np.ndarray
    """(windows, width): false for padding. The windows of a single text have none."""
    weights: np.ndarray
    """(windows, width)"""


@dataclass(frozen=True)
class Windowing:
    """How long texts are split into windows. `GistDetector` documents the settings, and calls `size` `window`."""

    size: int
    overlap: float | None = None
    lead_bias: float = 0.0

    def batches(self, lengths: Sequence[int]) -> Iterator[Windows]:
        """The windows of texts that have these numbers of tokens."""
        found = [(row, *window) for row, length in enumerate(lengths) if length for window in self._cover(length)]
        for first in range(0, len(found), _WINDOWS_AT_ONCE):
            rows, starts, weights = zip(*found[first : first + _WINDOWS_AT_ONCE], strict=True)
            widths = np.array(list(map(len, weights)))
            steps = np.arange(widths.max())
            mask = steps < widths[:, None]
            padded = np.zeros(mask.shape)
            padded[mask] = np.concatenate(weights)
            yield Windows(np.array(rows), (np.array(starts)[:, None] + steps) * mask, mask, padded)

    def _cover(self, length: int) -> list[tuple[int, np.ndarray]]:
        """The start of each of a text's windows, and its tokens' weights."""
        if length <= self.size:
            return [(0, np.ones(length))]
        starts, width = self._starts(length)
        steps = np.arange(width)
        fade = np.minimum(steps + 1.0, width - steps) ** 2  # A window counts most where it has context on both sides.
        totals = np.zeros(length)
        for start in starts:
            totals[start : start + width] += fade
        # A model trained on news favours the start of any window, but only the first window really starts the text.
        bias = 1 + self.lead_bias * (0.5 - (steps + 0.5) / width)
        return [
            (start, fade / totals[start : start + width] / (bias if start else bias.clip(max=1))) for start in starts
        ]

    def _starts(self, length: int) -> tuple[list[int], int]:
        if self.overlap is None:
            return [*range(0, length - self.size, self.size // 2), length - self.size], self.size
        shared = int(self.overlap * self.size)
        count = math.ceil((length - shared) / (self.size - shared))
        width = math.ceil((length - shared) / count) + shared
        return [number * (length - width) // (count - 1) for number in range(count)], width
