"""`gistnlp push`."""

import argparse

from gistnlp.commands.options import Commands, add_command
from gistnlp.display import printable


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "push", "upload a trained model to the Hugging Face hub, with a model card", _run)
    parser.add_argument("archive", metavar="ARCHIVE", help="a run folder or a model.tar.gz")
    parser.add_argument("repository", metavar="OWNER/NAME", help="the repository, which is made if it is new")
    parser.add_argument("--public", action="store_true", help="let anyone download it (default: a private repository)")
    parser.add_argument("--license", metavar="ID", help="for the model card, such as mit")


def _run(arguments: argparse.Namespace) -> None:
    from gistnlp.inference import push

    print(printable(push(arguments.archive, arguments.repository, public=arguments.public, license=arguments.license)))
