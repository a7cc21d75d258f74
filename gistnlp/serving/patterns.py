"""Clients' regular expressions, which must not tie up the server."""

import itertools
import math
import time
from collections.abc import Iterator

import regex

from gistnlp.errors import ConfigurationError

_MAX_SIZE = 100_000
"""The most matches in a text, and the most characters of a pattern once its repetitions are written out."""


class TimedPattern:
    """A compiled pattern whose matching, over all the texts that it is given, stops with an error after `seconds`."""

    def __init__(self, pattern: str, seconds: float) -> None:
        # Compiling writes out the minimum count of each repetition, and has no time limit. Verbose mode can hide one.
        counts = regex.findall(r"(\)?)\{0*([1-9]\d{0,9})", pattern.replace(")+", "){1"))
        size = len(pattern) + sum(int(count) for _, count in counts)
        size *= math.prod(int(count) + 1 for is_group, count in counts[:2000] if is_group)
        if size > _MAX_SIZE or len(pattern) > 2000 or regex.search(r"\(\?[\w-]*x[\w-]*[:)]", pattern):
            raise ConfigurationError(f"keep: {pattern[:50]!r} is too large, or is in verbose mode. Simplify it.")
        try:
            self._compiled, self._seconds = regex.compile(pattern, cache_pattern=False), seconds
        except (regex.error, ValueError, KeyError, RecursionError) as error:
            raise ConfigurationError(f"keep: {pattern!r} is not a regular expression: {error}.") from error

    def finditer(self, text: str) -> Iterator[regex.Match[str]]:
        """The matches in a text. Other threads run meanwhile."""
        start = time.thread_time()
        try:
            found = self._compiled.finditer(text, timeout=max(self._seconds, 0), concurrent=True)
            matches = list(itertools.islice(found, _MAX_SIZE + 1))
        except (TimeoutError, MemoryError):
            raise ConfigurationError("keep: matching took too long. Simplify the pattern.") from None
        if len(matches) > _MAX_SIZE:
            raise ConfigurationError(f"keep: there are over {_MAX_SIZE:,} matches. Narrow the pattern.")
        self._seconds -= time.thread_time() - start
        return iter(matches)
