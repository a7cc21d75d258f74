"""Finding the files that users name, and writing files whole or not at all."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gistnlp.errors import DataError

SAMPLE_PREFIX = "sample:"
_URL = re.compile(r"[a-z][a-z0-9]+://", re.IGNORECASE)
_MEMBER = re.compile(r"\((.+)\)#(.+)")  # AllenNLP's spelling of `archive!member`.

StrPath = str | os.PathLike[str]


def bundled(folder: str) -> Path:
    """A folder that ships with gistnlp: in the installed package, or beside it in a checkout."""
    package = Path(__file__).resolve().parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def _local(name: str) -> Path:
    if name.startswith(SAMPLE_PREFIX):
        return bundled("fixtures") / name.removeprefix(SAMPLE_PREFIX)
    return Path(name).expanduser()


def _plain(name: str) -> str:
    match = _MEMBER.fullmatch(name)
    return "!".join(match.groups()) if match else name


def is_remote(name: str) -> bool:
    """Whether `name` would be downloaded."""
    return bool(_URL.match(_plain(name)))


def is_missing(name: str) -> bool:
    """Whether `name` is certainly absent. Nothing is downloaded or unpacked to find out."""
    name = _plain(name)
    return not (is_remote(name) or _local(name).exists() or _local(name.partition("!")[0]).is_file())


def resolve(location: StrPath, unpack: bool = False) -> Path:
    """The local path of a file, a `sample:` name, a URL or an `archive.zip!member`.

    With `unpack`, an archive is unpacked into cached-path's cache, and that folder is returned.
    """
    name = _plain(os.fspath(location))
    if is_missing(name):
        raise DataError(f"{name}: no such file. Check the path; relative ones start in {Path.cwd()}.")
    if _local(name).exists() and not unpack:
        return _local(name)
    from cached_path import cached_path, get_cache_dir

    folder = get_cache_dir()
    if not is_remote(name) and (archive := _local(name.partition("!")[0])).is_file():
        # cached-path knows a local archive by its modification time alone, which a copy can keep.
        folder /= fingerprint([archive.stat().st_size, archive.stat().st_ctime_ns], [])
    try:
        return cached_path(name, folder, extract_archive=unpack or "!" in name, quiet=True)
    except Exception as error:  # Each of cached-path's back ends has exceptions of its own.
        raise DataError(f"Could not fetch {name}: {error}") from error


def cache_folder() -> Path:
    """Where tokenised data is kept between runs."""
    return Path(os.environ.get("GISTNLP_CACHE") or Path.home() / ".cache" / "gistnlp")


def fingerprint(settings: Any, files: Iterable[Path]) -> str:
    """A name that changes when the settings or the contents of the files do."""
    digest = hashlib.sha256(json.dumps(settings, sort_keys=True, default=str).encode())
    for path in files:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:32]


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a path to write to. It replaces `path` only if the block ends without an error."""
    if path.exists() and not path.is_file():  # A pipe or a device must not be replaced.
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield partial
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text atomically."""
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8")
