"""`gistnlp ratings`."""

import argparse
import csv
import json
from pathlib import Path

from gistnlp.commands.options import Commands, add_command, positive
from gistnlp.commands.output import output_file, print_table
from gistnlp.display import printable
from gistnlp.errors import ConfigurationError, DataError


def add_to(commands: Commands) -> None:
    summary = "have people rate style transfers"
    parent = commands.add_parser("ratings", help=summary, description=f"{summary.capitalize()}.")
    steps = parent.add_subparsers(title="steps", metavar="STEP", required=True)

    parser = add_command(steps, "sheet", "write a blinded, shuffled sheet to fill in", _sheet)
    parser.add_argument("input", metavar="INPUT", help="the records that were transferred")
    parser.add_argument("predictions", nargs="+", metavar="PREDICTIONS", help="each system's output of `predict`")
    parser.add_argument("--output-file", required=True, metavar="F", help="the sheet, as CSV")
    parser.add_argument("--key", required=True, metavar="F", help="says whose each row is: keep it from the raters")
    parser.add_argument("--count", type=positive, default=100, metavar="N", help="records to draw (default: 100)")
    parser.add_argument("--seed", type=int, default=13, metavar="N", help="decides the draw (default: 13)")
    parser.add_argument(
        "--name", action="append", default=[], metavar="LABEL=NAME", help="show a label in words, as in 0=negative"
    )
    parser.add_argument("-f", "--force", action="store_true", help="replace a sheet or a key that exists")

    parser = add_command(steps, "score", "give each system's mean ratings", _score)
    parser.add_argument("sheets", nargs="+", metavar="SHEET", help="filled sheets, one for each rater")
    parser.add_argument("--key", required=True, metavar="F", help="the key that was written with the sheet")
    parser.add_argument("--output-file", metavar="F", help="write the means here, as JSON")


def _sheet(arguments: argparse.Namespace) -> None:
    from gistnlp.data.readers.styles import read_styles
    from gistnlp.files import input_path, read_json_lines
    from gistnlp.metrics.ratings import COLUMNS, make_sheet

    for name in (arguments.output_file, arguments.key):
        if Path(name).expanduser().is_file() and not arguments.force:
            raise ConfigurationError(f"{name} exists, and ratings may depend on it. Pass --force to replace it.")
    if not all("=" in pair for pair in arguments.name):
        raise ConfigurationError("--name takes a label and what raters should read, as in --name 0=negative.")
    names = dict(pair.split("=", 1) for pair in arguments.name)
    if not (sources := list(read_styles(input_path(arguments.input)))):
        raise DataError(f"{arguments.input} has no records.")
    systems = {name: list(read_json_lines(input_path(name))) for name in arguments.predictions}
    sheet = make_sheet(sources, systems, arguments.count, arguments.seed, names)
    inputs = (arguments.input, *arguments.predictions)
    with output_file(arguments.output_file, arguments.key, *inputs) as file, output_file(arguments.key, *inputs) as key:
        assert file is not None
        assert key is not None
        file.write("\ufeff")  # Excel reads a file without it in the local code page.
        csv.writer(file).writerows(map(printable, row) for row in [COLUMNS, *sheet.rows])
        key.writelines(f"{json.dumps(entry)}\n" for entry in sheet.key)
    print(printable(f"{arguments.output_file}: {len(sheet.rows):,} rows. Keep {arguments.key} from the raters."))


def _score(arguments: argparse.Namespace) -> None:
    from gistnlp.files import input_path, read_json_lines, read_table
    from gistnlp.metrics.ratings import QUESTIONS, score_sheets

    sheets = (read_table(input_path(name)) for name in arguments.sheets)
    with output_file(arguments.output_file, arguments.key, *arguments.sheets) as file:
        scores = score_sheets(sheets, read_json_lines(input_path(arguments.key)))
        if file:
            print(json.dumps(scores, indent=2), file=file)
    rows = [["system", *QUESTIONS, "rated"]]
    for system, means in scores.items():
        cells = [
            format(means[name], ".1%" if name == "style" else ".2f") if name in means else "" for name in QUESTIONS
        ]
        rows.append([system, *cells, str(means["rated"])])
    print_table(rows)
