"""Finding the documents in folders."""

import logging
import os
from collections.abc import Collection, Iterable
from pathlib import Path

from gistnlp.errors import DataError
from gistnlp.files import input_path
from gistnlp.paths import StrPath, is_remote

logger = logging.getLogger(__name__)

DOCUMENT_SUFFIXES = (".txt", ".md", ".markdown", ".mdx", ".rst", ".html", ".htm", ".pdf", ".docx", ".vtt", ".srt")
_COMPRESSED = (".gz", ".xz", ".bz2")
_SKIPPED_NAMES_SHOWN = 5


def format_suffix(name: StrPath) -> str:
    """The suffix that names a file's format: `.md` for `Notes.MD.gz`."""
    stem, suffix = os.path.splitext(os.fspath(name).lower())
    return os.path.splitext(stem)[1] if suffix in _COMPRESSED else suffix


def document_paths(paths: Iterable[StrPath], suffixes: Collection[str] = DOCUMENT_SUFFIXES) -> list[str]:
    """Expand folders into the paths of their documents, recursively and sorted. Other paths are kept as given.

    In a folder, hidden files are ignored, and a warning names the files that have none of the `suffixes`.
    """
    found = []
    for name in (os.fspath(path) for path in paths):
        is_folder = name != "-" and not is_remote(name) and input_path(name).is_dir()
        found += _documents_in(name, suffixes) if is_folder else [name]
    return found


def _documents_in(name: str, suffixes: Collection[str]) -> list[str]:
    root, files, skipped = input_path(name), [], []
    for folder, folders, names in os.walk(root, onerror=lambda error: skipped.append(f"{error.filename}/")):
        folders[:] = sorted(one for one in folders if not one.startswith("."))
        skipped.extend(f"{Path(folder, one).relative_to(root)}/" for one in folders if Path(folder, one).is_symlink())
        # Not a Path for each file, which is slow: `search` lists every file on each call.
        parts = Path(folder).relative_to(root).parts
        for one in (one for one in names if not one.startswith((".", "~$"))):  # ~$ is Word's lock file.
            if format_suffix(one) in suffixes and os.path.isfile(os.path.join(folder, one)):
                files.append((*parts, one))
            else:
                skipped.append(os.path.join(*parts, one))
    if not files:
        raise DataError(f"{name} is a folder with no document in it. These are read: {', '.join(suffixes)}.")
    if skipped:
        shown = ", ".join(sorted(skipped)[:_SKIPPED_NAMES_SHOWN]) + ", ..." * (len(skipped) > _SKIPPED_NAMES_SHOWN)
        logger.warning(
            "%s: %d skipped, as not known to be documents: %s. Pass a file by name to read it.",
            name,
            len(skipped),
            shown,
        )
    return [os.path.join(name, *file) for file in sorted(files)]
