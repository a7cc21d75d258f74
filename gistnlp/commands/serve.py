"""`gistnlp serve`."""

import argparse
import importlib.util
import os

from gistnlp.commands.options import Commands, add_command, add_device, add_overrides, loading, positive
from gistnlp.errors import ConfigurationError


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "serve", "answer requests over the web, with a page to try them on", _run)
    parser.add_argument("archive", nargs="?", metavar="ARCHIVE", help="a trained model to serve at /predict as well")
    parser.add_argument("--host", default="127.0.0.1", metavar="H", help="any but this machine needs GISTNLP_API_KEY")
    parser.add_argument("--port", type=int, default=8000, metavar="P", help="0 takes a free one (default: 8000)")
    parser.add_argument("--model", metavar="DETECTOR", help="a detector to use in place of the bundled one")
    parser.add_argument("--tokenizer", metavar="NAME", help="counts `tokens`: a name on the hub, or a tokenizer.json")
    parser.add_argument("--predictor", metavar="NAME", help="a registered predictor for the archive")
    add_overrides(parser, '{"model.beam_search.beam_size": 10}')
    add_device(parser)
    limits = parser.add_argument_group("limits")
    limits.add_argument("--max-bytes", type=positive, metavar="N", help="of a request (default: 5000000)")
    limits.add_argument("--max-requests", type=positive, metavar="N", help="at once, before 503 (default: 64)")
    limits.add_argument("--threads", type=positive, metavar="N", help="requests worked on at once (default: 2)")


def _run(arguments: argparse.Namespace) -> None:
    if not all(map(importlib.util.find_spec, ["fastapi", "python_multipart", "regex", "uvicorn"])):
        raise ConfigurationError(
            "The server needs the extra `serve`: pip install 'gistnlp[serve]', or 'gistnlp-lite[serve]'."
        )
    with loading():
        from gistnlp.gist import Gist
        from gistnlp.serving import API_KEY_VARIABLE, Limits, create_app, listen, serve

    api_key = os.environ.get(API_KEY_VARIABLE, "").strip() or None
    limits = {name: value for name in ("max_bytes", "max_requests", "threads") if (value := getattr(arguments, name))}
    with listen(arguments.host, arguments.port, api_key) as listener:
        gist, archive = Gist.load(arguments.model, arguments.cuda_device), None
        budget = {"tokens": 99, "tokenizer": arguments.tokenizer} if arguments.tokenizer else {"words": 99}
        gist.compress("A first call loads the detector, and reports a wrong tokenizer now.", **budget)
        if arguments.archive:
            from gistnlp.archive import load_archive

            archive = load_archive(arguments.archive, arguments.overrides, arguments.cuda_device)
        options = {"predictor": arguments.predictor, "tokenizer": arguments.tokenizer}
        serve(create_app(gist, archive, api_key=api_key, limits=Limits(**limits), **options), listener)
