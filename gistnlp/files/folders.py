"""Finding the files in folders, by ripgrep's conventions."""

import logging
import os
import re
from collections.abc import Collection, Iterable, Iterator

from gistnlp.errors import DataError
from gistnlp.files.ignoring import IgnoreRules
from gistnlp.files.text import input_path
from gistnlp.paths import StrPath, is_remote

logger = logging.getLogger(__name__)

_COMPRESSED_OR_NUMBERED = re.compile(r"(\.\d+)?(\.gz|\.xz|\.bz2)?\Z")
_NAMES_SHOWN = 5


def format_suffix(name: StrPath) -> str:
    """The suffix that names a file's format: `.md` for `Notes.MD.gz`, and `.log` for `app.log.2`."""
    return os.path.splitext(_COMPRESSED_OR_NUMBERED.sub("", os.path.basename(name).lower()))[1]


def expand_folders(paths: Iterable[StrPath], suffixes: Collection[str], no_ignore: bool = False) -> list[str]:
    """Replace each folder by its `folder_files`. Other paths are kept as given."""
    found = []
    for name in (os.fspath(path) for path in paths):
        is_folder = name != "-" and not is_remote(name) and input_path(name).is_dir()
        found += folder_files(name, suffixes, no_ignore) if is_folder else [name]
    return found


def folder_files(folder: str, suffixes: Collection[str], no_ignore: bool = False, flat: bool = False) -> list[str]:
    """The paths of a folder's files that have one of the `suffixes`, at any depth, sorted.

    Hidden and ignored files are left out. A warning names the other entries that are left out, such as links.

    Args:
        folder: Its name begins each path.
        suffixes: As `format_suffix` gives them.
        no_ignore: Also list `node_modules`, and what `.gitignore`, `.ignore` and `.rgignore` exclude.
        flat: List what a shell's `folder/*` does: no subfolder's files, but links and ignored files too.
    """
    root = os.path.join(os.path.realpath(input_path(folder)), "")
    rules = None if no_ignore or flat else IgnoreRules.above(root)
    files, skipped, ignored = [], [], 0
    for entry, is_ignored in _entries(root, rules, flat):
        name = entry.path.removeprefix(root)
        if is_ignored:
            ignored += 1
        elif format_suffix(entry.name) in suffixes and entry.is_file(follow_symlinks=flat):
            files.append(os.path.join(folder, name))
        else:
            skipped.append(name + (" (a link)" if entry.is_symlink() else "/" if entry.is_dir() else ""))
    shown = ", ".join(skipped[:_NAMES_SHOWN]) + ", ..." * (len(skipped) > _NAMES_SHOWN)
    if skipped:
        logger.warning("%s: %d skipped: %s. Pass a file by name to read it.", folder, len(skipped), shown)
    if not files:
        advice = "--no-ignore adds those that are ignored" if ignored else f"These are read: {', '.join(suffixes)}"
        raise DataError(f"{folder} is a folder with no document in it. {advice}.")
    return files


def _entries(root: str, rules: IgnoreRules | None, flat: bool) -> Iterator[tuple[os.DirEntry[str], bool]]:
    """Each visible entry that is not a folder to descend into, in order, and whether it is ignored."""
    pending = _listed(root, rules)
    while pending:
        entry, rules = pending.pop()
        is_folder = entry.is_dir(follow_symlinks=False)
        is_ignored = rules is not None and rules.ignores(entry.path, is_folder)
        if is_folder and not (is_ignored or flat) and os.access(entry, os.R_OK | os.X_OK):
            pending += _listed(entry.path, rules)
        else:
            yield entry, is_ignored


def _listed(folder: str, rules: IgnoreRules | None) -> list[tuple[os.DirEntry[str], IgnoreRules | None]]:
    entries = sorted(os.scandir(folder), key=lambda entry: entry.name, reverse=True)
    rules = rules and rules.inside(folder)
    return [(entry, rules) for entry in entries if not entry.name.startswith((".", "~$"))]  # ~$ is Word's lock file.
