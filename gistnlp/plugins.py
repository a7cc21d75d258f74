"""Importing the modules in which users register their own components, and no other code of the working directory."""

import importlib
import importlib.util
import logging
import os
import pkgutil
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gistnlp.errors import ConfigurationError

if TYPE_CHECKING:
    from gistnlp.registry import Registrable

logger = logging.getLogger(__name__)

PLUGINS_FILE = ".gistnlp_plugins"
NO_PLUGINS_VARIABLE = "GISTNLP_NO_PLUGINS"
"""Set this environment variable to 1, and `.gistnlp_plugins` is ignored."""

_is_list_ignored = ContextVar("is_list_ignored", default=False)


def import_plugins(names: Iterable[str]) -> None:
    """Import modules with their submodules. The working directory is searched only for one that is not installed."""
    for name in names:
        try:
            package = name.partition(".")[0]
            if package not in sys.modules and not importlib.util.find_spec(package):
                sys.path += {str(Path.cwd())} - set(sys.path)
                importlib.invalidate_caches()
            _import_tree(name)
        except Exception as error:  # A plugin can raise anything, and must not fail quietly.
            frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.name == "<module>"]
            where = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
            raise ConfigurationError(
                f"The plugin {name!r} could not be imported: {type(error).__name__}: {error}{where}. "
                "Name a module, without .py, that is installed or in the working directory."
            ) from error


def find_component(kind: "type[Registrable]", name: str) -> Callable[..., Any]:
    """`kind.by_name(name)`. If nothing has that name yet, the plugins in `.gistnlp_plugins` are imported first."""
    if name not in kind.list_available():
        import_listed_plugins()
    return kind.by_name(name)


def import_listed_plugins() -> None:
    """Import the modules that the working directory's `.gistnlp_plugins` lists, unless that file is to be ignored."""
    listing = Path(PLUGINS_FILE)
    if ignores_listed_plugins() or not listing.is_file():
        return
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
    import_plugins(names)


def ignores_listed_plugins() -> bool:
    return _is_list_ignored.get() or os.environ.get(NO_PLUGINS_VARIABLE, "").lower() not in ("", "0", "false")


@contextmanager
def without_listed_plugins() -> Iterator[None]:
    """Ignore `.gistnlp_plugins` inside this context."""
    token = _is_list_ignored.set(True)
    try:
        yield
    finally:
        _is_list_ignored.reset(token)


@contextmanager
def guarding_children() -> Iterator[None]:
    """Keep the working directory off the module path of each Python process that starts inside this context.

    `multiprocessing` starts its processes with `python -c`, which would import a `multiprocessing.py` from there.
    They also ignore `.gistnlp_plugins` if this process does.
    """
    variables = ["PYTHONSAFEPATH"] + [NO_PLUGINS_VARIABLE] * ignores_listed_plugins()
    before = {name: os.environ.get(name) for name in variables}
    os.environ.update(dict.fromkeys(variables, "1"))
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


def _import_tree(name: str) -> None:
    module = importlib.import_module(name)
    for child in pkgutil.iter_modules(getattr(module, "__path__", [])):
        if child.name != "__main__":
            _import_tree(f"{name}.{child.name}")
