"""`gistnlp sweep`."""

import argparse
import json
import os
import sys
from typing import Any

from gistnlp.commands.options import Commands, add_command, add_data, add_overrides, positive
from gistnlp.commands.output import print_table
from gistnlp.display import format_spread, printable


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "sweep", "train a grid of settings over seeds, and compare them in a table", _run)
    parser.add_argument("config", metavar="CONFIG", help="a Jsonnet file, or a bundled config such as dial2desc")
    grid = """values for each dotted key, as in '{"trainer.optimizer.lr": [0.001, 0.0003]}', or a file of them"""
    parser.add_argument("--grid", required=True, metavar="JSONNET", help=grid)
    parser.add_argument("--seeds", type=positive, default=1, metavar="N", help="runs of each setting (default: 1)")
    parser.add_argument("-s", "--serialization-dir", metavar="DIR", help="the folder (default: runs/NAME-sweep)")
    add_data(parser)
    add_overrides(parser, '{"trainer.num_epochs": 3}')
    parser.add_argument("-f", "--force", action="store_true", help="train again what has been trained already")


def _run(arguments: argparse.Namespace) -> int:
    from gistnlp.reports.runs import RunGroup, scored_alike
    from gistnlp.training import TrainingInterrupted, sweep
    from gistnlp.training.sweeps import sweep_folder

    folder = sweep_folder(arguments.config, arguments.serialization_dir)
    options = {name: getattr(arguments, name) for name in ("overrides", "data", "force")}
    try:
        results = sweep(arguments.config, arguments.grid, arguments.seeds, folder, **options)
    except TrainingInterrupted as stop:
        print(f"Stopped and saved. To go on, run this again{' without --force' * arguments.force}.", file=sys.stderr)
        return 128 + stop.signal_number
    if os.environ.get("RANK", "0") == "0":
        print_table(_rows(results))
        if arguments.seeds > 1:
            print(f"Each score is the mean ± standard deviation of {arguments.seeds} seeds.")
        groups = [RunGroup.read(str(folder / result["folder"]), 0) for result in results if "metrics" in result]
        for split in ("validation", "test"):
            if not all(scored_alike(groups[0], group, split) for group in groups):
                print(f"The settings have different {split} records, so their {split} scores cannot be compared.")
        print(printable(f"The runs are in {folder}."))
    return 2 if any("error" in result for result in results) else 0


def _rows(results: list[dict[str, Any]]) -> list[list[str]]:
    names = (name for result in results for name in result.get("metrics", {}))
    keys = [key for key in dict.fromkeys(names) if key.startswith(("best_validation_", "test_"))] or ["training_loss"]
    rows = [[*results[0]["settings"], *(key.removeprefix("best_").replace("_", " ", 1) for key in keys)]]
    for result in results:
        cells = {key: format_spread(key, one["mean"], one["std"]) for key, one in result.get("metrics", {}).items()}
        values = (one if isinstance(one, str) else json.dumps(one) for one in result["settings"].values())
        rows.append([*values, *(cells.get(key, "failed" * ("error" in result)) for key in keys)])
    return rows
