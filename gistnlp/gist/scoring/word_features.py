"""Count-based features of a token: how often and where it occurs, and what kind of word it is."""

import functools
import itertools
from collections.abc import Sequence

import numpy as np

from gistnlp.language import ENGLISH, is_word


def counted_features(words: np.ndarray, strings: Sequence[str]) -> np.ndarray:
    """(batch, length, 10): the features of `SurfaceFeatures` that need no training data. Counts are per row.

    Args:
        words: (batch, length), indices into `strings`.
        strings: The distinct tokens. The first is the empty string, for padding.
    """
    lower = list(map(str.lower, strings))
    features = np.zeros((*words.shape, 10), np.float32)
    features[..., 7:] = np.frombuffer(b"".join(map(_flags, lower)), np.uint8).reshape(-1, 3)[words]
    spellings, content = _groups(lower)[words], features[..., 7]
    counts, first = _occurrences(spellings)
    pair_counts = _occurrences(spellings[:, :-1] * len(lower) + spellings[:, 1:])[0]
    positions = np.arange(words.shape[1])
    features[..., 0] = np.log(counts)
    features[..., 1] = np.log(_occurrences(_groups(list(map(ENGLISH.singular, lower)))[words])[0])
    features[:, 1:, 2] = features[:, :-1, 3] = np.log(pair_counts) * content[:, :-1] * content[:, 1:]
    features[..., 4] = np.log1p(positions) / 3
    features[..., 5] = np.log1p(first) / 3
    features[..., 6] = first == positions
    return features


@functools.lru_cache(maxsize=1 << 16)
def _flags(token: str) -> bytes:
    return bytes([ENGLISH.is_content(token), not is_word(token), any(map(str.isdigit, token))])


def _groups(strings: list[str]) -> np.ndarray:
    """An id for each string, such that equal strings get the same id."""
    firsts: dict[str, int] = {}
    return np.fromiter(map(firsts.setdefault, strings, itertools.count()), np.int64, len(strings))


def _occurrences(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each entry, how often its value occurs in its row, and the position of the first occurrence."""
    rows, length = values.shape
    keys = values * rows + np.arange(rows)[:, None]
    _, first, groups, counts = np.unique(keys.ravel(), return_index=True, return_inverse=True, return_counts=True)
    return counts[groups].reshape(rows, length), (first % max(1, length))[groups].reshape(rows, length)
