"""The words with which programs report failure and success, and the levels of a log's records."""

import functools
import re

import numpy as np

from gistnlp.patterns import deferred

# Each pattern starts with plain letters, which `re` finds many times faster than it finds one of several.
_NONE_BEFORE = r"(?<!\b0 {0})(?<!\bno {0})(?<![-_/.]{0})(?<!-w{0})"
_NONE_AFTER = r"""(?![\w-]*+(?:["']? ?[:=] ?(?:0\b|null|none|nil|false|""|\[\]|\{\}|\r?$)|[./-]\w))"""
_COUNTED = [word + _NONE_BEFORE.format(word) + _NONE_AFTER for word in ("error", "fail", "exception")]
SIGNS = {
    "failure": [
        *_COUNTED,
        *("fatal", r"panic", "traceback", r"assert(?!ions)", r"abort", "segmentation fault", r"crash", "caused by"),
        *(r"not ok\b", "denied", "refused", "timed out", "out of memory", r"killed", "deadlock", "✗", "✘", "✖"),
    ],
    "complaint": [
        *("expected", r"actual\b", "cannot", "can't", "could not", "couldn't", "unable to", "not found", "no such"),
        *(
            "undefined",
            "unknown",
            "invalid",
            "missing",
            "does not",
            "not installed",
            "unavailable",
            r"must\b",
            "please",
        ),
    ],
    "raised": [
        r"error(?:\[\w+\])?: +\S",
        r"exception(?:: |\r?$| in thread)",
        "caused by: ",
        "panic: ",
        "panicked at",
        "fatal: ",
    ],
    "warning": ["warn", "deprecat"],
    "success": [r"ok\b(?<!\wok)(?<!not ok)", r"pass(?:ed)?\b", "success", "✓", "✔", r"exited with 0", r"done\b"],
    "exit": [r"exit(?:ed with| code| status|ed with code)?:? [1-9]", r"\*\*\* ", "err!", "build fail"],
    "location": [r":(?<=[a-z]:)\d+(?::|\)|\r?$)", r"line \d", r"\(\d+,\d+\)"],
    "command": [r"\n\$ "],
}
"""What each kind of sign looks like in lower case."""

_LEVELS = {
    3: ("FATAL", "CRITICAL", "PANIC", "EMERG"),
    2: ("ERROR", "SEVERE", "ERR"),
    1: ("WARN", "WARNING"),
    -1: ("INFO", "NOTICE", "DEBUG", "TRACE", "LOG"),
}
_BY_NAME = {name: level for level, names in _LEVELS.items() for name in names}
_BY_NAME |= {"F": 3, "E": 2, "W": 1, "I": -1, "D": -1, "50": 2, "40": 1, "30": -1, "20": -1, "5": 2, "4": 1, "2": -1}
_NAMES = "|".join(name for names in _LEVELS.values() for name in names)
_LEVEL = deferred(
    rf"""^([FEWI])\d{{4}}\ |(?=[FCPESWINDTL"\[ls\ ])(?:
        \b({_NAMES})\b | (?:\[|(?:level|severity|lvl)"?[:=]\ ?"?)((?i:{_NAMES})|[2-5]0)\b
      | (?:"\ |status"?[:=]\ ?)([245])\d\d\b | (?<=\d)\ ([FEWID])[\ /]
    )""",
    re.VERBOSE,
)


def lines_with(sign: str, lower: str, starts: np.ndarray) -> np.ndarray:
    """For each line that starts at one of `starts`, whether it has a sign of this kind."""
    ends = [match.end() - 1 for pattern in _compiled(sign) for match in pattern.finditer(lower)]
    found = np.zeros(len(starts) + 1, bool)
    found[starts.searchsorted(ends, "right")] = True
    return found[1:]


def level_of(line: str) -> int:
    """3 for a fatal record, 2 for an error, 1 for a warning, -1 for a lower level, and 0 for a line that names none."""
    match = _LEVEL.search(line)
    return _BY_NAME[match[match.lastindex or 0].upper()] if match else 0


@functools.cache
def _compiled(sign: str) -> list[re.Pattern[str]]:
    return [re.compile(pattern, re.MULTILINE) for pattern in SIGNS[sign]]
