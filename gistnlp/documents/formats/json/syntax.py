"""Finding the parts of a text that is known to be valid JSON, and reading its strings in place."""

import functools
import json
import re
from collections.abc import Callable

from gistnlp.language import Language, Span
from gistnlp.patterns import deferred

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_SCALAR = rf"({_STRING}|[^\s,\[\]{{}}]++|(?=[\[{{]))"
_MEMBER = {"[": re.compile(rf"\s*+,?\s*+(){_SCALAR}"), "{": re.compile(rf"\s*+,?\s*+({_STRING})\s*+:\s*+{_SCALAR}")}
_CLOSER = deferred(r"\s*+[\]}]")
_ESCAPE = deferred(r"\\(?:u[dD][89abAB]..\\u[dD][c-fC-F]..|u....|.)", re.DOTALL)
_LINE = deferred(r"[^\n]+")
_DECODER = json.JSONDecoder(strict=False)


def walk(text: str, start: int, visit: Callable[[str, int, int, int], int]) -> tuple[int, int]:
    """Visit the members of the list or object at `start`, and return the end of the last one and its own end.

    `visit` takes a member's key in its quotes, its start, its value's start, and its end, which is 0 for a list or an
    object. It returns the end.
    """
    next_member, position = _MEMBER[text[start]].match, start + 1
    while member := next_member(text, position):
        position = visit(member[1], member.start(1), member.start(2), member.end() if member[2] else 0)
    closer = _CLOSER.match(text, position)
    assert closer
    return position, closer.end()


def value_end(text: str, start: int) -> int:
    """The end of the value at `start`."""
    return _DECODER.raw_decode(text, start)[1]


def short_value_end(text: str, start: int, longest: int) -> int:
    """The end of the list or object at `start`, or 0 if it has more than `longest` characters."""
    try:
        return start + _DECODER.raw_decode(text[start : start + longest])[1]
    except ValueError:
        return 0


def unescaped(text: str) -> str:
    """The text with its escapes undone, and padded so that offsets stay the same and no word ends inside one."""
    return _ESCAPE.sub(lambda escape: _padded(escape[0]), text) if "\\" in text else text


@functools.lru_cache(maxsize=1 << 14)
def _padded(escape: str) -> str:
    character = json.loads(f'"{escape}"')
    if character.isspace() or not character.isprintable():
        return ("\n" if character == "\n" else " ").rjust(len(escape))
    return character.rjust(len(escape), "\xad" if len(escape) > 2 else character)  # Soft hyphens join a word's letters.


def string_sentences(text: str, language: Language) -> list[Span]:
    """The sentences of a string's contents. Its lines are never joined, since it may hold a log or a listing."""
    return [
        (line.start() + start, line.start() + end)
        for line in _LINE.finditer(text)
        for start, end in language.sentences(line[0])
    ]
