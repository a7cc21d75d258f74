"""Reading a document in a process of its own, whose time and memory are capped, and which can be stopped.

A small file can take a parser minutes and gigabytes. A server cannot stop a thread, and PDFium is not thread-safe.
"""

import asyncio
import contextlib
import importlib
import json
import os
import pickle
import signal
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO

from gistnlp.documents.conversations import ChatLayout
from gistnlp.documents.document import Document
from gistnlp.documents.format import Format, RawDocument, detect_format, read_raw
from gistnlp.documents.reading import MAX_BYTES, document_from_bytes
from gistnlp.errors import DataError, UserError
from gistnlp.files import read_bytes
from gistnlp.language import Language

_PROGRAM = (
    "import json, sys; sys.path[:], *arguments = json.loads(sys.argv[1]); "
    "from gistnlp.documents.isolated import _answer; _answer(*arguments)"
)
_PLAIN_FORMATS = ("text", "lines", "code", "diff")
"""Those whose parsers need time and memory in proportion to the text."""
_PLAIN_BYTES = 100_000


def read_if_plain(path: Path) -> Document | None:
    """The document in a small file of plain UTF-8 text, which is safe without the quarter-second of a new process."""
    with path.open("rb") as file:
        data = file.read(_PLAIN_BYTES + 1)
    with contextlib.suppress(UnicodeDecodeError):
        if len(data) <= _PLAIN_BYTES and data.decode():
            raw = RawDocument(data, str(path))
            if type(detect_format(raw)) in map(Format.by_name, _PLAIN_FORMATS):
                return read_raw(raw)
    return None


@dataclass(frozen=True)
class IsolatedReader:
    """Reads files within limits. The memory limit is enforced on Linux only."""

    seconds: float
    megabytes: int
    max_characters: int

    async def read(
        self, file: IO[bytes], name: str, input_format: str | None = None, language: str | None = None
    ) -> Document:
        """The document in an open file, from its current position. Cancelling the call kills the process."""
        registered = (kind.by_name(one) for kind in (Format, Language, ChatLayout) for one in kind.list_available())
        modules = sorted({one.__module__ for one in registered} - {"__main__"})  # For the formats of plugins.
        arguments = json.dumps([sys.path, asdict(self), modules, name, input_format, language])
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-c", _PROGRAM, arguments),
            stdin=file,
            stdout=asyncio.subprocess.PIPE,
            env=os.environ | {"OMP_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is for the parent.
        )
        try:
            async with asyncio.timeout(self.seconds):
                output, _ = await process.communicate()
        except TimeoutError:
            raise DataError(
                f"{name} took over {self.seconds:g} seconds to read. Split it, or save it as text."
            ) from None
        finally:
            with contextlib.suppress(ProcessLookupError):
                process.kill()
            await process.wait()
        if process.returncode:
            advice = "Split it, or save it as text."
            raise DataError(f"{name} is damaged, or needs over {self.megabytes:,} MB of memory to read. {advice}")
        if isinstance(outcome := pickle.loads(output), UserError):
            raise outcome
        return outcome


def _answer(settings: dict[str, int], modules: list[str], name: str, *options: str | None) -> None:
    """In the child: read standard input, and write the pickled document or error to standard output."""
    limits = IsolatedReader(**settings)
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A parser may print.
    if sys.platform != "win32":
        import resource

        signal.alarm(int(limits.seconds) + 5)  # In case the parent is killed.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with contextlib.suppress(ValueError):  # The limit may be lower already.
            resource.setrlimit(resource.RLIMIT_DATA, (limits.megabytes << 20,) * 2)
    for module in modules:
        with contextlib.suppress(ModuleNotFoundError):  # A notebook's own module has no file.
            importlib.import_module(module)
    outcome: Document | UserError
    try:
        outcome = document_from_bytes(read_bytes("-", MAX_BYTES), name, *options)
        if len(outcome.text) > limits.max_characters:
            raise DataError(f"{name} holds more than {limits.max_characters:,} characters. Split it.")
    except UserError as error:
        outcome = DataError(str(error).replace("standard input", name, 1))
    except MemoryError:
        os._exit(1)
    with output:
        pickle.dump(outcome, output)
    os._exit(0)
