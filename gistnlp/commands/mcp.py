"""`gistnlp mcp`."""

import argparse
import importlib.util
import logging

from gistnlp.commands.options import Commands, add_command, add_device, loading
from gistnlp.errors import ConfigurationError


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "mcp", "let an agent read and search folders, over standard input and output", _run)
    parser.add_argument("folders", metavar="FOLDER", nargs="+", help="nothing outside these is read")
    parser.add_argument("--no-ignore", action="store_true", help="also search what .gitignore excludes")
    parser.add_argument("--model", metavar="DETECTOR", help="a detector to use in place of the bundled one")
    parser.add_argument("--tokenizer", metavar="NAME", help="counts `tokens`: a name on the hub, or a tokenizer.json")
    add_device(parser)


def _run(arguments: argparse.Namespace) -> None:
    if not importlib.util.find_spec("mcp"):
        raise ConfigurationError("This needs the extra `mcp`: pip install 'gistnlp[mcp]', or 'gistnlp-lite[mcp]'.")
    with loading():
        from gistnlp.gist import Gist
        from gistnlp.integrations.mcp import create_server

    logging.getLogger("gistnlp").propagate = False  # The SDK adds a handler, which would repeat each message.
    gist = Gist.load(arguments.model, arguments.cuda_device)
    create_server(arguments.folders, gist, tokenizer=arguments.tokenizer, no_ignore=arguments.no_ignore).run()
