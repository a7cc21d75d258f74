"""`gistnlp highlight`, `compress` and `keywords`."""

import argparse
import gc
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TextIO

from gistnlp.commands._options import Commands, add_command, add_device, positive
from gistnlp.commands._output import output_file
from gistnlp.display import page, printable, shading
from gistnlp.errors import ConfigurationError

if TYPE_CHECKING:
    from gistnlp.gist import Gist


class _Document(NamedTuple):
    name: str
    text: str
    identity: dict[str, Any]
    """The `id` to pass through, if there is one."""
    is_alone: bool


def add_to(commands: Commands) -> None:
    highlight = _add(commands, "highlight", "shade the words of a text by importance", _highlight, "html")
    highlight.add_argument("--color", choices=["auto", "always", "never"], default="auto", help="shade even when piped")
    compress = _add(commands, "compress", "shorten a text to its most important part", _compress)
    budget = compress.add_mutually_exclusive_group(required=True)
    budget.add_argument("--words", type=int, metavar="N", help="keep at most this many words")
    budget.add_argument("--ratio", type=float, metavar="R", help="keep at most this share of the words, from 0 to 1")
    units = "what is kept whole (default: sentences, and part of one to fill a small budget)"
    compress.add_argument("--unit", choices=["auto", "sentence", "word"], default="auto", help=units)
    compress.add_argument("--keep", action="append", default=[], metavar="REGEX", help="always keep what this matches")
    keywords = _add(commands, "keywords", "list the key phrases of a text", _keywords)
    keywords.add_argument("--top", type=positive, default=10, metavar="N", help="how many (default: 10)")


def _add(
    commands: Commands, name: str, summary: str, run: Callable[[argparse.Namespace], None], *formats: str
) -> argparse.ArgumentParser:
    parser = add_command(commands, name, summary, run)
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="text, or .jsonl with `text` (default: standard input)"
    )
    parser.add_argument("--jsonl", action="store_true", help="read JSON Lines, whatever the input is called")
    parser.add_argument(
        "--format", choices=["text", "json", *formats], default="text", help="json: one line a document"
    )
    parser.add_argument("--output-file", metavar="F", help="write here, not to standard output")
    parser.add_argument("--model", metavar="ARCHIVE", help="a detector to use in place of the bundled one")
    add_device(parser)
    return parser


@contextmanager
def _session(arguments: argparse.Namespace) -> Iterator[tuple["Gist", Iterator[_Document], TextIO]]:
    with _without_collecting():
        from gistnlp.files import input_path
        from gistnlp.gist import Gist

    if not arguments.files and sys.stdin.isatty():
        raise ConfigurationError("Name a file, or pipe text in. To type it here, name - and end with Ctrl-D.")
    paths = [(name, input_path(name)) for name in arguments.files or ["-"]]
    with output_file(arguments.output_file, arguments.model, *arguments.files) as file:
        yield Gist.load(arguments.model, arguments.cuda_device), _documents(paths, arguments.jsonl), file or sys.stdout


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Keep the garbage collector off torch's modules, while they load and at exit. It would find nothing there."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _documents(paths: list[tuple[str, Path]], all_json: bool) -> Iterator[_Document]:
    from gistnlp.files import display_name, read_json_lines, read_text

    for name, path in paths:
        if all_json or not {".jsonl", ".ndjson"}.isdisjoint(Path(name.lower()).suffixes):
            for row in read_json_lines(path):
                yield _Document(str(row.get("id", row.where)), row.text("text"), row.identity(), is_alone=False)
        else:
            is_alone = len(paths) == 1
            yield _Document(display_name(name), read_text(path), {} if is_alone else {"id": name}, is_alone)


def _write_text(document: _Document, text: str, out: TextIO) -> None:
    """Text for people. Several documents are told apart by headings."""
    if not document.is_alone:
        out.write(f"==> {printable(document.name)} <==\n")
    out.write(text if not text or text.endswith("\n") else f"{text}\n")
    if not document.is_alone:
        out.write("\n")


def _highlight(arguments: argparse.Namespace) -> None:
    with _session(arguments) as (gist, documents, out):
        suits_color = out.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        in_color = arguments.color == "always" or (arguments.color == "auto" and suits_color)
        if arguments.format == "html":
            print(shading.PAGE_START, file=out)
        for document in documents:
            if arguments.format == "json":
                print(json.dumps(document.identity | gist.score(document.text)), file=out)
            elif arguments.format == "html":
                print(shading.for_page(document.name, document.text, gist.score(document.text)["tokens"]), file=out)
            else:
                tokens = gist.score(document.text)["tokens"] if in_color else []
                _write_text(document, shading.for_terminal(document.text, tokens), out)
        if arguments.format == "html":
            print(page.END, file=out)


def _compress(arguments: argparse.Namespace) -> None:
    with _session(arguments) as (gist, documents, out):
        for document in documents:
            try:
                text = gist.compress(document.text, arguments.words, arguments.ratio, arguments.unit, arguments.keep)
            except ConfigurationError as error:
                raise ConfigurationError(f"{document.name}: {error}") from error
            if arguments.format == "json":
                print(json.dumps(document.identity | {"text": text}), file=out)
            else:
                _write_text(document, printable(text) if out.isatty() else text, out)


def _keywords(arguments: argparse.Namespace) -> None:
    with _session(arguments) as (gist, documents, out):
        for document in documents:
            phrases = gist.keywords(document.text, arguments.top)
            if arguments.format == "json":
                print(json.dumps(document.identity | {"keywords": phrases}), file=out)
            else:
                _write_text(document, printable("\n".join(phrases)), out)
