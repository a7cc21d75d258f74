"""Refusing regular expressions that would tie up the server."""

import json
import re
import subprocess
import sys

from gistnlp.errors import ConfigurationError

_PLAIN_WORDS = re.compile(r"(\(\?i\))?[\w ,|-]{0,200}")
_TRIAL = """
import json, re, sys
patterns, texts = json.load(sys.stdin)
for pattern in patterns:
    try:
        compiled = re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        sys.exit(f"{pattern!a} is not a regular expression: {error}")
    for text in texts:
        for _ in compiled.finditer(text):
            pass
"""


def check_patterns(patterns: list[str], texts: list[str], seconds: float) -> None:
    """Try the patterns on the texts in a process that can be stopped.

    A pattern such as `(a+)+$` can backtrack for years, and `re` holds the GIL while it does.
    """
    if all(map(_PLAIN_WORDS.fullmatch, patterns)):
        return
    command = [sys.executable, "-I", "-S", "-W", "ignore", "-c", _TRIAL]
    try:
        trial = subprocess.run(
            command, input=json.dumps([patterns, texts]).encode(), capture_output=True, timeout=seconds
        )
    except subprocess.TimeoutExpired:
        raise ConfigurationError(
            f"keep: matching took more than {seconds:g} seconds. Simplify the pattern, and avoid nested repetition."
        ) from None
    if trial.returncode:
        raise ConfigurationError(f"keep: {trial.stderr.decode(errors='replace').strip()[-300:]}.")
