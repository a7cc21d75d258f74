"""A grid of settings, each trained with several seeds."""

import itertools
import json
import logging
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gistnlp.config import Overrides, load_config, parse
from gistnlp.errors import ConfigurationError, UserError
from gistnlp.paths import StrPath, fingerprint, write_text
from gistnlp.training.experiment import Experiment
from gistnlp.training.ranks import join
from gistnlp.training.run import train
from gistnlp.training.run_folder import SEEDS_FILE, SWEEP_FILE, is_run_folder, seed_folders
from gistnlp.training.seeds import clear_runs, train_seeds
from gistnlp.training.settings import Config, TrainingData, run_settings

logger = logging.getLogger(__name__)

_MOST_SETTINGS = 1000


def sweep(
    config: Config,
    grid: Config,
    seeds: int = 1,
    folder: StrPath | None = None,
    *,
    overrides: Overrides = None,
    data: TrainingData = None,
    force: bool = False,
) -> list[dict[str, Any]]:
    """Train every combination of a grid's values. Called again, it trains only what has not finished.

    It returns an entry for each combination: its `settings`, its `folder`, and either the `metrics` that `train_seeds`
    gives or an `error`, such as a loss that diverged.

    Args:
        config: A Jsonnet file, the name of a bundled config, or the settings themselves.
        grid: For each dotted key, a list of values: as a dict, as Jsonnet text or in a Jsonnet file.
        seeds: How many runs each combination has.
        folder: The folder of all the runs. By default, `runs/NAME-sweep`.
        overrides: Changes to the config, by dotted key. The grid's values are applied after them.
        data: As for `train`.
        force: Train every combination again.
    """
    base, combinations = run_settings(config, overrides, data), _combinations(grid)
    configs = [load_config(base, settings) for settings in combinations]
    for settings, one in zip(combinations, configs, strict=True):  # So that no mistake waits for hours to appear.
        try:
            parse(Experiment, one).construct()
        except ConfigurationError as error:
            raise ConfigurationError(f"With {json.dumps(settings)}: {error}") from error
    path = sweep_folder(config, folder)
    if path.is_file() or is_run_folder(path) or (path / SEEDS_FILE).exists():
        raise ConfigurationError(f"{path} is a file, or a folder that `train` wrote. Choose another -s.")
    earlier = [run for one in combinations for run in seed_folders(path / _folder_name(one)) if is_run_folder(run)]
    if force and join().on_rank_zero(lambda: bool(earlier)):
        train(configs[0], path / _folder_name(combinations[0]) / "seed_0", dry_run=True, force=True)
        join().on_rank_zero(lambda: clear_runs(earlier))  # All at once, so that none is later taken for a new run.
    results: list[dict[str, Any]] = []
    for settings, one in zip(combinations, configs, strict=True):
        result: dict[str, Any] = {"settings": settings, "folder": _folder_name(settings)}
        logger.info("Setting %d of %d: %s", len(results) + 1, len(configs), json.dumps(settings))
        try:
            result["metrics"] = train_seeds(one, seeds, path / result["folder"], recover=True)
        except UserError as error:
            if join().size > 1:  # The other processes may not have failed.
                raise
            logger.warning("This setting has failed: %s", error)
            result["error"] = str(error)
        results.append(result)
        join().on_rank_zero(lambda: write_text(path / SWEEP_FILE, json.dumps(results, indent=2) + "\n"))
    return results


def sweep_folder(config: Config, folder: StrPath | None) -> Path:
    name = "run" if isinstance(config, Mapping) else Path(config).stem
    return Path("runs", f"{name}-sweep") if folder is None else Path(folder).expanduser()


def _combinations(grid: Config) -> list[dict[str, Any]]:
    if isinstance(grid, str) and "{" in grid:  # Read as overrides, its dotted keys would become nested objects.
        grid = load_config({}, f"{{grid: {grid}\n}}")["grid"]
    axes = load_config(grid)
    wrong = [key for key, values in axes.items() if not (isinstance(values, list | tuple) and values)]
    if wrong or not axes:
        raise ConfigurationError(
            f"The grid needs a list of values for {repr(wrong[0]) if wrong else 'at least one key'}. "
            """Write dotted keys, as in '{"trainer.optimizer.lr": [0.001, 0.0003]}'."""
        )
    values = [list({json.dumps(value, sort_keys=True): value for value in axis}.values()) for axis in axes.values()]
    if (count := math.prod(map(len, values))) > _MOST_SETTINGS:
        raise ConfigurationError(f"The grid has {count:,} combinations, and the limit is {_MOST_SETTINGS:,}.")
    return [dict(zip(axes, chosen, strict=True)) for chosen in itertools.product(*values)]


def _folder_name(settings: dict[str, Any]) -> str:
    """It depends on the settings alone, so that a grid may grow."""
    words = ",".join(f"{key.rpartition('.')[2]}={value}" for key, value in sorted(settings.items()))
    return f"{re.sub(r'[^A-Za-z0-9.,=_-]+', '', words)[:80]}-{fingerprint(settings, [])[:8]}"
