"""Ragged lists of numbers, stored flat with offsets."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Column:
    """One field of every record, stored flat. Each record is a list of segments, and each segment a list of values."""

    values: np.ndarray
    segment_offsets: np.ndarray
    """Where each segment starts in `values`, and where the last one ends."""
    record_offsets: np.ndarray
    """The index of each record's first segment, followed by the total number of segments."""

    def lengths(self) -> np.ndarray:
        """How many values each record has."""
        return np.diff(self.segment_offsets[self.record_offsets])

    def flat(self, record: int) -> np.ndarray:
        """One record's values."""
        start, end = self.segment_offsets[self.record_offsets[record : record + 2]]
        return np.asarray(self.values[start:end])

    def frequencies(self, strings: list[str]) -> list[tuple[str, int]]:
        """How often each string occurs, for a column whose values are indices into `strings`."""
        totals = np.zeros(len(strings), np.int64)
        for start in range(0, len(self.values), 1 << 22):  # In slices: bincount copies its input.
            totals += np.bincount(self.values[start : start + (1 << 22)], minlength=len(strings))
        return [(strings[index], int(totals[index])) for index in totals.nonzero()[0]]

    def gather(self, records: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Three arrays for these records: their values padded with 0, each value's segment number, and their lengths.

        The width is at least 1, even if every record is empty.
        """
        first = self.record_offsets[records]
        starts = self.segment_offsets[first]
        lengths = self.segment_offsets[self.record_offsets[records + 1]] - starts
        steps = np.arange(max(1, lengths.max()))
        real = steps < lengths[:, None]
        positions = (starts[:, None] + steps)[real]
        values, segments = np.zeros(real.shape, self.values.dtype), np.zeros(real.shape, np.int64)
        values[real] = self.values[positions]
        if len(self.segment_offsets) > len(self.record_offsets):
            segments[real] = self.segment_offsets.searchsorted(positions, "right") - 1 - first.repeat(lengths)
        return values, segments, lengths


class ColumnBuilder:
    """Collects a column one record at a time. `typecode` is one of the `array` module's."""

    def __init__(self, typecode: str) -> None:
        self._values: array[Any] = array(typecode)
        self._segment_offsets = array("q", [0])
        self._record_offsets = array("q", [0])

    def append(self, segments: Sequence[Sequence[Any]]) -> None:
        for segment in segments or [()]:  # Every record has a segment; `gather` relies on it.
            self._values.extend(segment)
            self._segment_offsets.append(len(self._values))
        self._record_offsets.append(len(self._segment_offsets) - 1)

    def build(self) -> Column:
        return Column(np.asarray(self._values), np.asarray(self._segment_offsets), np.asarray(self._record_offsets))
