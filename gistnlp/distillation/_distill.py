"""Writing soft targets for a whole file, in a way that can be stopped and resumed."""

import itertools
import json
import logging
import math
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO, get_args

import filelock
import numpy as np

from gistnlp.archive import find_archive
from gistnlp.config import parse
from gistnlp.data import Record, Tokenizer, read_json_lines
from gistnlp.data.readers import SOFT_TARGETS_VERSION
from gistnlp.distillation._source import Document, Mean, SalienceSource, average, normalize
from gistnlp.errors import ConfigurationError
from gistnlp.files import Row, open_bytes, take_shard
from gistnlp.paths import StrPath, cache_folder, fingerprint, resolve, writing
from gistnlp.plugins import import_plugins
from gistnlp.progress import Progress

logger = logging.getLogger(__name__)

Teacher = StrPath | Mapping[str, Any]

_BATCH_SIZE = 16


def distill(
    teachers: Sequence[Teacher],
    data: StrPath,
    output_file: StrPath,
    *,
    weights: Sequence[float] | None = None,
    temperature: float = 4.0,
    mean: Mean = "arithmetic",
    max_tokens: int = 400,
    tokenizer: str | Mapping[str, Any] | None = None,
    cuda_device: int | None = None,
    shard: tuple[int, int] = (1, 1),
) -> int:
    """Write `tokens` and `salience` for each record, and return how many there are. Run it again to resume.

    Args:
        teachers: Archives, names of registered sources, `hf:NAME`, or sources' settings.
        data: JSON Lines of `text` and `summary`.
        output_file: Where the soft targets appear, once all are written.
        weights: How much each teacher counts. By default, all count the same.
        temperature: Softens attention.
        mean: How decoding steps, and then teachers, are averaged.
        max_tokens: How many of each text's first tokens get a weight.
        tokenizer: The student's tokenizer. By default, that of the `salience` reader.
        cuda_device: A GPU's number, or -1 for the CPU. By default, a GPU if there is one.
        shard: (I, N) writes every Nth record, starting with the Ith. Joined, the N files hold what one would.
    """
    import_plugins()
    weights = [1.0] * len(teachers) if weights is None else list(weights)
    if not teachers or len(weights) != len(teachers):
        raise ConfigurationError(f"Give one weight for each teacher: there are {len(weights)} for {len(teachers)}.")
    if not all(0 < number < math.inf for number in [*weights, temperature, max_tokens]) or mean not in get_args(Mean):
        raise ConfigurationError("Weights, temperature and max_tokens must be above 0; mean, arithmetic or geometric.")
    path, output, configs = resolve(data), Path(output_file).expanduser(), list(map(_source_config, teachers))
    plans = [parse(SalienceSource, config, f"teacher {number}") for number, config in enumerate(configs, start=1)]
    inputs = [path, *(find_archive(config["path"]) for config in configs if config["type"] == "archive")]
    if not path.is_file() or (output.exists() and (not output.is_file() or any(map(output.samefile, inputs)))):
        raise ConfigurationError("The input and the output must be ordinary files, and the output no other file given.")
    tokenizer = tokenizer or {"type": "words", "split_compounds": True}
    splitter = parse(Tokenizer, tokenizer, "tokenizer").construct()

    def documents(rows: Iterable[Row]) -> Iterator[tuple[Record, Document]]:
        for row in rows:
            row.require("summary", str | list, "text")
            yield row.identity(), Document(row.text("text"), "\n".join(row.texts("summary")), splitter, max_tokens)

    sources = [plan.construct(cuda_device=cuda_device) for plan in plans]
    for source in sources:
        source.prepare(document for _, document in documents(read_json_lines(path)))
    # Named by all that decides the result, so that only the same job is ever resumed.
    job = fingerprint([configs, weights, temperature, mean, max_tokens, tokenizer, shard], inputs)
    partial = output.with_name(f".{output.name}.{job}.partial")
    output.parent.mkdir(parents=True, exist_ok=True)
    notes: Counter[str] = Counter()
    with _lock(partial), writing(output), partial.open("a+b") as file:
        done = _keep_whole_batches(file)
        if done:
            logger.info("Resuming after %s records.", f"{done:,}")
        with open_bytes(path) as lines:
            total = math.ceil(sum(1 for line in lines if line.strip()) / shard[1] / _BATCH_SIZE)
        pending = documents(itertools.islice(take_shard(read_json_lines(path), shard), done, None))
        with Progress("Distilling", total, "records", done // _BATCH_SIZE) as progress:
            while batch := list(itertools.islice(pending, _BATCH_SIZE)):
                targets = _targets([document for _, document in batch], sources, weights, temperature, mean)
                for (identity, document), salience in zip(batch, targets, strict=True):
                    record = identity | {"format_version": SOFT_TARGETS_VERSION, "tokens": document.tokens}
                    rounded = [float(f"{value:.5g}") if value else 0 for value in salience.tolist()]
                    file.write(json.dumps(record | {"salience": rounded}, separators=(",", ":")).encode() + b"\n")
                    notes.update(
                        {f"cut to {max_tokens} tokens": document.is_cut, "with no salient token": not any(rounded)}
                    )
                file.flush()
                done += len(batch)
                progress.advance(len(batch))
        os.fsync(file.fileno())
        file.close()
        partial.replace(output)
    logger.info("%s: %s records%s.", output, f"{done:,}", "".join(f"; {note} ({n:,})" for note, n in (+notes).items()))
    return done


def _source_config(teacher: Teacher) -> dict[str, Any]:
    if isinstance(teacher, Mapping):
        return {"type": None} | dict(teacher)
    name = os.fspath(teacher)
    if name.startswith("hf:"):
        return {"type": "huggingface", "model_name": name.removeprefix("hf:")}
    return {"type": name} if name in SalienceSource.list_available() else {"type": "archive", "path": name}


def _targets(
    documents: list[Document], sources: list[SalienceSource], weights: list[float], temperature: float, mean: Mean
) -> Iterator[np.ndarray]:
    """Each document's mixture of the sources that find something in it."""
    usable = [document for document in documents if document.tokens and document.summary.strip()]
    found = zip(*(source.salience(usable, temperature, mean) if usable else [] for source in sources), strict=True)
    opinions = dict(zip(usable, found, strict=True))
    for document in documents:
        voiced = [
            (normalize(one), weight)
            for one, weight in zip(opinions.get(document, ()), weights, strict=False)
            if one.any()
        ]
        if voiced:
            yield average(np.stack([one for one, _ in voiced]), mean, [weight for _, weight in voiced])
        else:
            yield np.zeros(len(document.tokens))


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
