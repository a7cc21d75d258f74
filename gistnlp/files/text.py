"""From a file to its bytes, its text and its lines."""

import bz2
import gzip
import io
import json
import logging
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gistnlp.errors import DataError
from gistnlp.paths import StrPath, resolve

logger = logging.getLogger(__name__)

STANDARD_INPUT = Path("-")
MAX_FILE_BYTES = 1_000_000_000

_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"\xfd7zXZ": lzma.open, b"BZh9": bz2.open}
_DECOMPRESSORS |= {b"BZh%d1AY" % level: bz2.open for level in range(1, 9)}
_NOT_TEXT = re.compile(rb"\0|\A(?:\s*%PDF-\d|\{\\rtf|\x89PNG|\xff\xd8\xff)")
_OPENING_BYTES = 8192
_CHUNK_BYTES = 1 << 20


def display_name(path: StrPath) -> str:
    """The name to use for a file in messages."""
    return "standard input" if Path(path) == STANDARD_INPUT else str(path)


def input_path(location: StrPath) -> Path:
    """Resolve an input's location to a local path. `-`, for standard input, is returned unchanged."""
    return STANDARD_INPUT if Path(location) == STANDARD_INPUT else resolve(location)


@contextmanager
def open_bytes(path: StrPath) -> Iterator[io.BufferedReader]:
    """Open a file, or standard input for `-`, and decompress it if it is compressed."""
    try:
        from_input = Path(path) == STANDARD_INPUT
        with open(sys.stdin.fileno() if from_input else path, "rb", closefd=not from_input) as file:
            # By content, not by suffix: a pipe has none.
            start = file.peek(8)
            opener = next((opener for magic, opener in _DECOMPRESSORS.items() if start.startswith(magic)), None)
            yield opener(file) if opener else file
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise DataError(f"{display_name(path)} cannot be read: {error}.") from error


def read_bytes(path: StrPath, max_bytes: int = MAX_FILE_BYTES) -> bytes:
    """The bytes of a file. Raises a `DataError` as soon as there are more than `max_bytes`."""
    with open_bytes(path) as file:
        data = io.BytesIO()
        while data.write(file.read(_CHUNK_BYTES)):
            if data.tell() > max_bytes:
                raise DataError(f"{display_name(path)} is too large: the limit is {max_bytes:,} bytes. Split it.")
    return data.getvalue()


def read_text(path: StrPath, max_bytes: int = MAX_FILE_BYTES) -> str:
    """The whole of a file that is saved as UTF-8, UTF-16 or Windows-1252."""
    return decode_text(read_bytes(path, max_bytes), display_name(path))


def decode_text(data: bytes, name: str, warn: Callable[[str], object] = logger.warning) -> str:
    """Decode UTF-8, UTF-16 or Windows-1252. The last is only a guess, so `warn` is told of it.

    charset-normalizer is not used, because it takes some valid UTF-8, such as a coloured log, for Windows-1252.
    """
    require_text(data, name)
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
    text = data.decode("cp1252", errors="replace")
    if "\ufffd" in text or "\0" in text:
        raise DataError(f"{name} is not text in UTF-8 (see line {line}), UTF-16 or Windows-1252. Save it as UTF-8.")
    warn(f"{name} is read as Windows-1252, because line {line} is not UTF-8. If letters look wrong, save it as UTF-8.")
    return text


def require_text(data: bytes, name: str) -> None:
    """Refuse a file whose opening bytes are those of a known format other than text."""
    if _NOT_TEXT.search(data, 0, _OPENING_BYTES):  # Magic numbers alone would take "BMW" for a bitmap.
        import filetype

        if kind := filetype.guess(data[:_OPENING_BYTES].lstrip()):
            label = "an image" if kind.mime.startswith("image") else f"a {kind.extension.upper()} file"
            raise DataError(f"{name} is {label}, and plain text is wanted here. Save its content as text or CSV.")


def warn_left_out(
    name: str, reason: str, lines: Sequence[tuple[str, str]], warn: Callable[[str], object] = logger.warning
) -> None:
    """Warn how many lines of a file were left out, and show the first. `lines` holds (location, text) pairs."""
    if lines:
        (where, first), count = lines[0], "1 line is" if len(lines) == 1 else f"{len(lines):,} lines are"
        warn(f"{name}: {count} {reason}, and left out. The first is {where}: {first[:100]!r}")


def read_lines(path: StrPath) -> Iterator[str]:
    """The non-blank lines of a text file. Lines end at line feeds or, if the file has none, at carriage returns."""
    return (line for line, _ in located_lines(read_text(path), path))


def split_lines(text: str) -> list[str]:
    """Split a text into lines as `read_lines` does, but keep the blank ones."""
    return [line.removesuffix("\r") for line in text.split("\n" if "\n" in text else "\r")]


def located_lines(text: str, path: StrPath) -> Iterator[tuple[str, str]]:
    """The non-blank lines of a file's text, each with its location for error messages."""
    name = display_name(path)
    return ((line, f"{name}, line {number}") for number, line in enumerate(split_lines(text), start=1) if line.strip())
