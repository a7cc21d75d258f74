"""`gistnlp train`."""

import argparse
import os
import shlex
import sys

from gistnlp.commands._options import Commands, add_command, add_overrides
from gistnlp.commands._output import print_metrics
from gistnlp.display import printable


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "train", "train a model", _run)
    parser.add_argument("config", metavar="CONFIG", help="a Jsonnet file, or a bundled config such as dial2desc")
    parser.add_argument("-s", "--serialization-dir", metavar="DIR", help="the run folder (default: a new one in runs/)")
    parser.add_argument("--data", metavar="DIR", help="a folder with train.*, dev.* or val.*, and optionally test.*")
    add_overrides(parser, '{"trainer.num_epochs": 3}')
    existing = parser.add_mutually_exclusive_group()
    existing.add_argument("-r", "--recover", action="store_true", help="go on with the run in the folder")
    existing.add_argument("-f", "--force", action="store_true", help="replace the run in the folder")
    parser.add_argument("--dry-run", action="store_true", help="check the config, data and model, and train nothing")


def _run(arguments: argparse.Namespace) -> int | None:
    from gistnlp.training import TrainingInterrupted, train

    leads = os.environ.get("RANK", "0") == "0" or os.environ.get("WORLD_SIZE", "1") == "1"
    try:
        metrics = train(
            arguments.config,
            arguments.serialization_dir,
            overrides=arguments.overrides,
            data=arguments.data,
            recover=arguments.recover,
            force=arguments.force,
            dry_run=arguments.dry_run,
        )
    except TrainingInterrupted as stop:
        command = ["gistnlp", "train", str(stop.folder / "config.json"), "-s", str(stop.folder), "--recover"]
        command += [word for name in arguments.include_package for word in ("--include-package", name)]
        command += ["--no-plugins"] * arguments.no_plugins
        if "TORCHELASTIC_RUN_ID" in os.environ:
            command[:0] = ["torchrun", "--nproc-per-node", os.environ["LOCAL_WORLD_SIZE"], "-m"]
        nodes = " (with torchrun's options for the machines)" * (os.environ.get("GROUP_WORLD_SIZE", "1") != "1")
        if leads:
            print(f"Stopped and saved. To go on{nodes}: {printable(shlex.join(command))}", file=sys.stderr)
        return 128 + stop.signal_number
    if not leads:
        return None
    if arguments.dry_run:
        print("The config, the data and the model fit together. Nothing was trained.")
        return None
    columns = {
        title: {key.removeprefix(prefix): value for key, value in metrics.items() if key.startswith(prefix)}
        for title, prefix in (("validation", "best_validation_"), ("test", "test_"))
    }
    losses = {key.removeprefix("training_"): value for key, value in metrics.items() if key.endswith("loss")}
    print_metrics({title: column for title, column in columns.items() if column} or {"training": losses})
    return None
