"""Finding the files that users name, and writing files whole or not at all."""

import errno
import hashlib
import json
import os
import re
import signal
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from gistnlp.errors import DataError, needing_full_package, suggest

SAMPLE_PREFIX = "sample:"
BUNDLED_PREFIX = "bundled:"
BUNDLED_FOLDER = Path(__file__).resolve().with_name("bundled")
"""The trained models that ship with gistnlp."""
_ARCHIVE_SUFFIX = ".tar.gz"
_URL = re.compile(r"[a-z][a-z0-9]+://", re.IGNORECASE)
_HUB_NAME = re.compile(r"\w[\w.-]*(/[\w.-]+)?(?<!\.gz)(?<!\.onnx)")
_MEMBER = re.compile(r"\((.+)\)#(.+)")  # AllenNLP's spelling of `archive!member`.

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_partial_files: dict[Path, int] = {}
"""The files that `atomic` has open, each with its process. A forked child must not remove its parent's."""

StrPath = str | os.PathLike[str]


def bundled(folder: str) -> Path:
    """A folder that ships with gistnlp: in the installed package, or beside it in a checkout."""
    package = Path(__file__).resolve().parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def bundled_archives() -> dict[str, Path]:
    """The trained models that ship with gistnlp, by their `bundled:` names. The light install has none."""
    paths = sorted(BUNDLED_FOLDER.glob(f"*{_ARCHIVE_SUFFIX}"))
    return {BUNDLED_PREFIX + path.name.removesuffix(_ARCHIVE_SUFFIX): path for path in paths}


def _local(name: str) -> Path:
    if name.startswith(BUNDLED_PREFIX):
        if name not in (archives := bundled_archives()):
            advice = suggest(name, archives) if archives else "Bundled archives come with the full package, gistnlp."
            raise DataError(f"There is no model called {name}. {advice}")
        return archives[name]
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
    return not (is_remote(name) or _local(_plain(name)).exists() or local_source(name).is_file())


def is_hub_model(name: StrPath, needs_owner: bool = True) -> bool:
    """Whether `name` is a folder that transformers saved, or a name on the Hugging Face hub and no mistyped path."""
    path = Path(name).expanduser()
    if os.path.isfile(path / "config.json"):
        return b'"architectures"' in (path / "config.json").read_bytes() and not (path / "model.tar.gz").exists()
    is_name = isinstance(name, str) and _HUB_NAME.fullmatch(name) and ("/" in name or not needs_owner)
    return bool(is_name) and not os.path.exists(path.parts[0])


def local_source(name: str) -> Path:
    """The file or folder that `name` is read from: for a member of an archive, the archive."""
    whole = _local(_plain(name))
    return whole if whole.exists() else _local(_plain(name).partition("!")[0])


def resolve(location: StrPath, unpack: bool = False) -> Path:
    """The local path of a file, a `sample:` or `bundled:` name, a URL or an `archive.zip!member`.

    With `unpack`, an archive is unpacked into cached-path's cache, and that folder is returned.
    """
    name = _plain(os.fspath(location))
    if is_missing(name):
        raise DataError(f"{name}: no such file. Check the path; relative ones start in {Path.cwd()}.")
    if _local(name).exists() and not unpack:
        return _local(name)
    with needing_full_package(f"Downloading or unpacking {name}"):
        from cached_path import get_cache_dir

        from gistnlp.downloads import fetch

    folder = get_cache_dir().expanduser()
    if not is_remote(name) and (archive := _local(name.partition("!")[0])).is_file():
        # cached-path knows a local archive by its modification time alone, which a copy can keep.
        folder /= fingerprint([archive.stat().st_size, archive.stat().st_ctime_ns], [])
    try:
        with writing(folder):
            return fetch(name, folder, unpack or "!" in name)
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
def writing(name: StrPath) -> Iterator[None]:
    """Give `name` to the error of a full disk, which the operating system reports without a path."""
    try:
        yield
    except OSError as error:
        if error.errno in _NO_ROOM and (error.filename is None or str(error.filename).endswith(".partial")):
            raise OSError(error.errno, error.strerror, os.fspath(name)) from error
        raise


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a path to write to. It replaces `path` if the block ends without an error, and is otherwise removed."""
    with writing(path):
        if path.exists() and not path.is_file():  # A pipe or a device must not be replaced.
            yield path
            return
        path = path.resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        with _removed_afterwards(path.with_name(f".{path.name}.{os.getpid()}.partial")) as partial:
            if path.exists():
                partial.touch(mode=0o600)  # It must be no more readable than the file that it replaces.
            yield partial
            with partial.open("r+b") as file:
                os.fsync(file.fileno())
            replace_file(path, partial)


def replace_file(path: Path, new: Path) -> None:
    """Move `new` to `path`, and give it the permissions, owner and group of the file that is there."""
    with suppress(FileNotFoundError):
        old = path.stat()
        for owner in (old.st_uid, -1):
            with suppress(OSError, AttributeError):  # Only root can set the owner, and Windows has neither.
                os.chown(new, owner, old.st_gid)
        with suppress(PermissionError):  # Some file systems have no permissions.
            new.chmod(old.st_mode & (0o777 if new.stat().st_gid == old.st_gid else 0o707))
    new.replace(path)


@contextmanager
def _removed_afterwards(partial: Path) -> Iterator[Path]:
    """SIGTERM ends Python without running `finally`, so it gets a handler, unless the program has its own."""
    is_main = threading.current_thread() is threading.main_thread()
    handles = is_main and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    _partial_files[partial] = os.getpid()
    if handles:
        signal.signal(signal.SIGTERM, _remove_and_end)
    try:
        yield partial
    finally:
        partial.unlink(missing_ok=True)
        _partial_files.pop(partial, None)
        if handles and signal.getsignal(signal.SIGTERM) is _remove_and_end:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _remove_and_end(number: int, frame: object) -> None:
    for partial, process in list(_partial_files.items()):
        if process == os.getpid():
            with suppress(OSError):
                partial.unlink()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    os._exit(128 + number)  # A container's first process outlives a signal that it has no handler for.


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text atomically."""
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8")
