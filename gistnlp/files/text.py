"""From a file to its bytes, its text and its lines."""

import bz2
import codecs
import gzip
import io
import json
import logging
import lzma
import math
import os
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gistnlp.errors import DataError
from gistnlp.files.binary import require_text
from gistnlp.paths import StrPath, resolve

logger = logging.getLogger(__name__)

STANDARD_INPUT = Path("-")
MAX_FILE_CHARACTERS = 1_000_000_000

_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"\xfd7zXZ": lzma.open, b"BZh9": bz2.open}
_DECOMPRESSORS |= {b"BZh%d1AY" % level: bz2.open for level in range(1, 9)}
_MAX_CHARACTER_BYTES = 4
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


def read_bytes(path: StrPath, max_characters: int = MAX_FILE_CHARACTERS) -> bytes:
    """The bytes of a text file. Raises a `DataError` as soon as it is known to exceed `max_characters`."""
    with open_bytes(path) as file:
        return text_bytes(file, display_name(path), max_characters)


def text_bytes(file: io.BufferedReader, name: str, max_characters: int) -> bytes:
    """What `read_bytes` gives, for a file that is already open."""
    too_long = DataError(f"{name} is too long: a text may have at most {max_characters:,} characters. Split it.")
    start = file.peek(4)
    require_text(start, name)
    if os.fstat(file.fileno()).st_size > _MAX_CHARACTER_BYTES * (max_characters + 1):
        raise too_long
    counter = codecs.getincrementaldecoder(json.detect_encoding(start))(errors="replace")
    data, characters = io.BytesIO(), 0
    while chunk := file.read(_CHUNK_BYTES):
        characters += len(counter.decode(chunk))
        if characters > max_characters:
            raise too_long
        data.write(chunk)
    return data.getvalue()


def read_text(path: StrPath, max_characters: int = MAX_FILE_CHARACTERS) -> str:
    """The whole of a file that is saved as UTF-8, UTF-16 or Windows-1252."""
    return decode_text(read_bytes(path, max_characters), display_name(path))


def decode_text(data: bytes, name: str) -> str:
    """Decode UTF-8, UTF-16 or Windows-1252. An encoding other than UTF-8 is logged, under the file's `name`."""
    require_text(data, name)
    try:
        return data.decode().removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
    from charset_normalizer import from_bytes

    match = from_bytes(data, cp_isolation=["utf_16", "cp1252"], threshold=math.inf, preemptive_behaviour=False).best()
    if match is None:
        raise DataError(f"{name} is not text in UTF-8 (see line {line}), UTF-16 or Windows-1252. Save it as UTF-8.")
    if match.encoding == "cp1252":
        logger.warning(
            "%s is read as Windows-1252, because line %d is not UTF-8. If letters look wrong, save it as UTF-8.",
            name,
            line,
        )
    else:
        logger.info("%s is read as UTF-16.", name)
    return str(match)


def warn_left_out(name: str, reason: str, lines: Sequence[tuple[str, str]]) -> None:
    """Warn how many lines of a file were left out, and show the first. `lines` holds (location, text) pairs."""
    if lines:
        (where, first), count = lines[0], "1 line is" if len(lines) == 1 else f"{len(lines):,} lines are"
        logger.warning("%s: %s %s, and left out. The first is %s: %r", name, count, reason, where, first[:100])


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
