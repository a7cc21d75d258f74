"""The options of `gistnlp highlight`, `compress` and `keywords`."""

import argparse
import dataclasses
from typing import get_args

from gistnlp.commands.options import Commands, add_command, add_device, positive
from gistnlp.options import CutOptions, Unit

_READING_OPTIONS = ("input_format", "language")


def add_to(commands: Commands) -> None:
    highlight = _add(commands, "highlight", "shade the words of a text by importance", "html")
    highlight.add_argument("--question", metavar="Q", help="shade what answers this")
    highlight.add_argument("--color", choices=["auto", "always", "never"], default="auto", help="shade even when piped")

    compress = _add(commands, "compress", "shorten a text to its most important part")
    _add_options(compress, *(name for name in CutOptions.__dataclass_fields__ if name not in _READING_OPTIONS))
    compress.add_argument("--together", action="store_true", help="shorten all the documents to one budget")
    compress.add_argument("--workers", type=positive, default=1, metavar="N", help="processes to use (default: 1)")

    keywords = _add(commands, "keywords", "list the key phrases of a text")
    keywords.add_argument("--top", type=positive, default=10, metavar="N", help="how many (default: 10)")


def _add_options(parser: argparse.ArgumentParser, *names: str) -> None:
    for option in (option for option in dataclasses.fields(CutOptions) if option.name in names):
        flag, plain, meaning = (
            f"--{option.name.replace('_', '-')}",
            option.metadata["plain"],
            option.metadata["meaning"],
        )
        meaning = meaning[0].lower() + meaning[1:-1]
        if plain is Unit:
            parser.add_argument(flag, choices=get_args(Unit), default=option.default, help=meaning)
        elif plain == list[str]:
            parser.add_argument(flag, action="append", default=[], metavar=option.metadata["metavar"], help=meaning)
        else:
            parser.add_argument(flag, type=plain, metavar=option.metadata["metavar"], help=meaning)


def _add(commands: Commands, name: str, summary: str, *formats: str) -> argparse.ArgumentParser:
    def run(arguments: argparse.Namespace) -> int:
        from gistnlp.commands.text.run import compress, highlight, keywords

        return {"compress": compress, "highlight": highlight, "keywords": keywords}[name](arguments)

    parser = add_command(commands, name, summary, run)
    files = (
        "prose, documents, logs, JSON, code, tables, mail, .jsonl with `text`, or a folder (default: standard input)"
    )
    parser.add_argument("files", nargs="*", metavar="PATH", help=files)
    parser.add_argument("--no-ignore", action="store_true", help="in folders, also read what .gitignore excludes")
    _add_options(parser, *_READING_OPTIONS)
    parser.add_argument("--jsonl", action="store_true", help="read JSON Lines, whatever the input is called")
    parser.add_argument("--format", choices=["text", "json", *formats], default="text", help="json: one line a result")
    parser.add_argument("--output-file", metavar="F", help="write here, not to standard output")
    parser.add_argument(
        "--model", metavar="MODEL", help="an exported file, an archive, a hub cross-encoder or a scorer"
    )
    add_device(parser)
    return parser
