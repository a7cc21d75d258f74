"""The SQLite files in which indexes are cached. They hold documents' text, so what is deleted must leave no trace."""

import contextlib
import os
import sqlite3
import time
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gistnlp.gist.retrieval.bm25 import Bm25
from gistnlp.gist.retrieval.meanings import Meanings
from gistnlp.language import ENGLISH, detect_language, language_rules
from gistnlp.paths import cache_folder, fingerprint

_FORMAT = 6
"""Increase this when documents are read, split, stemmed or embedded differently, so that cached ones are removed."""
_TABLES = (
    "CREATE TABLE roots (path BLOB)",
    "CREATE TABLE files (path BLOB PRIMARY KEY, stamp TEXT, is_settled INTEGER) WITHOUT ROWID",
    "CREATE TABLE passages (id INTEGER PRIMARY KEY, path BLOB, language TEXT, passage TEXT)",
    "CREATE INDEX by_path ON passages (path)",
    f"PRAGMA user_version = {_FORMAT}",
)
_CLOCK_TICK_SECONDS = 2
_POOL = 10
"""BM25 and the vectors each propose this many passages for each one that is wanted."""
_COSINE_POINTS = 12.0
"""What a cosine of 1 is worth in points of BM25. It was chosen on development sets."""
_LEAST_COSINE = 0.2
"""A passage that shares no stem with the question needs this cosine to be found."""
_FOREIGN_SHARE = 0.5
"""Among several languages, a passage that is not in the question's keeps this share of its score."""


class Indexed(NamedTuple):
    """A passage: its stored form, and the text that finds it."""

    stored: str
    text: str
    language: str


