"""`gistnlp prepare`."""

import argparse
from pathlib import Path

from gistnlp.commands.options import Commands, add_command


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "prepare", "turn a public data set's official files into records", _run)
    parser.add_argument("dataset", metavar="DATASET", help="visdial, cnndm, squad, triviaqa or reviews")
    parser.add_argument("out", metavar="OUT", type=Path, help="the folder to write, for `train --data`")
    parser.add_argument("--from", dest="source", type=Path, metavar="DIR", help="use a local copy, not a download")
    parser.add_argument("--seed", type=int, default=13, metavar="N", help="decides the split (default: 13)")
    parser.add_argument("-f", "--force", action="store_true", help="replace the splits that OUT already has")


def _run(arguments: argparse.Namespace) -> None:
    from gistnlp.data.preparers.preparer import prepare

    written = prepare(arguments.dataset, arguments.out, arguments.source, arguments.seed, arguments.force)
    for path, count in written.items():
        print(f"{path}: {count:,} records")
