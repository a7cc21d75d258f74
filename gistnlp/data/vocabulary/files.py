"""A vocabulary as AllenNLP stores it: a text file for each namespace, with a string on each line."""

import json
import tarfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote, unquote

from gistnlp.errors import DataError
from gistnlp.paths import atomic, resolve

VOCABULARY_FOLDER = "vocabulary"
"""The name of the folder that holds these files, in a run folder and in an AllenNLP archive."""
_PATTERNS = "non_padded_namespaces.txt"
_STORED = "vocabulary.json"
_NEWLINE = "@@NEWLINE@@"
_MAX_BYTES = 1 << 30


def write_vocabulary(folder: Path, tokens: Mapping[str, Sequence[str]], non_padded: Sequence[str]) -> list[str]:
    """Write each namespace's strings, and return the names of the files."""
    files = {f"{quote(name, safe='@')}.txt": strings for name, strings in tokens.items()} | {_PATTERNS: non_padded}
    for name, strings in files.items():
        text = "".join(string.replace("\n", _NEWLINE) + "\n" for string in strings)
        with atomic(folder / name) as partial:
            partial.write_bytes(text.encode(errors="surrogatepass"))
    return list(files)


def read_vocabulary(location: str) -> dict[str, Any]:
    """Read a `Vocabulary`'s arguments from its folder, a run folder or an archive, written by gistnlp or AllenNLP."""
    try:
        files = dict(_files(resolve(location)))
        if _STORED in files:
            return dict(json.loads(files[_STORED]), embedded=None)
        lines = {name: _lines(data) for name, data in files.items()}
    except (EOFError, ValueError, zlib.error, tarfile.TarError) as error:
        raise DataError(f"{location} is not a vocabulary's folder or an archive, in UTF-8: {error}") from error
    if _PATTERNS not in lines:
        raise DataError(f"{location} has no {_PATTERNS}. Name a vocabulary's folder, a run folder or an archive.")
    patterns = [pattern.strip() for pattern in lines.pop(_PATTERNS)]
    tokens = {unquote(name.removesuffix(".txt")): strings for name, strings in lines.items()}
    return {"tokens": tokens, "non_padded_namespaces": patterns}


def _files(path: Path) -> Iterator[tuple[str, bytes]]:
    if path.is_dir():
        folder = path / VOCABULARY_FOLDER if (path / VOCABULARY_FOLDER).is_dir() else path
        yield from ((file.name, file.read_bytes()) for file in sorted(folder.glob("[!.]*.txt")))
        return
    with tarfile.open(path) as tar:
        for member in tar:
            name = PurePosixPath(member.name)
            wanted = name.name == _STORED or (name.match("[!.]*.txt") and name.parent.name in ("", VOCABULARY_FOLDER))
            if wanted and member.isfile() and (file := tar.extractfile(member)):
                if member.size > _MAX_BYTES:
                    raise DataError(f"{path}: {name} is larger than the limit of {_MAX_BYTES >> 30} GiB.")
                yield name.name, file.read()


def _lines(data: bytes) -> list[str]:
    text = data.decode("utf-8-sig", errors="surrogatepass")
    ending = "\r\n" if text.count("\r\n") == text.count("\n") else "\n"  # A lone CR may be a token.
    return [line.replace(_NEWLINE, "\n") for line in text.split(ending) if line]
