"""`gistnlp explain`."""

import argparse
import json
import sys
from typing import Any

from gistnlp.commands.options import Commands, add_archive_options, add_color, add_command, wants_color
from gistnlp.commands.output import output_file
from gistnlp.display import page, printable, shading


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "explain", "shade the words that each of a model's predictions depends on", _run)
    add_archive_options(parser)
    parser.add_argument("--format", choices=["text", "json", "html"], default="text", help="json: one line a record")
    parser.add_argument("--output-file", metavar="F", help="write here, not to standard output")
    add_color(parser)


def _run(arguments: argparse.Namespace) -> None:
    from gistnlp.inference import Predictor

    as_page, in_color = arguments.format == "html", wants_color(arguments.color, arguments.output_file)
    with output_file(arguments.output_file, arguments.archive, arguments.input) as file:
        out = file or sys.stdout
        predictor = Predictor.from_path(arguments.archive, "saliency", arguments.cuda_device, arguments.overrides)
        out.write(f"{shading.PAGE_START}\n" * as_page)
        for number, prediction in enumerate(predictor.predict_file(arguments.input), start=1):
            if arguments.format == "json":
                print(json.dumps(prediction), file=out)
                continue
            for part in prediction["saliency"]:
                title, text, tokens = _title(number, part["field"], prediction), part["text"], part["tokens"]
                if as_page:
                    print(shading.for_page(title, text, tokens), file=out)
                else:
                    print(f"==> {printable(title)} <==\n{shading.for_terminal(text, tokens * in_color)}\n", file=out)
        out.write(f"{page.END}\n" * as_page)


def _title(number: int, field: str, prediction: dict[str, Any]) -> str:
    """Which text it is, and what was predicted, where that is text or tags."""
    said = prediction | {"id": None, "tags": " ".join(prediction.get("tags", []))}
    texts = (f"{key}: {value}" for key, value in said.items() if value and isinstance(value, str))
    return "; ".join([f"Record {prediction.get('id', number)}, {field}", *texts])
