"""From tokens to ids. Training and exported detectors share this, so that both read a text alike."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class WordIndexer:
    """Which vocabulary entries stand for a token: the token itself for `single_id`, or else its `characters`."""

    type: str
    lowercase: bool = False
    max_characters: int | None = None
    least_width: int = 1
    bytes: bool = False
    start_tokens: Sequence[str] = ()
    end_tokens: Sequence[str] = ()

    def pieces(self, token: str) -> Sequence[str]:
        """The empty string, which is padding, has none."""
        if self.type == "single_id" or not token:
            return [token.lower() if self.lowercase else token] if token else []
        characters = token[: self.max_characters]
        characters = "".join(map(str.lower, characters)) if self.lowercase else characters
        if self.bytes:
            characters = characters.encode(errors="replace").decode("latin-1")
        return [*self.start_tokens, *characters, *self.end_tokens]

    def table(self, rows: Iterable[Sequence[int]]) -> np.ndarray:
        """The ids of each token's pieces, as (tokens,) for `single_id` and otherwise as (tokens, width)."""
        table = padded_ids(rows, self.least_width)
        return table[:, 0] if self.type == "single_id" else table


def padded_ids(rows: Iterable[Sequence[int]], least_width: int = 1) -> np.ndarray:
    """(rows, width), padded with 0."""
    lengths = np.array(list(map(len, rows := list(rows))), np.int64)
    table = np.zeros((len(rows), lengths.max(initial=least_width)), np.int32)
    table[np.arange(table.shape[1]) < lengths[:, None]] = list(itertools.chain.from_iterable(rows))
    return table
