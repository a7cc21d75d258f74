"""Static vectors of English stems, which let a detector match meaning without a transformer."""

import base64
import itertools
import json
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Self

import numpy as np

from gistnlp.paths import StrPath, write_text


class WordVectors:
    """A direction and a weight for each stem. A text's vector is the weighted sum of its stems' directions.

    Args:
        description: What a detector stores: `stems`, one on a line, and in base64 their `directions` in int8 and their
            `weights` in float16.
    """

    def __init__(self, description: Mapping[str, str]) -> None:
        self.description = description
        self._rows = dict(zip(description["stems"].split("\n"), itertools.count()))
        self._weights = np.frombuffer(base64.b64decode(description["weights"]), "<f2")
        self._codes = np.frombuffer(base64.b64decode(description["directions"]), np.int8).reshape(len(self._rows), -1)

    @classmethod
    def from_table(cls, stems: Sequence[str], table: np.ndarray) -> Self:
        """From a row for each stem, whose length is the stem's weight."""
        codes = np.round(127 * table / abs(table).max(1, keepdims=True).clip(1e-12)).astype(np.int8)
        parts = {"directions": codes, "weights": np.linalg.norm(table, axis=1).astype("<f2")}
        encoded = {name: base64.b64encode(part.tobytes()).decode() for name, part in parts.items()}
        return cls({"stems": "\n".join(stems), **encoded})

    def save(self, path: StrPath) -> None:
        """Write the file that a config names as `vectors`."""
        write_text(Path(path), json.dumps(dict(self.description)))

    def __contains__(self, stem: object) -> bool:
        return stem in self._rows

    @property
    def dimension(self) -> int:
        """The length of a vector."""
        return int(self._codes.shape[1])

    def lookup(self, stems: Collection[str]) -> tuple[np.ndarray, np.ndarray]:
        """The stems' directions, (stems, dimension), and their weights. An unknown stem has zeros for both."""
        rows = np.fromiter(map(self._rows.get, stems, itertools.repeat(-1)), np.int64, len(stems))
        directions = self._codes[rows].astype(np.float32)
        directions *= ((rows >= 0) / lengths(directions))[:, None]
        return directions, self._weights[rows].astype(np.float32) * (rows >= 0)

    def of_text(self, stems: Collection[str]) -> np.ndarray:
        """The unit vector of a text with these stems, or zeros if none of them is known."""
        directions, weights = self.lookup(stems)
        total = weights @ directions
        return np.asarray(total / lengths(total))


def lengths(vectors: np.ndarray) -> np.ndarray:
    """The length of each vector along the last axis. It is never 0, so it can divide."""
    return np.asarray(np.sqrt(np.einsum("...d,...d->...", vectors, vectors)) + np.float32(1e-9))
