"""Reading word vectors in GloVe's text format."""

import codecs
import itertools
import zipfile
import zlib
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath

import numpy as np

from gistnlp.errors import DataError
from gistnlp.files import open_bytes
from gistnlp.paths import resolve


@contextmanager
def _open(location: str) -> Iterator[Iterable[bytes]]:
    """The lines of a file, which may be compressed, or be the only file of a zip."""
    with open_bytes(resolve(location)) as file:
        if not file.peek(4).startswith(b"PK\x03\x04"):
            yield file
            return
        try:
            with zipfile.ZipFile(file) as archive, archive.open(_only_member(archive, location)) as member:
                yield member
        except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:  # An encrypted zip raises RuntimeError.
            raise DataError(f"{location} is a zip that cannot be read: {error}.") from error


def _only_member(archive: zipfile.ZipFile, location: str) -> str:
    # macOS adds hidden files to a zip.
    names = [name for name in archive.namelist() if name[-1] != "/" and not PurePosixPath(name).name.startswith(".")]
    if len(names) != 1:
        example = f" Name one, as in {location}!{names[0]}" if names else ""
        raise DataError(f"{location} holds {len(names)} files ({', '.join(names[:10])}).{example}")
    return names[0]


def words_with_vectors(location: str) -> Iterator[str]:
    """The words of a file of vectors, in its order."""
    with _open(location) as file:
        for parts in (line.split(None, 2) for line in file):
            if len(parts) > 2:  # A header has two parts.
                yield parts[0].decode("utf-8-sig", errors="replace")


def read_vectors(location: str, width: int, wanted: Container[str]) -> dict[str, np.ndarray]:
    """The vectors of the `wanted` words. A `count width` header is allowed, and so are spaces in a word."""
    vectors: dict[str, np.ndarray] = {}
    checked = False
    with _open(location) as file:
        for number, raw in enumerate(file, start=1):
            line = raw.removeprefix(codecs.BOM_UTF8).rstrip().replace(b"\t", b" ")
            if not line or (number == 1 and width > 1 and _is_header(line)):
                continue
            word, *numbers = line.rsplit(b" ", width)
            # Check only the first line for extra numbers: a later word may itself end in a number.
            found = len(numbers) if checked else len(list(itertools.takewhile(_is_number, line.split(b" ")[:0:-1])))
            checked = True
            if found != width:
                raise DataError(
                    f"{location}, line {number}: the vector has {found} numbers, but embedding_dim is {width}. "
                    "Make the two agree."
                )
            token = word.decode(errors="replace")
            if token in wanted and token not in vectors:
                if not all(map(_is_number, numbers)):
                    raise DataError(f"{location}, line {number}: the vector of {token!r} is not all finite numbers.")
                vectors[token] = np.array(list(map(float, numbers)), np.float32)
    return vectors


def _is_header(line: bytes) -> bool:
    parts = line.split()
    return len(parts) == 2 and all(part.isdigit() for part in parts)


def _is_number(text: bytes) -> bool:
    try:
        return abs(float(text)) < float("inf")
    except ValueError:
        return False


def read_any_vectors(location: str, wanted: Container[str]) -> dict[str, np.ndarray]:
    """The vectors of the `wanted` words. The width is that of the file's first vector."""
    with _open(location) as file:
        width = next((len(parts) - 1 for parts in map(bytes.split, file) if len(parts) > 2), 0)
    vectors = read_vectors(location, width, wanted) if width else {}
    if not vectors:
        raise DataError(f"{location} has no vector for any word of these texts. Name a file in GloVe's text format.")
    return vectors
