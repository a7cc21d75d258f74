"""`gistnlp train`."""

import argparse
import os
import shlex
import sys
from pathlib import Path
from typing import Any

from gistnlp.commands.options import Commands, add_command, add_data, add_overrides, positive
from gistnlp.commands.output import print_table
from gistnlp.display import format_spread, printable


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "train", "train a model", _run)
    parser.add_argument("config", metavar="CONFIG", help="a Jsonnet file, or a bundled config such as dial2desc")
    parser.add_argument("-s", "--serialization-dir", metavar="DIR", help="the run folder (default: a new one in runs/)")
    add_data(parser)
    add_overrides(parser, '{"trainer.num_epochs": 3}')
    existing = parser.add_mutually_exclusive_group()
    existing.add_argument("-r", "--recover", action="store_true", help="go on with the run in the folder")
    existing.add_argument("-f", "--force", action="store_true", help="replace the run in the folder")
    parser.add_argument("--seeds", type=positive, metavar="N", help="train N times, with different seeds")
    parser.add_argument("--dry-run", action="store_true", help="check the config, data and model, and train nothing")


def _run(arguments: argparse.Namespace) -> int | None:
    from gistnlp.training import TrainingInterrupted, train, train_seeds
    from gistnlp.training.run_folder import seed_folders
    from gistnlp.training.seeds import summarize

    leads = os.environ.get("RANK", "0") == "0" or os.environ.get("WORLD_SIZE", "1") == "1"
    config, folder, seeds = arguments.config, arguments.serialization_dir, arguments.seeds
    options = {name: getattr(arguments, name) for name in ("overrides", "data", "recover", "force")}
    if arguments.recover and folder and not seeds:
        seeds = len(seed_folders(Path(folder).expanduser()))
    try:
        if seeds and not arguments.dry_run:
            summary = train_seeds(config, seeds, folder, **options)
        else:
            first = Path(folder, "seed_0") if seeds and folder else folder
            summary = summarize([train(config, first, dry_run=arguments.dry_run, **options)])
    except TrainingInterrupted as stop:
        if leads:
            print(printable(_how_to_resume(arguments, stop.folder, seeds)), file=sys.stderr)
        return 128 + stop.signal_number
    if leads and arguments.dry_run:
        print("The config, the data and the model fit together. Nothing was trained.")
    elif leads:
        _print_scores(summary)
        if seeds and seeds > 1:
            print(f"Each score is the mean ± standard deviation of {seeds} seeds.")
    return None


def _how_to_resume(arguments: argparse.Namespace, run: Path, seeds: int | None) -> str:
    folder, first = (run.parent, run.with_name("seed_0")) if seeds else (run, run)
    command = ["gistnlp", "train", str(first / "config.json"), "-s", str(folder), "--recover"]
    command += ["--seeds", str(seeds)] if seeds else []
    command += [word for name in arguments.include_package for word in ("--include-package", name)]
    command += ["--no-plugins"] * arguments.no_plugins
    if "TORCHELASTIC_RUN_ID" in os.environ:
        command[:0] = ["torchrun", "--nproc-per-node", os.environ["LOCAL_WORLD_SIZE"], "-m"]
    nodes = " (with torchrun's options for the machines)" * (os.environ.get("GROUP_WORLD_SIZE", "1") != "1")
    return f"Stopped and saved. To go on{nodes}: {shlex.join(command)}"


def _print_scores(summary: dict[str, dict[str, Any]]) -> None:
    def column(prefix: str, suffix: str = "") -> dict[str, str]:
        return {
            key.removeprefix(prefix): format_spread(key, one["mean"], one["std"])
            for key, one in summary.items()
            if key.startswith(prefix) and key.endswith(suffix)
        }

    columns = {"validation": column("best_validation_"), "test": column("test_")}
    columns = {title: cells for title, cells in columns.items() if cells} or {"training": column("training_", "loss")}
    names = dict.fromkeys(name for cells in columns.values() for name in cells)
    print_table([["metric", *columns], *([name, *(one.get(name, "") for one in columns.values())] for name in names)])
