"""Importing the modules in which users register their own components."""

import importlib
import pkgutil
import sys
import traceback
from collections.abc import Iterable
from pathlib import Path

from gistnlp.errors import ConfigurationError

PLUGINS_FILE = ".gistnlp_plugins"


def import_plugins(names: Iterable[str] = ()) -> None:
    """Import `names` and the modules listed in `.gistnlp_plugins`, each with its submodules."""
    names = list(names)
    if (listing := Path(PLUGINS_FILE)).is_file():
        lines = listing.read_text(encoding="utf-8-sig", errors="replace").splitlines()
        names += filter(None, (line.partition("#")[0].strip() for line in lines))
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


def _import_tree(name: str) -> None:
    module = importlib.import_module(name)
    for child in pkgutil.iter_modules(getattr(module, "__path__", [])):
        if child.name != "__main__":
            _import_tree(f"{name}.{child.name}")
