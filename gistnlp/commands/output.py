"""Writing results: tables on the terminal, and files that appear whole."""

import io
import logging
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from gistnlp.display import format_metric, printable
from gistnlp.errors import ConfigurationError
from gistnlp.paths import atomic, writing


class StandardErrorHandler(logging.Handler):
    """Logs to whatever standard error is now, which a progress bar replaces while it is shown."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + printable(record.getMessage()), file=sys.stderr, flush=True)


def print_metrics(columns: Mapping[str, Mapping[str, float]]) -> None:
    """A table with a row for each metric. Fractions are shown times 100, as papers give them."""
    names = dict.fromkeys(name for column in columns.values() for name in column)
    rows = [
        [name, *(format_metric(name, one[name]) if name in one else "" for one in columns.values())] for name in names
    ]
    print_table([["metric", *columns], *rows])


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """Rows of cells, with the first column flush left and the others flush right."""
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    for name, *cells in rows:
        print(printable("  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])))


@contextmanager
def output_file(name: str | None, *others: str | None) -> Iterator[TextIO | None]:
    """Open `name`, if given, to be written atomically. It must be none of the command's `others`, nor in one."""
    if name is None:
        yield None
        return
    path = Path(name).expanduser()
    for other in (Path(other).expanduser() for other in others if other):
        if path.resolve() == other.resolve() or _is_read_from(other, path):
            raise ConfigurationError(
                f"{name} is also another of this command's files. Choose a new name for the output."
            )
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


def _is_read_from(folder: Path, path: Path) -> bool:
    """Whether `path` is a file that a command would read from `folder`, or that a run keeps there."""
    if not path.is_file() or folder.resolve() not in path.resolve().parents:
        return False
    is_run = any((folder / name).exists() for name in ("config.json", "model.tar.gz", "seeds.json"))
    return not is_run or bool(
        re.fullmatch(r"(config|seeds)\.json|metrics_epoch_\d+\.json|.*\.(safetensors|tar\.gz)", path.name)
    )
