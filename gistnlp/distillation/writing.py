"""Writing soft targets for a whole file, in a way that can be stopped and resumed."""

import itertools
import json
import logging
import math
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import BinaryIO

import filelock

from gistnlp.errors import ConfigurationError
from gistnlp.files import Record, Row, open_bytes, take_shard
from gistnlp.paths import cache_folder, fingerprint, replace_file, writing
from gistnlp.progress import Progress

logger = logging.getLogger(__name__)

_BATCH_SIZE = 16


def write_targets(
    path: Path,
    rows: Iterable[Row],
    output: Path,
    job: str,
    shard: tuple[int, int],
    targets: Callable[[list[Row]], Iterable[Record]],
) -> int:
    """Write what `targets` gives for each batch of the `rows` of the file `path`, and return how many there are.

    `job` is a digest of all that decides the result, so that only the same job is ever resumed.
    """
    partial = output.with_name(f".{output.name}.{job}.partial")
    output.parent.mkdir(parents=True, exist_ok=True)
    with _lock(partial), writing(output), partial.open("a+b") as file:
        done = _keep_whole_batches(file)
        if done:
            logger.info("Resuming after %s records.", f"{done:,}")
        with open_bytes(path) as lines:
            total = math.ceil(sum(1 for line in lines if line.strip()) / shard[1] / _BATCH_SIZE)
        pending = itertools.islice(take_shard(rows, shard), done, None)
        with Progress("Distilling", total, "records", done // _BATCH_SIZE) as progress:
            while batch := list(itertools.islice(pending, _BATCH_SIZE)):
                file.writelines(json.dumps(record, separators=(",", ":")).encode() + b"\n" for record in targets(batch))
                file.flush()
                done += len(batch)
                progress.advance(len(batch))
        os.fsync(file.fileno())
        file.close()
        replace_file(output, partial)
    return done


def _lock(partial: Path) -> filelock.AcquireReturnProxy:
    locks = cache_folder() / "locks"
    try:
        return filelock.FileLock(locks / fingerprint(partial.resolve(), []), timeout=0).acquire()
    except filelock.Timeout:
        raise ConfigurationError(f"Another `distill` is already writing {partial}. Wait for it.") from None


def _keep_whole_batches(file: BinaryIO) -> int:
    """Cut what an earlier attempt wrote back to its last whole batch, and return the number of records left."""
    file.seek(0)
    records = size = position = 0
    for number, line in enumerate(file, start=1):
        position += len(line)
        if number % _BATCH_SIZE == 0 and line.endswith(b"\n"):
            records, size = number, position
    file.truncate(size)
    return records
