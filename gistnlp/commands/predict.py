"""`gistnlp predict`."""

import argparse
import contextlib
import json
import sys

from gistnlp.commands.options import Commands, add_archive_options, add_command, add_shard, positive
from gistnlp.commands.output import output_file
from gistnlp.paths import writing


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "predict", "write one prediction for each record", _run)
    add_archive_options(parser)
    parser.add_argument("--output-file", metavar="F", help="also write the predictions here")
    parser.add_argument("--batch-size", type=positive, default=32, metavar="N", help="records in a batch (default: 32)")
    parser.add_argument("--silent", action="store_true", help="print no predictions")
    parser.add_argument("--predictor", metavar="NAME", help="`attention` or `saliency` adds the words' weights")
    parser.add_argument(
        "--skip-errors", action="store_true", help='go on past a bad record, and write {"error": ...} in its place'
    )
    add_shard(parser)


def _run(arguments: argparse.Namespace) -> None:
    from gistnlp.inference import Predictor
    from gistnlp.progress import Progress

    with contextlib.ExitStack() as stack:
        file = stack.enter_context(output_file(arguments.output_file, arguments.input, runs=[arguments.archive]))
        predictor = Predictor.from_path(
            arguments.archive, arguments.predictor, arguments.cuda_device, arguments.overrides
        )
        # Predictions on a terminal show the progress themselves.
        shown = arguments.silent or not sys.stdout.isatty()
        progress = stack.enter_context(Progress("Predicting", None, "records")) if shown else None
        source, size, shard = arguments.input, arguments.batch_size, arguments.shard
        for prediction in predictor.predict_file(source, size, shard, skip_errors=arguments.skip_errors):
            line = json.dumps(prediction)
            if file:
                print(line, file=file)
            if not arguments.silent:
                with writing("standard output"):
                    print(line, flush=True)
            if progress:
                progress.advance(1)
