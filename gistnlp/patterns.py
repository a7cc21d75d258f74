"""Regular expressions that are compiled when they are first used."""

import re
from typing import Any, cast


class _Deferred:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        setattr(self, name, getattr(re.compile(self.pattern, self._flags), name))
        return getattr(self, name)


def deferred(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """As `re.compile`. A command uses few of the formats' patterns, and compiling them all would slow its start."""
    return cast(re.Pattern[str], _Deferred(pattern, flags))
