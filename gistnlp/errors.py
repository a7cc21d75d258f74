"""The mistakes that a user can make. Commands print them as one message and exit with status 2."""

import difflib
from collections.abc import Iterable

__all__ = ["ArchiveError", "ConfigurationError", "DataError", "UserError"]


class UserError(Exception):
    """Something that the user can put right. The message says what, where and how."""


class ConfigurationError(UserError):
    """A config, an override or an argument is wrong."""


class DataError(UserError):
    """An input file or record is wrong."""


class ArchiveError(UserError):
    """An archive or a checkpoint cannot be opened."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that names the nearest choice, or all of them when none is near."""
    choices = sorted(choices)
    nearest = difflib.get_close_matches(word.lower(), choices, n=1)
    if nearest:
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose from: {', '.join(choices)}." if choices else "There is nothing to choose from."
