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

from gistnlp.config import Registrable, parse
from gistnlp.data.columns import Column
from gistnlp.data.dataset import Dataset, Purpose
from gistnlp.data.held_out import HeldOut
from gistnlp.data.readers.reader import DatasetReader
from gistnlp.data.records import Data, local_path, name_of, read_records
from gistnlp.errors import DataError
from gistnlp.files import Record
from gistnlp.paths import cache_folder, fingerprint

logger = logging.getLogger(__name__)

_TEXT_PACKAGES = ("documents", "files", "language")
_ARRAYS = [field.name for field in dataclasses.fields(Column)]


def read_dataset(
    reader: DatasetReader, data: Data, purpose: Purpose, reader_config: Any, held_out: HeldOut | None = None
) -> Dataset:
    """Read records, or take them from the cache if their file, the reader's settings and its code are unchanged.

    With `held_out`, the purpose `evaluate` reads the held-out records, and `train` reads the rest.
    """
    name = name_of(data) + (" (held out)" if held_out and purpose == "evaluate" else "")

    def read() -> Iterator[Record]:
        return itertools.islice(read_records(reader, data), reader.max_instances)

    def tokenise() -> Dataset:
        records = read()
        if held_out:
            chosen = held_out.choose(reader, read())
            records = (record for number, record in enumerate(records) if (number in chosen) == (purpose != "train"))
        return Dataset.from_records(reader, records, purpose, name)

    path, origin = local_path(data), ""
    if path and path.is_file() and _is_built_in(reader, reader_config):
        dataset, was_cached = _cached(reader, name, _key(reader, path, [purpose, reader_config, held_out]), tokenise)
        origin = ", from the token cache" * was_cached
    else:
        dataset = tokenise()
    notes = "".join(f"; {note} ({count:,})" for note, count in dataset.notes.items())
    if not len(dataset):
        raise DataError(f"{name} has no usable records{notes}.")
    limit = f" (max_instances is {reader.max_instances:,})" if reader.max_instances else ""
    logger.info("%s: %s records%s%s%s.", name, f"{len(dataset):,}", limit, origin, notes)
    return dataset


def _cached(reader: DatasetReader, name: str, key: str, tokenise: Callable[[], Dataset]) -> tuple[Dataset, bool]:
    """The cache's entry, and whether it was there. If not, one process makes it while the others wait."""
    folder = cache_folder() / key
    with contextlib.ExitStack() as stack:
        if not folder.is_dir():
            with contextlib.suppress(OSError):  # A cache that cannot be written is reported by `_save`.
                stack.enter_context(filelock.FileLock(folder.parent / "locks" / folder.name))
        if (dataset := _load(reader, name, folder)) is not None:
            return dataset, True
        with _collected_warnings() as warnings:
            dataset = tokenise()
        _save(dataset, folder, warnings)
    return _load(reader, name, folder, warn=False) or dataset, False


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


def _is_built_in(reader: DatasetReader, config: Any) -> bool:
    """Whether reading runs only gistnlp's code. A user's may depend on any module or file, so it is never cached."""
    modules = {type(part).__module__ for part in _parts(reader)}
    modules.update(parse(DatasetReader, config, check_files=False).defining_modules() if config else ())
    for kind in Registrable.__subclasses__():  # Those that a reader finds by itself, such as chat layouts.
        if kind.__module__.startswith(tuple(f"gistnlp.{package}" for package in _TEXT_PACKAGES)):
            modules |= {kind.by_name(name).__module__ for name in kind.list_available()}
    return all(module.partition(".")[0] in ("gistnlp", *sys.stdlib_module_names) for module in modules)


def _key(reader: DatasetReader, path: Path, settings: Any) -> str:
    """A hash of everything that affects the tokens."""
    root = Path(__file__).parent.parent
    sources = sorted(file for package in ("data", "gist", *_TEXT_PACKAGES) for file in (root / package).rglob("*.py"))
    versions = [distribution.version for distribution in importlib.metadata.distributions(name="spacy")]
    versions += [getattr(part, "_version", "") for part in _parts(reader)]
    return fingerprint([settings, reader.max_instances, versions, path.name], [*reader._files(path), *sources])


def _parts(reader: DatasetReader) -> list[object]:
    return [reader, *reader.fields.values(), *vars(reader).values()]


def _save(dataset: Dataset, folder: Path, warnings: list[str]) -> None:
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as temporary:
            partial = Path(temporary, "dataset")
            partial.mkdir()
            for index, column in enumerate(dataset.columns.values()):
                for array in _ARRAYS:
                    np.save(partial / f"{index}.{array}.npy", getattr(column, array))
            contents = {name: getattr(dataset, name) for name in ("strings", "notes", "model_settings")}
            contents |= {"columns": list(dataset.columns), "warnings": warnings}
            (partial / "index.json").write_text(json.dumps(contents))
            with contextlib.suppress(OSError):  # Another run has just stored the same thing.
                partial.rename(folder)
    except OSError as error:
        logger.warning("Tokens are not cached: %s. Set GISTNLP_CACHE to a writable folder with free space.", error)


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
    return Dataset(reader, name, contents["strings"], columns, contents["notes"], contents["model_settings"])
