"""The mistakes that a user can make. Commands print them as one message and exit with status 2."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

__all__ = ["ArchiveError", "ConfigurationError", "DataError", "UserError"]


class UserError(Exception):
    """Something that the user can put right. The message says what, where and how."""


class ConfigurationError(UserError):
    """A config, an override or an argument is wrong."""


class DataError(UserError):
    """An input file or record is wrong."""


class ArchiveError(UserError):
    """An archive or a checkpoint cannot be opened."""


class NotInstalledError(UserError, ImportError):
    """Something needs the full package, and only gistnlp-lite is installed."""


_FULL_PACKAGE_MODULES = (
    *("_jsonnet", "cached_path", "filelock", "onnx", "overrides", "pycocoevalcap", "pydantic", "requests"),
    *("rich", "rouge_score", "sacrebleu", "safetensors", "scipy", "sklearn", "spacy", "torch", "urllib3"),
)


@contextmanager
def needing_full_package(what: str) -> Iterator[None]:
    """If the block imports a library that gistnlp-lite leaves out, say that `what` needs the full package."""
    try:
        yield
    except ModuleNotFoundError as error:
        if error.name not in _FULL_PACKAGE_MODULES:
            raise
        raise NotInstalledError(
            f"{what} needs the full package, gistnlp, because {error.name} is not part of gistnlp-lite. "
            "In a clone, run: pip uninstall gistnlp-lite && pip install ."
        ) from error


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that names the nearest choice, or all of them when none is near."""
    import difflib

    choices = sorted(choices)
    nearest = difflib.get_close_matches(word.lower(), choices, n=1)
    if nearest:
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose from: {', '.join(choices)}." if choices else "There is nothing to choose from."
