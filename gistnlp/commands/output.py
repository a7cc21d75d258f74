"""Writing results: tables on the terminal, and files that appear whole."""

import io
import logging
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

from gistnlp.display import printable
from gistnlp.errors import ConfigurationError
from gistnlp.paths import atomic, local_source, writing


class StandardErrorHandler(logging.Handler):
    """Logs to whatever standard error is now, which a progress bar replaces while it is shown."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + printable(record.getMessage()), file=sys.stderr, flush=True)


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """A header and its rows, with the first column flush left and the others flush right. No cell is wrapped."""
    from rich.console import Console
    from rich.table import Column, Table

    header, *body = ([printable(cell) for cell in row] for row in rows)
    columns = (Column(title, justify="right" if index else "left") for index, title in enumerate(header))
    table = Table(*columns, box=None, pad_edge=False)
    for row in body:
        table.add_row(*row)
    Console(width=1 << 16, markup=False, emoji=False, highlight=False).print(table)


@contextmanager
def output_file(name: str | None, *others: str | None, runs: Sequence[str] = ()) -> Iterator[TextIO | None]:
    """Open `name`, if given, to be written atomically.

    It must be none of the command's `others`, nor a file in one. In the folders of `runs`, only a run's own files are
    protected, so that results can be saved there again.
    """
    if name is None:
        yield None
        return
    path = Path(name).expanduser()
    protected = [(one, True) for one in ("-", *others) if one] + [(one, _is_of_a_run(path)) for one in runs]
    if any(_would_replace(path, other, or_inside) for other, or_inside in protected):
        raise ConfigurationError(f"{name} is also another of this command's files. Choose a new name for the output.")
    with (
        atomic(path) as partial,
        io.TextIOWrapper(io.BufferedWriter(_NamedFile(partial, name)), "utf-8", "backslashreplace", newline="") as file,
    ):
        yield file


class _NamedFile(io.FileIO):
    """A command can have several outputs open, so each names itself when its disk is full."""

    def __init__(self, path: Path, shown: str) -> None:
        super().__init__(path, "w")
        self._shown = shown

    def write(self, data: Any, /) -> int:
        with writing(self._shown):
            return super().write(data)


def _would_replace(path: Path, name: str, or_inside: bool) -> bool:
    """Whether `path` is the file that `name` reads, under whatever name, or is a file of the folder `name`."""
    if not path.is_file():
        return not path.exists() and path.resolve() == Path(name).expanduser().resolve()
    with suppress(OSError, ValueError):
        if name == "-":
            return os.path.samestat(path.stat(), os.fstat(sys.stdin.fileno()))
        other = local_source(name)
        if not other.is_dir():
            return other.samefile(path)
        linked = (one for one in other.iterdir() if one.is_symlink() and one.is_file())
        return or_inside and (any(map(other.samefile, path.resolve().parents)) or any(map(path.samefile, linked)))
    return False


def _is_of_a_run(path: Path) -> bool:
    return bool(re.fullmatch(r"(config|seeds)\.json|metrics_epoch_\d+\.json|.*\.(safetensors|tar\.gz)", path.name))
