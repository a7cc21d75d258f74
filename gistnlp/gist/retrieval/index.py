"""A BM25 index of passages, cached in SQLite so that a search does not read unchanged files again."""

import contextlib
import logging
import os
import sqlite3
import stat
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from gistnlp.documents import DOCUMENT_SUFFIXES, read_document
from gistnlp.errors import DataError, UserError
from gistnlp.files import STANDARD_INPUT, display_name, expand_folders, input_path
from gistnlp.gist.retrieval.bm25 import Bm25
from gistnlp.gist.retrieval.passages import Passage, document_passages
from gistnlp.paths import StrPath, cache_folder, fingerprint

logger = logging.getLogger(__name__)

_FORMAT = 1
"""Increase this when documents are read, split or stemmed differently, so that cached indexes are rebuilt."""
_SCHEMA = """
CREATE TABLE IF NOT EXISTS files (path BLOB PRIMARY KEY, stamp TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS passages (id INTEGER PRIMARY KEY, path BLOB, passage TEXT);
CREATE INDEX IF NOT EXISTS by_path ON passages (path);
"""
_COMMIT_SECONDS = 2
_CLOCK_TICK_SECONDS = 2
"""A file modified this recently could change again with the same timestamp, so it is read again next time."""


class SearchIndex:
    """A BM25 index of the passages in some files and folders. Opening it reads only new and changed files.

    Args:
        paths: Files of any format that `read_document` reads, and folders of them.
        no_ignore: In folders, also read what `.gitignore` and its like exclude.
    """

    def __init__(self, paths: StrPath | Sequence[StrPath], *, no_ignore: bool = False) -> None:
        self._no_ignore = no_ignore
        self._paths = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
        self._names = {_key(name): name for name in expand_folders(self._paths, DOCUMENT_SUFFIXES, self._no_ignore)}
        self.problems: list[str] = []
        """Why each file that could not be read was left out."""
        roots = sorted(os.fsdecode(_key(name)) for name in self._paths)
        file = cache_folder() / "search" / f"{fingerprint([_FORMAT, roots], [])}.sqlite"
        try:
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # An index holds the documents' text.
            self._open(file)
        except (OSError, sqlite3.DatabaseError) as error:
            if type(error) is sqlite3.DatabaseError:  # The file is corrupt, not just inaccessible or locked.
                file.unlink(missing_ok=True)
            logger.warning("The index in %s could not be used, so this one is not kept: %s.", file, error)
            self._open(":memory:")

    def candidates(self, question: str, count: int) -> list[tuple[Passage, float]]:
        """The best passages by BM25, each with its score. One that shares no stem with the question is left out."""
        rows = (
            (*self._database.execute("SELECT path, passage FROM passages WHERE id = ?", [number]).fetchone(), score)
            for number, score in self._terms.best(question, count)
        )
        return [
            (Passage.from_json(passage, display_name(self._names[path])), score)
            for path, passage, score in rows
            if path in self._names  # Another process may have added a file since this one looked.
        ]

    @property
    def is_empty(self) -> bool:
        """Whether no file had any text."""
        return self._database.execute("SELECT 1 FROM passages LIMIT 1").fetchone() is None

    def update(self) -> None:
        """Re-index the files that were added, changed or removed since the index was opened."""
        self._names = {_key(name): name for name in expand_folders(self._paths, DOCUMENT_SUFFIXES, self._no_ignore)}
        self._refresh()

    def close(self) -> None:
        """Release the database. Leaving a `with` block does this too."""
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _open(self, file: Path | str) -> None:
        self._database = sqlite3.connect(file, timeout=60)
        with contextlib.ExitStack() as on_error:
            on_error.callback(self.close)
            self._database.executescript(_SCHEMA)
            self._terms = Bm25(self._database)
            self._refresh()
            on_error.pop_all()

    def _refresh(self) -> None:
        known, self.problems = dict(self._database.execute("SELECT path, stamp FROM files")), []
        stamps = {path: _stamp(name) for path, name in self._names.items()}
        changed = [path for path, stamp in stamps.items() if stamp is None or known.get(path) != stamp]
        if len(changed) > 100:
            logger.info("Indexing %s files. Later searches read only those that change.", f"{len(changed):,}")
        committed = time.monotonic()
        with self._database:
            for path in known.keys() - stamps.keys():
                self._remove(path)
            for path in changed:
                self._replace(path, stamps[path])
                if time.monotonic() - committed > _COMMIT_SECONDS:  # What is done so far survives Ctrl-C.
                    self._database.commit()
                    committed = time.monotonic()

    def _remove(self, path: bytes) -> None:
        self._database.execute("DELETE FROM terms WHERE rowid IN (SELECT id FROM passages WHERE path = ?)", [path])
        self._database.execute("DELETE FROM passages WHERE path = ?", [path])
        self._database.execute("DELETE FROM files WHERE path = ?", [path])

    def _replace(self, path: bytes, stamp: str | None) -> None:
        try:
            rows = list(document_passages(read_document(self._names[path])))
        except (UserError, OSError) as error:
            logger.warning("Left out: %s", error)
            self.problems.append(str(error))
            rows, stamp = [], None
        self._remove(path)
        self._database.execute("INSERT INTO files VALUES (?, ?)", [path, stamp])
        for passage in rows:
            row = self._database.execute("INSERT INTO passages VALUES (NULL, ?, ?)", [path, passage.to_json()])
            self._terms.add(row.lastrowid or 0, f"{Path(self._names[path]).stem}\n{passage.document.text}")


def _key(name: str) -> bytes:
    return os.fsencode(os.path.abspath(name))


def _stamp(name: str) -> str | None:
    """A file's size and timestamps, for detecting changes. It is None if they cannot be relied on."""
    try:
        status = os.stat(name)
    except OSError:  # It may be a URL, a sample or standard input.
        try:
            status = input_path(name).stat()
        except (OSError, DataError):
            return None
    is_fresh = abs(time.time() - status.st_mtime) < _CLOCK_TICK_SECONDS
    if is_fresh or name == str(STANDARD_INPUT) or not stat.S_ISREG(status.st_mode):
        return None
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
