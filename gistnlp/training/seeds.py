"""Several runs of one config that differ in their seeds."""

import json
import logging
import math
import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from gistnlp.config import Overrides, parse
from gistnlp.errors import ConfigurationError
from gistnlp.paths import StrPath, write_text
from gistnlp.training.experiment import Experiment
from gistnlp.training.ranks import join
from gistnlp.training.run import new_run_folder, train
from gistnlp.training.run_folder import SEEDS_FILE, RunFolder, is_run_folder, seed_folder, seed_folders
from gistnlp.training.settings import Config, TrainingData, run_settings

logger = logging.getLogger(__name__)

_SEEDS = ("random_seed", "numpy_seed", "pytorch_seed")
_MOST_SEEDS = 1000


def train_seeds(
    config: Config,
    seeds: int,
    folder: StrPath | None = None,
    *,
    overrides: Overrides = None,
    data: TrainingData = None,
    recover: bool = False,
    force: bool = False,
) -> dict[str, dict[str, Any]]:
    """Train a config several times, and return each metric's `mean`, standard deviation `std` and `values`.

    Run K adds K to each of the config's seeds, and has the run folder `seed_K` inside `folder`.

    Args:
        config: A Jsonnet file, the name of a bundled config, or the settings themselves.
        seeds: How many runs there are.
        folder: The folder of all the runs. By default, a new one under `runs/`.
        overrides: Changes to the config, by dotted key.
        data: As for `train`.
        recover: Keep the runs that have finished, and resume the others. `seeds` may be larger than before.
        force: Replace the runs in `folder`.
    """
    if not 1 <= seeds <= _MOST_SEEDS:
        raise ConfigurationError(f"--seeds is {seeds}. Choose from 1 to {_MOST_SEEDS:,}.")
    if recover and folder is None:
        raise ConfigurationError("--recover needs -s to name the folder of the runs.")
    settings = run_settings(config, overrides, data)
    experiment, ranks = parse(Experiment, settings).construct(), join()
    path = ranks.on_rank_zero(lambda: new_run_folder(config) if folder is None else Path(folder).expanduser())
    configs = [
        settings | {name: (getattr(experiment, name) + offset) % 2**32 for name in _SEEDS} for offset in range(seeds)
    ]
    runs = [RunFolder(seed_folder(path, offset), one, recover, force) for offset, one in enumerate(configs) if recover]
    earlier = ranks.on_rank_zero(lambda: _earlier_runs(path, seeds, recover, force))
    if earlier and force:  # All are removed at once, so that --recover can never mix old runs with new ones.
        # Check the config first, so that a mistake in it does not destroy the old runs.
        train(settings, earlier[0], dry_run=True, force=True)
        ranks.on_rank_zero(lambda: clear_runs(earlier))
    ranks.on_rank_zero(lambda: _write(path, {"seeds": seeds}))
    results = []
    for offset, one in enumerate(configs):
        run = seed_folder(path, offset)
        finished = ranks.on_rank_zero(runs[offset].final_metrics) if runs else None
        logger.info("Run %d of %d%s: %s", offset + 1, seeds, " has finished" if finished else "", run)
        results.append(finished or train(one, run, recover=recover and is_run_folder(run), force=force))
    summary = summarize(results)
    ranks.on_rank_zero(lambda: _write(path, {"seeds": seeds, "metrics": summary}))
    return summary


def summarize(results: Sequence[Mapping[str, Any]]) -> dict[str, dict[str, Any]]:
    """Each numeric metric's `values` in the runs that have it, their `mean`, and their sample standard deviation `std`.

    With only one run, `std` is None.
    """
    found: dict[str, list[float]] = {}
    for metrics in results:
        for name, value in metrics.items():
            if isinstance(value, int | float):
                found.setdefault(name, []).append(value)
    return {
        name: {"mean": sum(values) / len(values), "std": _deviation(values), "values": values}
        for name, values in found.items()
    }


def _deviation(values: list[float]) -> float | None:
    return statistics.stdev(values) if len(values) > 1 and all(map(math.isfinite, values)) else None


def _earlier_runs(path: Path, seeds: int, recover: bool, force: bool) -> list[Path]:
    """The runs that `path` already holds, if the new runs may use it."""
    if path.is_file() or is_run_folder(path):
        raise ConfigurationError(f"{path} is a file or a single run, so it cannot hold several. Choose another -s.")
    listed = seed_folders(path)
    earlier = list(filter(is_run_folder, listed))
    if earlier and not (recover or force):
        raise ConfigurationError(
            f"{path} already holds runs. Pass --recover to resume them, --force to replace them, or choose another -s."
        )
    if recover and earlier and listed.index(earlier[-1]) >= seeds:
        raise ConfigurationError(f"{earlier[-1]} has started, so --seeds {seeds} would leave it out. Pass more seeds.")
    return earlier


def clear_runs(folders: list[Path]) -> None:
    for folder in folders:
        RunFolder(folder, {}, recover=False, force=True).clear()


def _write(path: Path, contents: dict[str, Any]) -> None:
    path.mkdir(parents=True, exist_ok=True)
    write_text(path / SEEDS_FILE, json.dumps(contents, indent=2) + "\n")
