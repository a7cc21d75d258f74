"""`gistnlp ask`."""

import argparse
import json
from typing import Any

from gistnlp.commands.options import Commands, add_command, add_device, add_overrides, positive
from gistnlp.display import printable
from gistnlp.errors import ConfigurationError
from gistnlp.paths import is_hub_model


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "ask", "answer questions from a folder of documents", _run)
    models = "an extractive QA model of the hub, such as distilbert/distilbert-base-cased-distilled-squad"
    parser.add_argument("archive", metavar="MODEL", help=f"{models}; or a trained openqa model")
    parser.add_argument("folder", metavar="FOLDER", help="holds documents of any format; or one file")
    parser.add_argument("questions", metavar="QUESTION", nargs="+", help="in quotes")
    parser.add_argument("--paragraphs", type=positive, default=20, metavar="N", help="to retrieve (default: 20)")
    parser.add_argument("--min-score", type=float, metavar="P", help="from 0 to 1: below it, say there is no answer")
    parser.add_argument("--format", choices=["text", "json"], default="text", help="json adds offsets and the passage")
    parser.add_argument("--detector", metavar="MODEL", help="picks the sentences to read, as --model does in `search`")
    add_overrides(parser, '{"model.top_paragraphs": 3}')
    add_device(parser)


def _run(arguments: argparse.Namespace) -> None:
    from gistnlp.gist import Gist
    from gistnlp.inference import ExtractiveReader, Predictor, ask

    model: ExtractiveReader | Predictor
    if not is_hub_model(arguments.archive, needs_owner=False):
        if arguments.detector:
            raise ConfigurationError("--detector is for a model of the hub. An openqa model has its own selector.")
        model = Predictor.from_path(arguments.archive, None, arguments.cuda_device, arguments.overrides)
    elif arguments.overrides:
        raise ConfigurationError("--overrides changes a trained openqa model. Leave it out for a model of the hub.")
    else:
        model = ExtractiveReader(arguments.archive, arguments.cuda_device)
    gist = Gist.load(arguments.detector, arguments.cuda_device) if arguments.detector else None
    for result in ask(
        model, arguments.folder, arguments.questions, arguments.paragraphs, min_score=arguments.min_score, gist=gist
    ):
        print(json.dumps(result) if arguments.format == "json" else printable(_described(result)))


def _described(result: dict[str, Any]) -> str:
    from gistnlp.documents import Place

    if not result["retrieved"]:
        return f"No passage shares a word or a subject with {result['question']!r}."
    if result["file"] is None:
        return f"No answer to {result['question']!r} was found."
    place = Place(**{name: result.get(name) for name in vars(Place())})
    answer, sentence = (" ".join(result[name].split()) for name in ("answer", "sentence"))
    return f"{answer}  ({result['file']}, {place}; score {100 * result['score']:.0f})\n    {sentence}"
