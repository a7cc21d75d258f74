"""Options that several commands share."""

import argparse
import contextlib
import gc
import importlib
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

from gistnlp.errors import needing_full_package

Commands = Any  # argparse has no public name for what `add_subparsers` returns.

_FRAMEWORK_COMMANDS = (
    *("ask", "components", "distill", "evaluate", "explain", "export"),
    *("predict", "prepare", "push", "report", "sweep", "train"),
)
"""Only these may read `.gistnlp_plugins`. The others are run in folders whose contents nobody has checked."""

# The large library that a command is sure to need.
_LIBRARIES = dict.fromkeys(("ask", "distill", "evaluate", "explain", "export", "predict", "report"), "torch")
_LIBRARIES |= dict.fromkeys(("sweep", "train"), "torch._dynamo")  # torch's optimizers import it.


@contextlib.contextmanager
def loading() -> Iterator[None]:
    """Keep the garbage collector off the modules that load in this context. It would add a fifth to their time."""
    modules = len(sys.modules)
    gc.disable()
    try:
        yield
    finally:
        if len(sys.modules) > modules:
            gc.freeze()
        gc.enable()


def add_command(
    commands: Commands, name: str, summary: str, run: Callable[[argparse.Namespace], int | None]
) -> argparse.ArgumentParser:
    """Add a command that can use plugins and may show progress."""

    def prepared(arguments: argparse.Namespace) -> int | None:
        from gistnlp.plugins import guarding_children, import_plugins, without_listed_plugins
        from gistnlp.progress import Progress

        Progress.file_friendly = arguments.file_friendly_logging
        may_read_list = name in _FRAMEWORK_COMMANDS and not arguments.no_plugins
        with contextlib.nullcontext() if may_read_list else without_listed_plugins(), guarding_children():
            with loading():
                import_plugins(arguments.include_package)
            with needing_full_package("This command"):
                if name in _LIBRARIES:
                    with loading():
                        importlib.import_module(_LIBRARIES[name])
                return run(arguments)

    parser: argparse.ArgumentParser = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
    parser.set_defaults(run=prepared)
    common = parser.add_argument_group("common options")
    common.add_argument(
        "--include-package", action="append", default=[], metavar="MODULE", help="import your own components first"
    )
    common.add_argument("--no-plugins", action="store_true", help="ignore the working directory's .gistnlp_plugins")
    common.add_argument("--file-friendly-logging", action="store_true", help="log progress as lines, not as a bar")
    return parser


def add_overrides(parser: argparse.ArgumentParser, example: str) -> None:
    parser.add_argument("-o", "--overrides", metavar="JSON", help=f"change the config, as in '{example}'")


def add_archive_options(parser: argparse.ArgumentParser) -> None:
    archive = "a model.tar.gz, a run folder, a URL, hf://OWNER/NAME or bundled:NAME"
    parser.add_argument("archive", metavar="ARCHIVE", help=archive)
    parser.add_argument("input", metavar="INPUT", help="a file of records, or - for standard input")
    add_overrides(parser, '{"model.beam_search.beam_size": 10}')
    add_device(parser)


def add_data(parser: argparse.ArgumentParser) -> None:
    meaning = "a folder with train.*, dev.* or val.*, and optionally test.*; or hf://datasets/NAME"
    parser.add_argument("--data", metavar="DIR", help=meaning)


def add_color(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--color", choices=["auto", "always", "never"], default="auto", help="shade even when piped")


def wants_color(choice: str, output_file: str | None = None) -> bool:
    """What `--color` comes to."""
    suits = not output_file and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    return choice == "always" or (choice == "auto" and suits and os.environ.get("TERM") != "dumb")


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cuda-device", type=int, metavar="N", help="a GPU's number, or -1 for the CPU")


def add_shard(parser: argparse.ArgumentParser) -> None:
    def shard(text: str) -> tuple[int, int]:
        number, _, count = text.partition("/")
        if not (number.isdecimal() and count.isdecimal() and 1 <= int(number) <= int(count)):
            raise argparse.ArgumentTypeError(f"{text!r} is not I/N with I from 1 to N, as in 2/4")
        return int(number), int(count)

    parser.add_argument(
        "--shard", type=shard, default=(1, 1), metavar="I/N", help="only every Nth record, from the Ith"
    )


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)
