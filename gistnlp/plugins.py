"""Importing the modules in which users register their own components."""

import importlib
import logging
import os
import pkgutil
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from gistnlp.errors import ConfigurationError

logger = logging.getLogger(__name__)

PLUGINS_FILE = ".gistnlp_plugins"
NO_PLUGINS_VARIABLE = "GISTNLP_NO_PLUGINS"
"""Set this environment variable to 1, and `.gistnlp_plugins` is ignored."""


def import_plugins(names: Iterable[str] = ()) -> None:
    """Import `names` and the modules listed in the working directory's `.gistnlp_plugins`, with their submodules."""
    names = [*names, *_listed()]
    if names and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
        importlib.invalidate_caches()
    for name in names:
        try:
            _import_tree(name)
        except Exception as error:  # A plugin can raise anything, and must not fail quietly.
            frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.name == "<module>"]
            where = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
            raise ConfigurationError(
                f"The plugin {name!r} could not be imported: {type(error).__name__}: {error}{where}. "
                "Name a module, without .py, that is installed or in the working directory."
            ) from error


@contextmanager
def without_listed_plugins() -> Iterator[None]:
    """Ignore `.gistnlp_plugins` inside this context, in every thread and in the processes that it starts."""
    before = os.environ.get(NO_PLUGINS_VARIABLE)
    os.environ[NO_PLUGINS_VARIABLE] = "1"
    try:
        yield
    finally:
        if before is None:
            del os.environ[NO_PLUGINS_VARIABLE]
        else:
            os.environ[NO_PLUGINS_VARIABLE] = before


def _listed() -> list[str]:
    listing = Path(PLUGINS_FILE)
    if os.environ.get(NO_PLUGINS_VARIABLE, "").lower() not in ("", "0", "false") or not listing.is_file():
        return []
    lines = listing.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    names = [name for line in lines if (name := line.partition("#")[0].strip())]
    if new := [name for name in names if name not in sys.modules]:
        # This runs code, so a script that shows only warnings must hear of it too.
        logger.log(
            logging.INFO if logger.isEnabledFor(logging.INFO) else logging.WARNING,
            "Importing the plugins that %s lists: %s. To ignore that file, pass --no-plugins or set %s=1.",
            listing.absolute(),
            ", ".join(new),
            NO_PLUGINS_VARIABLE,
        )
    return names


def _import_tree(name: str) -> None:
    module = importlib.import_module(name)
    for child in pkgutil.iter_modules(getattr(module, "__path__", [])):
        if child.name != "__main__":
            _import_tree(f"{name}.{child.name}")
