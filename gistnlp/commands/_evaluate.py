"""`gistnlp evaluate`."""

import argparse
import json

from gistnlp.commands._options import Commands, add_archive_options, add_command, positive
from gistnlp.commands._output import output_file, print_metrics


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "evaluate", "score a trained model", _run)
    add_archive_options(parser)
    parser.add_argument("--output-file", metavar="F", help="write the metrics here, as JSON")
    parser.add_argument("--predictions-output-file", metavar="F", help="write the predictions here, as JSON Lines")
    parser.add_argument("--batch-size", type=positive, metavar="N", help="records in a batch")


def _run(arguments: argparse.Namespace) -> None:
    from gistnlp.training import evaluate

    inputs = (arguments.archive, arguments.input)
    with (
        output_file(arguments.output_file, *inputs, arguments.predictions_output_file) as metrics_file,
        output_file(arguments.predictions_output_file, *inputs) as predictions_file,
    ):
        result = evaluate(*inputs, arguments.overrides, arguments.cuda_device, arguments.batch_size)
        if metrics_file:
            print(json.dumps(result.metrics, indent=2), file=metrics_file)
        if predictions_file:
            predictions_file.writelines(f"{json.dumps(prediction)}\n" for prediction in result.predictions)
    print_metrics({"value": result.metrics})
