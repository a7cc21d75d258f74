"""What each special code path gains, and what `trainer.compile` does, in CPU seconds on one thread.

    python benchmarks/special_paths.py VISDIAL [--parts NAME...]

VISDIAL is the folder of that data set. The two sides take turns on the same batches, and the median round counts.
"""

import argparse
import contextlib
import functools
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import torch

from gistnlp.archive import load_archive
from gistnlp.commands import keep_freed_memory
from gistnlp.config import load_config, parse
from gistnlp.data.cache import read_dataset
from gistnlp.modules import Dropout
from gistnlp.modules.onednn import prefers_onednn
from gistnlp.training.compiling import Compiled
from gistnlp.training.experiment import Experiment

ROUNDS = 4
TRANSFORMER = "baselines/onmt_transformer"
SETTINGS = {
    TRANSFORMER: {f"model.{side}.inner_dropout": 0.2 for side in ("encoder", "decoder")},  # As in speed.py.
    "titles": {"dataset_reader.target_key": "descriptions"},
}


class Side(NamedTuple):
    """How one side differs from a config."""

    overrides: Callable[[dict[str, Any]], dict[str, Any]] = lambda _: {}
    context: Callable[[Any], contextlib.AbstractContextManager[Any]] = contextlib.nullcontext


def patched(target: str, value: object) -> Side:
    return Side(context=lambda _: patch(target, value))


def torch_dropout(layer: Dropout, inputs: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.dropout(inputs, layer.rate, layer.training)


def torch_lstms(config: dict[str, Any]) -> dict[str, Any]:
    lstm = {"type": "lstm", "hidden_size": config["model"]["encoder"]["hidden_size"], "bidirectional": True}
    return {"model.encoder.utterance_encoder": lstm, "model.encoder.dense_encoder": lstm}


compiled = functools.cache(Compiled)
COMPILED = Side(context=lambda model: compiled(model).applied())
PARTS: dict[str, tuple[list[str], Side, Side]] = {
    "onednn": ([TRANSFORMER, f"{TRANSFORMER} search"], Side(), patched("gistnlp.modules.onednn.prefers_onednn", bool)),
    "ragged": (["dial2desc", "dial2desc search", "titles"], Side(), Side(torch_lstms)),
    "dropout": (
        ["dial2desc", TRANSFORMER, "titles"],
        Side(),
        patched("gistnlp.modules.Dropout.forward", torch_dropout),
    ),
    "narrowing": (["bundled:describer search"], Side(), patched("gistnlp.generation.beam_search._NARROWING_SHARE", 0)),
    "compile": (["dial2desc"], COMPILED, Side()),
}
"""For each path: its jobs, the side with it, and the side without it."""


def timer(job: str, side: Side, data: Path) -> Callable[[int], float]:
    """A function that times one step on a batch, by that batch's number."""
    name, _, searches = job.partition(" ")
    trained = load_archive(name).model if ":" in name else None
    settings = {"dataset_reader.max_instances": 2000} | SETTINGS.get(name, {})
    config = load_config("dial2desc" if trained else name, settings, data)
    config = load_config(config, side.overrides(config))
    experiment = parse(Experiment, config).construct()
    reader = experiment.dataset_reader.construct()
    dataset = read_dataset(reader, experiment.train_data_path, "train", config["dataset_reader"])
    model = (trained or experiment.build_model(dataset)).train(not searches)
    gather, batches = dataset.batcher(model.vocab), experiment.data_loader.batches(dataset.lengths(), [0])

    def seconds(number: int) -> float:
        batch, started = gather(batches[number]), time.process_time()
        with side.context(model), torch.set_grad_enabled(not searches):
            model.decode(model(batch["source"]), batch) if searches else model(**batch)["loss"].backward()
        return time.process_time() - started

    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=lambda text: Path(text).absolute())
    usual = [part for part in PARTS if part != "onednn" or prefers_onednn()]
    parser.add_argument("--parts", nargs="+", choices=list(PARTS), default=usual)
    options = parser.parse_args()
    keep_freed_memory()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    print(f"| Path | Job | Times as fast | Range | First batch, seconds |\n|{' --- |' * 5}")
    for part in options.parts:
        jobs, *sides = PARTS[part]
        for job in jobs:
            with_it, without = (timer(job, side, options.data) for side in sides)
            rounds = [(with_it(number), without(number)) for number in range(1 + ROUNDS)]
            gains = [slow / quick for quick, slow in rounds[1:]]
            figures = f"{statistics.median(gains):.2f} | {min(gains):.2f} to {max(gains):.2f} | {rounds[0][0]:.1f}"
            print(f"| {part} | {job} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