class Store:
    """The passages of the files under some `roots`, in `file`, or in memory if that is None. Paths are absolute."""

    def __init__(self, file: Path | None, roots: Collection[bytes] = (), wait_seconds: float = 60) -> None:
        if file:
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with contextlib.suppress(FileExistsError):  # Closing an existing file would release SQLite's locks on it.
                file.touch(mode=0o600, exist_ok=False)
        self._database = sqlite3.connect(file or ":memory:", wait_seconds, check_same_thread=False)
        self._has_deleted = False
        try:
            self._database.executescript("PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY")
            if roots and not self._format():
                self._create(roots)
            self._terms, self._meanings = Bm25(self._database), Meanings(self._database)
        except BaseException:
            self.close()
            raise

    def settled(self) -> dict[bytes, str | None]:
        """Each file's stamp, or None if the file must be read again whatever its stamp is."""
        return dict(self._database.execute("SELECT path, CASE WHEN is_settled THEN stamp END FROM files"))

    def best(self, question: str, count: int, by_meaning: bool) -> list[tuple[bytes, str, float]]:
        """The path, the stored form and the score of each of the best passages."""
        stems = self._terms.question_stems(question)
        scores = dict(self._terms.best(stems, _POOL * count))
        own = language_rules(detect_language(question)) if len(self._terms.languages()) > 1 else None
        if by_meaning and own in (None, ENGLISH):
            numbers, cosines = self._meanings.cosines(stems)
            nearest = np.argsort(-cosines, kind="stable")[: _POOL * count]
            is_proposed = np.isin(numbers, list(scores))
            is_proposed[nearest[cosines[nearest] >= _LEAST_COSINE]] = True
            for number, cosine in zip(numbers[is_proposed].tolist(), cosines[is_proposed].tolist(), strict=True):
                scores[number] = scores.get(number, 0) + _COSINE_POINTS * max(cosine, 0)
        for number in scores if own else ():
            for (code,) in self._database.execute("SELECT language FROM passages WHERE id = ?", [number]):
                scores[number] *= 1 if language_rules(code) is own else _FOREIGN_SHARE
        return [
            (path, passage, scores[number])
            for number in sorted(scores, key=lambda number: (-scores[number], number))[:count]
            for path, passage in self._database.execute("SELECT path, passage FROM passages WHERE id = ?", [number])
        ]

    def is_empty(self) -> bool:
        """Whether there is no passage."""
        return self._database.execute("SELECT 1 FROM passages LIMIT 1").fetchone() is None

    def replace(self, path: bytes, stamp: str | None, passages: Iterable[Indexed]) -> None:
        """Store a file's passages in place of its earlier ones."""
        self.remove(path)
        # A file that was modified a moment ago could change again, and keep its timestamp.
        is_settled = stamp is not None and abs(time.time() - int(stamp.split()[0]) / 1e9) > _CLOCK_TICK_SECONDS
        self._database.execute("INSERT INTO files VALUES (?, ?, ?)", [path, stamp, is_settled])
        numbers, english = [], []
        for passage, text, language in passages:  # SQLite numbers them consecutively.
            row = self._database.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?)", [path, language, passage])
            numbers.append(row.lastrowid or 0)
            stems = self._terms.add(numbers[-1], text, language)
            english.append(stems if language_rules(language) is ENGLISH else [])
        if any(english):
            self._meanings.add(numbers[0], english)

    def remove(self, path: bytes) -> None:
        """Delete a file's passages."""
        self._database.execute("DELETE FROM files WHERE path = ?", [path])
        for (number,) in self._database.execute("SELECT id FROM passages WHERE path = ?", [path]).fetchall():
            self._database.execute("DELETE FROM passages WHERE id = ?", [number])
            self._terms.remove(number)
            self._meanings.remove(number)
            self._has_deleted = True

    def commit(self) -> None:
        """Save the changes."""
        if self._has_deleted:
            self._terms.purge()
        self._database.commit()
        self._has_deleted = False

    def close(self) -> None:
        """Release the database, and discard changes that are not saved."""
        self._database.close()

    def prune(self, roots: Collection[bytes]) -> bool:
        """Delete what has changed, if the index overlaps with `roots`. Returns whether it is worth keeping."""
        own = (
            [path for (path,) in self._database.execute("SELECT path FROM roots")] if self._format() == _FORMAT else []
        )
        if not own or not all(map(os.path.exists, own)):
            return False
        if any(os.path.commonpath([one, other]) in (one, other) for one in own for other in roots):
            for path, stamp in self._database.execute("SELECT path, stamp FROM files").fetchall():
                if stamp != file_stamp(path):
                    self.remove(path)
            self.commit()
        return True

    def _format(self) -> int:
        return self._database.execute("PRAGMA user_version").fetchone()[0]

    def _create(self, roots: Collection[bytes]) -> None:
        with self._database:
            self._database.execute("BEGIN IMMEDIATE")
            if not self._format():  # Another process may have been first.
                for statement in _TABLES:
                    self._database.execute(statement)
                self._database.executemany("INSERT INTO roots VALUES (?)", [[root] for root in roots])


def file_for(roots: Collection[bytes], no_ignore: bool) -> Path:
    """Where the index of some files and folders is cached."""
    return cache_folder() / "search" / f"{fingerprint([_FORMAT, sorted(roots), no_ignore], [])}.sqlite"


def file_stamp(path: bytes) -> str | None:
    """A file's timestamps and size, for detecting changes."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"


def is_busy(error: Exception) -> bool:
    """Whether an error says only that another process is using a database."""
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_LOCKED"))


def remove_file(file: Path) -> None:
    """Delete an index, with the journal that an interrupted write leaves."""
    for one in (file.with_name(f"{file.name}-journal"), file):
        with contextlib.suppress(OSError):
            one.unlink()


def sweep(changed_roots: Collection[bytes], spared: Path | None = None) -> None:
    """Delete each cached index that has lost a file or folder it was made of, and prune the others."""
    for file in (cache_folder() / "search").glob("*.sqlite"):
        try:
            if file != spared and file.stat().st_size:  # An empty one is being created.
                with contextlib.closing(Store(file, wait_seconds=0)) as store:
                    is_kept = store.prune(changed_roots)
                if not is_kept:
                    remove_file(file)
        except (sqlite3.Error, OSError, TypeError, ValueError) as error:
            if not is_busy(error):
                remove_file(file)
