"""`gistnlp export`."""

import argparse
import logging
from pathlib import Path

from gistnlp.commands.options import Commands, add_command, add_overrides

logger = logging.getLogger(__name__)


def add_to(commands: Commands) -> None:
    parser = add_command(
        commands, "export", "write a detector or a cross-encoder as one file that runs without torch", _export
    )
    parser.add_argument(
        "archive", metavar="ARCHIVE", help="a detector's model.tar.gz, run folder or URL; or a cross-encoder of the hub"
    )
    parser.add_argument("output", metavar="OUT", help="the ONNX file to write, for --model")
    add_overrides(parser, '{"model.window": 200}')


def _export(arguments: argparse.Namespace) -> None:
    from gistnlp.inference import export

    export(arguments.archive, arguments.output, arguments.overrides)
    logger.info("Wrote %s (%.1f MB).", arguments.output, Path(arguments.output).stat().st_size / 1e6)
