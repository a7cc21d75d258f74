"""Running a text command over its inputs. One bad file or record is reported, and the rest are done."""

import argparse
import functools
import os
import sys
from collections.abc import Iterable, Iterator
from typing import TextIO, TypeVar

from gistnlp.commands.options import loading
from gistnlp.commands.output import output_file
from gistnlp.commands.text.inputs import Reader, input_names, inputs, pooled
from gistnlp.commands.text.results import Compress, Highlight, Job, Keywords
from gistnlp.display import page, printable, shading
from gistnlp.errors import ConfigurationError, DataError, UserError
from gistnlp.files import JSON_LINES_SUFFIXES, format_suffix
from gistnlp.gist import CutOptions, Gist
from gistnlp.plugins import import_plugins

T = TypeVar("T")


def highlight(arguments: argparse.Namespace) -> int:
    suits_color = _to_terminal(arguments) and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    in_color = arguments.color == "always" or (arguments.color == "auto" and suits_color)
    return _run(Highlight(arguments.format, _reader(arguments), in_color), arguments)


def compress(arguments: argparse.Namespace) -> int:
    if arguments.together and arguments.workers > 1:
        raise ConfigurationError("--together makes one result, so --workers has nothing to share out. Leave one out.")
    job = Compress(arguments.format, _reader(arguments), CutOptions.among(vars(arguments)), _to_terminal(arguments))
    return _run(job, arguments, arguments.together, arguments.workers)


def keywords(arguments: argparse.Namespace) -> int:
    return _run(Keywords(arguments.format, _reader(arguments), arguments.top), arguments)


def _reader(arguments: argparse.Namespace) -> Reader:
    return Reader(getattr(arguments, "question", None), arguments.input_format, arguments.language)


def _to_terminal(arguments: argparse.Namespace) -> bool:
    return arguments.output_file is None and sys.stdout.isatty()


def _run(job: Job, arguments: argparse.Namespace, together: bool = False, workers: int = 1) -> int:
    names, tally = input_names(arguments.files, arguments.no_ignore), _Tally()
    is_alone = len(names) == 1 and names == (arguments.files or ["-"])
    found = inputs(names, arguments.jsonl, is_alone, arguments.input_format)
    load = functools.partial(_load, arguments.model, arguments.cuda_device, arguments.include_package)
    with output_file(arguments.output_file, arguments.model, *arguments.files) as file:
        gist = load()
        job.check(gist, arguments.jsonl or any(format_suffix(name) in JSON_LINES_SUFFIXES for name in names))
        if together:
            results: Iterable[str] = [job.result(gist, pooled(tally.good(map(job.read, found)), job.reader.question))]
        elif workers > 1:
            from gistnlp.commands.text.workers import in_workers

            results = tally.good(in_workers(job, gist, load, found, workers))
        else:
            results = tally.good(job.attempt(gist, source) for source in found)
        _write(results, file or sys.stdout, as_page=job.format == "html")
    if tally.failed:
        print(f"error: {tally} could not be used. The others are done.", file=sys.stderr)
    return 2 if tally.failed else 0


def _load(model: str | None, cuda_device: int | None, packages: list[str]) -> Gist:
    with loading():
        import_plugins(packages)
        return Gist.load(model, cuda_device)


def _write(results: Iterable[str], out: TextIO, as_page: bool) -> None:
    opening = f"{shading.PAGE_START}\n" if as_page else ""
    for result in results:
        out.write(opening + result)
        opening = ""
    if as_page:
        out.write(f"{opening}{page.END}\n")


class _Tally:
    """Counts the files and records that were done, and reports those that were not."""

    def __init__(self) -> None:
        self.done = self.failed = 0

    def __str__(self) -> str:
        return f"{self.failed:,} of {self.done + self.failed:,} files and records"

    def good(self, outcomes: Iterable[T | UserError]) -> Iterator[T]:
        """The outcomes that are not errors. If there is none, it raises, so that an output file is not replaced."""
        first: UserError | None = None  # It is held back while it may be the only outcome.
        for outcome in outcomes:
            if first:
                _report(first)
                first = None
            if not isinstance(outcome, UserError):
                self.done += 1
                yield outcome
                continue
            self.failed += 1
            if self.done + self.failed == 1:
                first = outcome
            else:
                _report(outcome)
        if self.failed and not self.done:
            raise first or DataError(f"{self} could not be used.")


def _report(error: UserError) -> None:
    print(f"error: {printable(str(error))}", file=sys.stderr, flush=True)
