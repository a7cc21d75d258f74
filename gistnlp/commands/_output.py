"""Writing results: tables on the terminal, and files that appear whole."""

import logging
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from gistnlp._paths import atomic
from gistnlp.errors import ConfigurationError

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]|\r(?!\n)")
_NOT_FRACTIONS = ("loss", "perplexity", "kl")


def printable(text: str) -> str:
    """`text` with the characters that could steer a terminal spelt out."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


class StandardErrorHandler(logging.Handler):
    """Logs to whatever standard error is now, which a progress bar replaces while it is shown."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + printable(record.getMessage()), file=sys.stderr, flush=True)


def print_metrics(columns: Mapping[str, Mapping[str, float]]) -> None:
    """A table with a row for each metric. Fractions are shown times 100, as papers give them."""
    names = dict.fromkeys(name for column in columns.values() for name in column)
    rows = [[name, *(_cell(name, column) for column in columns.values())] for name in names]
    print_table([["metric", *columns], *rows])


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """Rows of cells, with the first column flush left and the others flush right."""
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    for name, *cells in rows:
        print(printable("  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])))


def _cell(name: str, column: Mapping[str, float]) -> str:
    if name not in column:
        return ""
    return f"{column[name]:.3f}" if name.endswith(_NOT_FRACTIONS) else f"{100 * column[name]:.1f}"


@contextmanager
def output_file(name: str | None, *others: str | None) -> Iterator[TextIO | None]:
    """Open `name`, if given, to be written atomically. It must be none of the command's `others`."""
    if name is None:
        yield None
        return
    path = Path(name).expanduser()
    for other in (Path(other).expanduser() for other in others if other):
        if path.resolve() in (other.resolve(), (other / "model.tar.gz").resolve()):
            raise ConfigurationError(
                f"{name} is also another of this command's files. Choose a new name for the output."
            )
    with atomic(path) as partial, partial.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        yield file
