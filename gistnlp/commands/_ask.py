"""`gistnlp ask`."""

import argparse
import json

from gistnlp.commands._options import Commands, add_command, add_device, add_overrides, positive
from gistnlp.display import printable


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "ask", "answer questions from a folder of text files", _run)
    parser.add_argument("archive", metavar="ARCHIVE", help="a trained openqa model: a model.tar.gz or a run folder")
    parser.add_argument("folder", metavar="FOLDER", help="holds .txt, .md or .rst files; or one file")
    parser.add_argument("questions", metavar="QUESTION", nargs="+", help="in quotes")
    parser.add_argument("--paragraphs", type=positive, default=20, metavar="N", help="to retrieve (default: 20)")
    parser.add_argument("--format", choices=["text", "json"], default="text", help="json adds offsets and the passage")
    add_overrides(parser, '{"model.top_paragraphs": 3}')
    add_device(parser)


def _run(arguments: argparse.Namespace) -> None:
    from gistnlp.inference import Predictor, ask

    predictor = Predictor.from_path(arguments.archive, None, arguments.cuda_device, arguments.overrides)
    for result in ask(predictor, arguments.folder, arguments.questions, arguments.paragraphs):
        if arguments.format == "json":
            print(json.dumps(result))
        elif result["file"] is None:
            print(printable(f"No passage shares a word with {result['question']!r}."))
        else:
            answer = " ".join(result["answer"].split())
            print(printable(f"{answer}  ({result['file']}, line {result['line']}; score {result['score']:.2f})"))
