"""`gistnlp ask`."""

import argparse
import json
import re
from pathlib import Path
from typing import Any

from gistnlp.commands.options import Commands, add_command, add_device, add_overrides, positive
from gistnlp.display import printable
from gistnlp.errors import ConfigurationError

_HUB_NAME = re.compile(r"\w[\w.-]*(/[\w.-]+)?(?<!\.gz)")


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "ask", "answer questions from a folder of documents", _run)
    models = "an extractive QA model of the hub, such as distilbert/distilbert-base-cased-distilled-squad"
    parser.add_argument("archive", metavar="MODEL", help=f"{models}; or a trained openqa model")
    parser.add_argument("folder", metavar="FOLDER", help="holds documents of any format; or one file")
    parser.add_argument("questions", metavar="QUESTION", nargs="+", help="in quotes")
    parser.add_argument("--paragraphs", type=positive, default=20, metavar="N", help="to retrieve (default: 20)")
    parser.add_argument("--min-score", type=float, metavar="P", help="from 0 to 1: below it, say there is no answer")
    parser.add_argument("--format", choices=["text", "json"], default="text", help="json adds offsets and the passage")
    add_overrides(parser, '{"model.top_paragraphs": 3}')
    add_device(parser)


def _run(arguments: argparse.Namespace) -> None:
    from gistnlp.inference import ExtractiveReader, Predictor, ask

    model: ExtractiveReader | Predictor
    if not _is_of_the_hub(arguments.archive):
        model = Predictor.from_path(arguments.archive, None, arguments.cuda_device, arguments.overrides)
    elif arguments.overrides:
        raise ConfigurationError("--overrides changes a trained openqa model. Leave it out for a model of the hub.")
    else:
        model = ExtractiveReader(arguments.archive, arguments.cuda_device)
    for result in ask(
        model, arguments.folder, arguments.questions, arguments.paragraphs, min_score=arguments.min_score
    ):
        print(json.dumps(result) if arguments.format == "json" else printable(_sentence(result)))


def _is_of_the_hub(name: str) -> bool:
    """Whether `name` is a folder that transformers saved, or a hub name that is no mistyped path."""
    path = Path(name).expanduser()
    if (path / "config.json").is_file():
        return b'"architectures"' in (path / "config.json").read_bytes() and not (path / "model.tar.gz").exists()
    return bool(_HUB_NAME.fullmatch(name)) and not Path(path.parts[0]).exists()


def _sentence(result: dict[str, Any]) -> str:
    from gistnlp.documents import Place

    if not result["retrieved"]:
        return f"No passage shares a word with {result['question']!r}."
    if result["file"] is None:
        return f"No answer to {result['question']!r} was found."
    place = Place(**{name: result.get(name) for name in vars(Place())})
    return f"{' '.join(result['answer'].split())}  ({result['file']}, {place}; score {100 * result['score']:.0f})"
