"""The `gistnlp` command. Each subcommand imports what it needs only when it runs."""

import argparse
import ctypes
import errno
import importlib
import io
import logging
import os
import platform
import signal
import sys
from collections.abc import Sequence

from gistnlp.commands.output import StandardErrorHandler
from gistnlp.cpus import cpu_quota, thread_count
from gistnlp.display import printable
from gistnlp.errors import UserError
from gistnlp.paths import writing
from gistnlp.version import __version__

__all__ = ["main"]

_COMMAND_MODULES = (
    *("text.arguments", "search", "serve", "mcp", "train", "sweep", "evaluate", "predict", "explain"),
    *("ask", "report", "prepare", "distill", "export", "push", "ratings", "components"),
)
"""In the order of `--help`."""


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status: 2 for a user's mistake."""
    parser = argparse.ArgumentParser(prog="gistnlp", description="Train, score and use models that find the gist.")
    parser.add_argument("--version", action="version", version=f"gistnlp {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in _COMMAND_MODULES:
        importlib.import_module(f"{__name__}.{module}").add_to(commands)
    arguments = parser.parse_args((sys.argv[1:] if argv is None else argv) or ["--help"])
    logger, handler = logging.getLogger("gistnlp"), StandardErrorHandler()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    keep_freed_memory()
    if cpu_quota():  # torch and BLAS would start a thread for each of the host's cores.
        os.environ.setdefault("OMP_NUM_THREADS", str(thread_count()))
    try:
        status = int(arguments.run(arguments) or 0)
        with writing("standard output"):
            sys.stdout.flush()
        return status
    except BrokenPipeError:  # The reader of our output, such as `head`, has had enough.
        _discard_output()
        return 141
    except (UserError, OSError) as error:
        print(f"error: {printable(_message(error))}", file=sys.stderr)
        try:
            sys.stdout.flush()
        except OSError:
            _discard_output()
        return 2
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    finally:
        logger.removeHandler(handler)


def _message(error: UserError | OSError) -> str:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        name = error.filename or "the output"
        return f"Could not write {name}: the disk is full ({error.strerror}). Free some space, or write elsewhere."
    return str(error)


def _discard_output() -> None:
    """Python flushes standard output as it exits, and would fail on it once more."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def keep_freed_memory() -> None:
    """Have glibc reuse large blocks. Otherwise each big tensor gets fresh pages, which the kernel must zero."""
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4
        libc = ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 1 << 30)
        libc.mallopt(mmap_max, 0)
