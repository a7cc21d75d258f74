"""The token cache: tokenised files on disk, memory-mapped and keyed by their content."""

import contextlib
import dataclasses
import importlib.metadata
import itertools
import json
import logging
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import filelock
import numpy as np

from gistnlp.data.columns import Column
from gistnlp.data.dataset import Dataset, Purpose
from gistnlp.data.held_out import HeldOut
from gistnlp.data.readers.reader import DatasetReader
from gistnlp.documents.conversations import ChatLayout
from gistnlp.errors import DataError
from gistnlp.files import Record, display_name, input_path
from gistnlp.paths import StrPath, cache_folder, fingerprint

logger = logging.getLogger(__name__)

_ARRAYS = [field.name for field in dataclasses.fields(Column)]


def read_dataset(
    reader: DatasetReader, location: StrPath, purpose: Purpose, reader_config: Any, held_out: HeldOut | None = None
) -> Dataset:
    """Read a file, or take it from the cache if it, the reader's settings and their code are unchanged.

    With `held_out`, the purpose `evaluate` reads the held-out records, and `train` reads the rest.
    """
    name = display_name(location) + (" (held out)" if held_out and purpose == "evaluate" else "")
    path = input_path(location)
    key = _key(reader, path, [purpose, reader_config, held_out])

    def tokenise() -> Dataset:
        records: Iterator[Record] = itertools.islice(reader._read(path), reader.max_instances)
        if held_out:
            chosen = held_out.choose(reader, itertools.islice(reader._read(path), reader.max_instances))
            records = (record for number, record in enumerate(records) if (number in chosen) == (purpose != "train"))
        return Dataset.from_records(reader, records, purpose, name)

    dataset = _cached(reader, name, cache_folder() / key, tokenise) if key else tokenise()
    notes = "".join(f"; {note} ({count:,})" for note, count in dataset.notes.items())
    if not len(dataset):
        raise DataError(f"{name} has no usable records{notes}.")
    logger.info("%s: %s records%s.", name, f"{len(dataset):,}", notes)
    return dataset


def _cached(reader: DatasetReader, name: str, folder: Path, tokenise: Callable[[], Dataset]) -> Dataset:
    """The entry in `folder`. If it is missing, one process makes it while the others wait."""
    with contextlib.ExitStack() as stack:
        if not folder.is_dir():
            with contextlib.suppress(OSError):  # A cache that cannot be written is reported by `_save`.
                stack.enter_context(filelock.FileLock(folder.parent / "locks" / folder.name))
        dataset = _load(reader, name, folder)
        if dataset is None:
            with _collected_warnings() as warnings:
                dataset = tokenise()
            if _save(dataset, folder, warnings):
                dataset = _load(reader, name, folder, warn=False) or dataset
    return dataset


@contextlib.contextmanager
def _collected_warnings() -> Iterator[list[str]]:
    """Collect the warnings logged while a file is read, so that they can be repeated on each cache hit."""
    messages: list[str] = []
    package = logging.getLogger("gistnlp")
    # Adding a handler disables logging's last-resort output, so our handler must forward to it.
    fallback = None if package.hasHandlers() else logging.lastResort

    class Collector(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            messages.append(record.getMessage())
            if fallback:
                fallback.handle(record)

    package.addHandler(collector := Collector(logging.WARNING))
    try:
        yield messages
    finally:
        package.removeHandler(collector)


def _key(reader: DatasetReader, path: Path, settings: Any) -> str | None:
    """The cache key: a hash of everything that affects the tokens. It is None if the result cannot be cached."""
    sources = list(_source_files(reader))
    if not path.is_file() or not all(source.is_file() for source in sources):
        return None
    versions = [distribution.version for distribution in importlib.metadata.distributions(name="spacy")]
    versions += [getattr(part, "_version", "") for part in _parts(reader)]
    return fingerprint([settings, versions, path.name], [*reader._files(path), *sources])


def _parts(reader: DatasetReader) -> list[object]:
    return [reader, reader.tokenizer, *reader.fields.values(), *vars(reader).values()]


def _source_files(reader: DatasetReader) -> Iterator[Path]:
    for package in ("data", "documents", "files", "language"):
        yield from sorted((Path(__file__).parent.parent / package).rglob("*.py"))
    for part in [*_parts(reader), *(ChatLayout.by_name(name)() for name in ChatLayout.list_available())]:
        for owner in type(part).__mro__:
            if owner.__module__.partition(".")[0] not in sys.stdlib_module_names:
                # A class from a notebook has no file, and so is never cached.
                yield Path(getattr(sys.modules.get(owner.__module__), "__file__", None) or "")


def _save(dataset: Dataset, folder: Path, warnings: list[str]) -> bool:
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as temporary:
            partial = Path(temporary, "dataset")
            partial.mkdir()
            for index, column in enumerate(dataset.columns.values()):
                for array in _ARRAYS:
                    np.save(partial / f"{index}.{array}.npy", getattr(column, array))
            contents = {"strings": dataset.strings, "columns": list(dataset.columns), "notes": dataset.notes}
            (partial / "index.json").write_text(json.dumps(contents | {"warnings": warnings}))
            with contextlib.suppress(OSError):  # Another run has just stored the same thing.
                partial.rename(folder)
    except OSError as error:
        logger.warning("Tokens are not cached: %s. Set GISTNLP_CACHE to a writable folder with free space.", error)
    return folder.is_dir()


def _load(reader: DatasetReader, name: str, folder: Path, warn: bool = True) -> Dataset | None:
    if not folder.is_dir():
        return None
    try:
        contents = json.loads((folder / "index.json").read_text())
        columns = {
            key: Column(*(np.asarray(np.load(folder / f"{index}.{array}.npy", mmap_mode="r")) for array in _ARRAYS))
            for index, key in enumerate(contents["columns"])
        }
    except (OSError, ValueError, EOFError):
        shutil.rmtree(folder, ignore_errors=True)
        return None
    for message in contents["warnings"] if warn else ():
        logger.warning("%s", message)
    return Dataset(reader, name, contents["strings"], columns, contents["notes"])
