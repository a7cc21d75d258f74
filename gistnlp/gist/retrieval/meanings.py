"""Finding passages by their static vectors, which a database holds."""

import sqlite3
from collections.abc import Collection, Sequence

import numpy as np

from gistnlp.gist.scoring.loading import bundled_vectors

_SCALE = 300
"""A unit vector's parts are stored in int8 at this scale. Few of them are large enough to be clipped."""
_ROWS_AT_ONCE = 4096


class Meanings:
    """The vectors of numbered texts, in a database's table `vectors`. Each row holds a run of consecutive numbers."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.execute("CREATE TABLE IF NOT EXISTS vectors (first INTEGER PRIMARY KEY, codes BLOB)")
        self._loaded: tuple[object, np.ndarray, np.ndarray] | None = None

    def add(self, first: int, texts: Sequence[Collection[str]]) -> None:
        """Store the vectors of texts that are numbered from `first`. Each is given by its English stems."""
        vectors = np.array([bundled_vectors().of_text(stems) for stems in texts])
        codes = (vectors * _SCALE).round().clip(-127, 127).astype(np.int8)
        self._database.execute("INSERT INTO vectors VALUES (?, ?)", [first, codes.tobytes()])

    def remove(self, first: int) -> None:
        """Delete the run that starts with this number, if there is one."""
        self._database.execute("DELETE FROM vectors WHERE first = ?", [first])

    def cosines(self, stems: Collection[str]) -> tuple[np.ndarray, np.ndarray]:
        """The numbers of all texts in ascending order, and the cosine of each with a question's stems."""
        numbers, codes = self._table()
        asked = bundled_vectors().of_text(stems) / _SCALE
        parts = (codes[at : at + _ROWS_AT_ONCE] @ asked for at in range(0, len(codes), _ROWS_AT_ONCE))
        return numbers, np.concatenate([np.zeros(0), *parts])

    def _table(self) -> tuple[np.ndarray, np.ndarray]:
        """It is read again only when this connection or another has changed the database."""
        version = self._database.total_changes, self._database.execute("PRAGMA data_version").fetchone()
        if not self._loaded or self._loaded[0] != version:
            rows = self._database.execute("SELECT first, codes FROM vectors ORDER BY first").fetchall()
            width = bundled_vectors().dimension
            firsts, sizes = np.array([(first, len(codes) // width) for first, codes in rows], np.int64).reshape(-1, 2).T
            numbers = np.arange(sizes.sum()) + (firsts - (sizes.cumsum() - sizes)).repeat(sizes)
            table = np.frombuffer(b"".join(codes for _, codes in rows), np.int8).reshape(len(numbers), width)
            self._loaded = version, numbers, table
        return self._loaded[1:]
