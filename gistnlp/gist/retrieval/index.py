"""An index of passages, cached so that a search does not read unchanged files again."""

import logging
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self, TypeVar

from gistnlp.documents import document_suffixes, read_document
from gistnlp.errors import UserError
from gistnlp.files import JSON_LINES_SUFFIXES, display_name, expand_folders, holds_records
from gistnlp.gist.retrieval.passages import Passage, document_passages
from gistnlp.gist.retrieval.records import record_documents
from gistnlp.gist.retrieval.store import Indexed, Store, file_for, file_stamp, is_busy, remove_file, sweep
from gistnlp.language.tokens import with_identifier_parts
from gistnlp.paths import StrPath

logger = logging.getLogger(__name__)

T = TypeVar("T")

_COMMIT_SECONDS = 5
_FAILURES = (OSError, sqlite3.Error, ValueError, TypeError, LookupError, MemoryError)
"""What a damaged database can raise, in SQLite itself or once its contents are parsed."""


class SearchIndex:
    """An index of the passages in some files and folders. Opening it reads only new and changed files.

    Any thread may use it. It is cached on disk only if every path is a local file or folder.

    Args:
        paths: Files of any format that `read_document` reads, and folders of them.
        no_ignore: In folders, also read what `.gitignore` and its like exclude.
    """

    def __init__(self, paths: StrPath | Sequence[StrPath], *, no_ignore: bool = False) -> None:
        self._paths = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
        self._roots, self._no_ignore = set(map(_key, self._paths)), no_ignore
        self._file = file_for(self._roots, no_ignore) if all(map(_may_be_stored, self._paths)) else None
        self._store: Store | None = None
        self._lock = threading.RLock()
        self.problems: list[str] = []
        """Why each file that could not be read was left out."""
        self.update()

    def candidates(self, question: str, count: int, by_meaning: bool = True) -> list[tuple[Passage, float]]:
        """The best passages, each with its score: BM25, plus points for the cosine of its vector if `by_meaning`."""
        return self._using_store(
            lambda store: [
                (Passage.from_json(passage, display_name(self._names[path])), score)
                for path, passage, score in store.best(question, count, by_meaning)
                if path in self._names  # Another process may have added a file since this one looked.
            ]
        )

    @property
    def is_empty(self) -> bool:
        """Whether no file had any text."""
        return self._using_store(Store.is_empty)

    def update(self) -> None:
        """Re-index the files that were added, changed or removed since the index was opened."""
        suffixes = dict.fromkeys([*document_suffixes(), *JSON_LINES_SUFFIXES])
        with self._lock:
            try:
                self._names = {_key(one): one for one in expand_folders(self._paths, suffixes, self._no_ignore)}
            except UserError:
                sweep(self._roots)  # A path may be gone, or a folder empty.
                raise
            self._using_store(self._refresh if self._store else bool)

    def close(self) -> None:
        """Release the database. Leaving a `with` block does this too."""
        with self._lock:
            if self._store:
                self._store.close()
            self._store = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _using_store(self, work: Callable[[Store], T], may_rebuild: bool = True) -> T:
        """Open the store if need be, and do some work. A store that fails is rebuilt, and then given up for memory."""
        with self._lock:
            try:
                if not self._store:
                    self._store = Store(self._file, self._roots or [b""])
                    self._refresh(self._store)
                return work(self._store)
            except BaseException as error:
                self.close()
                if not self._file or not isinstance(error, _FAILURES):
                    raise
                if not is_busy(error):
                    remove_file(self._file)
                if may_rebuild and not is_busy(error) and not isinstance(error, OSError):
                    logger.info("The index in %s is damaged, so it is rebuilt.", self._file)
                else:
                    logger.warning("The index in %s could not be used, so this one is not kept: %s.", self._file, error)
                    self._file = None
            return self._using_store(work, may_rebuild=False)

    def _refresh(self, store: Store) -> None:
        known, self.problems = store.settled(), []
        stamps = {path: file_stamp(path) for path in self._names}
        changed = [path for path, stamp in stamps.items() if stamp is None or known.get(path) != stamp]
        gone = known.keys() - stamps.keys()
        if len(changed) > 100:
            logger.info("Indexing %s files. Later searches read only those that change.", f"{len(changed):,}")
        for path in gone | known.keys() & changed:
            store.remove(path)
        committed = time.monotonic()
        for path in changed:
            problems = len(self.problems)
            passages = self._read(self._names[path])
            store.replace(path, stamps[path] if len(self.problems) == problems else None, passages)
            if time.monotonic() - committed > _COMMIT_SECONDS:  # What is done so far survives Ctrl-C.
                store.commit()
                committed = time.monotonic()
        store.commit()
        sweep(self._roots if changed or gone else (), spared=self._file)

    def _read(self, name: str) -> list[Indexed]:
        """Each passage of a file. It is found by its own text, its headings, its title and the file's name."""
        indexed, errors, stem = [], list[Exception](), Path(name).stem
        try:
            for document in record_documents(name, errors.append) if holds_records(name) else [read_document(name)]:
                for warning in document.warnings:
                    logger.warning("%s", warning if warning.startswith(name) else f"{name}: {warning}")
                for one in document_passages(document):
                    text = one.document.readable if document.is_prose else with_identifier_parts(one.document.readable)
                    indexed.append(Indexed(one.to_json(), f"{stem}\n{document.title}\n{text}", document.language))
        except (UserError, OSError) as error:
            errors.append(error)
        if errors:
            self.problems.append(str(errors[0]) + f" So are {len(errors) - 1:,} more records." * (len(errors) > 1))
            logger.warning("Left out: %s", self.problems[-1])
        return indexed


def _key(name: str) -> bytes:
    return os.fsencode(os.path.abspath(os.path.expanduser(name)))


def _may_be_stored(name: str) -> bool:
    """Whether a path can be checked for changes later, as standard input, a pipe and a URL cannot."""
    path = _key(name)
    return name != "-" and not path.startswith((b"/dev/", b"/proc/")) and (os.path.isfile(path) or os.path.isdir(path))
