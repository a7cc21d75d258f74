"""The base class for `gistnlp prepare`'s data sets, and writing their splits."""

import json
import logging
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from gistnlp.config import Registrable
from gistnlp.errors import ConfigurationError, DataError
from gistnlp.files import Record
from gistnlp.paths import atomic, resolve
from gistnlp.plugins import find_component

logger = logging.getLogger(__name__)


class Preparer(Registrable):
    """Makes the splits of one public data set."""

    def splits(self, source: Path | None, seed: int) -> Mapping[str, Iterable[Record]]:
        """The records of `train`, `dev` and `test`, from a local folder or, if that is None, a download."""
        raise NotImplementedError


def download(url: str, unpack: bool = False) -> Path:
    """Fetch a file, or find it in cached-path's cache."""
    logger.info("Fetching %s", url)
    try:
        return resolve(url, unpack)
    except DataError as error:
        raise DataError(f"{error}\nDownload it another way, and name its folder with --from.") from error


def prepare(name: str, out: Path, source: Path | None, seed: int, force: bool) -> dict[Path, int]:
    """Write a data set's splits to `out` atomically, and return the number of records in each file."""
    preparer = find_component(Preparer, name)()
    if source is not None and not source.is_dir():
        raise ConfigurationError(f"--from: {source} is not a folder.")
    existing = [path for split in ("train", "dev", "test") if (path := out / f"{split}.jsonl").exists()]
    if existing and not force:
        raise ConfigurationError(f"{existing[0]} exists. Pass --force to replace it, or choose another folder.")
    counts = {}
    with ExitStack() as stack:
        for split, records in preparer.splits(source, seed).items():
            path = out / f"{split}.jsonl"
            counts[path] = 0
            with stack.enter_context(atomic(path)).open("w", encoding="utf-8") as file:
                for record in records:
                    print(json.dumps(record), file=file)
                    counts[path] += 1
    return counts


@contextmanager
def official_json(path: Path, layout: str) -> Iterator[Any]:
    """A JSON file's contents. Failing to read them, here or in the `with` block, is reported as a wrong layout."""
    try:
        yield json.loads(path.read_bytes())
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise DataError(f"{path} is not in {layout}'s layout ({type(error).__name__}: {error}).") from error


def halves(items: Sequence[Any], seed: int) -> tuple[list[Any], list[Any]]:
    """Split items at random into dev and test, for a data set whose own test answers are not public."""
    shuffled = random.Random(seed).sample(items, len(items))
    return shuffled[::2], shuffled[1::2]
