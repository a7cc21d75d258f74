"""`gistnlp evaluate`."""

import argparse
import json
from typing import TYPE_CHECKING

from gistnlp.commands.options import Commands, add_archive_options, add_command, positive
from gistnlp.commands.output import output_file, print_table
from gistnlp.display import format_metric
from gistnlp.errors import ConfigurationError

if TYPE_CHECKING:
    from gistnlp.model import Model

_JUDGES = ("classifier", "language_model", "vectors")


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "evaluate", "score a trained model", _run)
    add_archive_options(parser)
    parser.add_argument("--output-file", metavar="F", help="write the metrics here, as JSON")
    parser.add_argument("--predictions-output-file", metavar="F", help="write the predictions here, as JSON Lines")
    parser.add_argument("--batch-size", type=positive, metavar="N", help="records in a batch")
    judges = parser.add_argument_group("for style transfer")
    judges.add_argument("--classifier", metavar="ARCHIVE", help="a style classifier, for accuracy")
    judges.add_argument("--language-model", metavar="ARCHIVE", help="a language model, for perplexity")
    judges.add_argument("--vectors", metavar="F", help="word vectors in GloVe's format, for cosine")


def _run(arguments: argparse.Namespace) -> None:
    from gistnlp.archive import load_archive
    from gistnlp.training.evaluation import evaluator_for

    judges = {key: name for key in _JUDGES if (name := getattr(arguments, key))}
    runs = [arguments.archive, *judges.values()]
    with (
        output_file(
            arguments.output_file, arguments.input, arguments.predictions_output_file, runs=runs
        ) as metrics_file,
        output_file(arguments.predictions_output_file, arguments.input, runs=runs) as predictions_file,
    ):
        archive = load_archive(arguments.archive, arguments.overrides, arguments.cuda_device)
        if judges:
            _appoint(archive.model, judges)
        result = evaluator_for(archive, arguments.input, arguments.batch_size).run()
        if metrics_file:
            print(json.dumps(result.metrics | {"records": result.count}, indent=2), file=metrics_file)
        if predictions_file:
            predictions_file.writelines(f"{json.dumps(prediction)}\n" for prediction in result.predictions)
    rows = [[name, format_metric(name, value)] for name, value in result.metrics.items()]
    print_table([["metric", "value"], *rows, ["records", f"{result.count:,}"]])


def _appoint(model: "Model", judges: dict[str, str]) -> None:
    from gistnlp.models.style.transfer import StyleTransfer
    from gistnlp.paths import resolve

    if not isinstance(model, StyleTransfer):
        option = next(iter(judges)).replace("_", "-")
        raise ConfigurationError(f"--{option} is for style transfer models, and this is a {type(model).__name__}.")
    model.evaluators.files |= {key: str(resolve(name)) for key, name in judges.items()}
