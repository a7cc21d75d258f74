"""Escaping users' text, and formatting metrics."""

import html
import re

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]|\r(?!\n)")
_NOT_FRACTIONS = ("loss", "perplexity", "kl")


def printable(text: str) -> str:
    """`text` with its control characters escaped, so that it is safe to print on a terminal."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def escaped(value: object) -> str:
    """Any value as a string that is safe to put in HTML."""
    return html.escape(printable(str(value)))


def shown_value(metric: str, value: float) -> float:
    """A metric on the scale that people see: fractions times 100, as in papers. Losses are unchanged."""
    return value if metric.endswith(_NOT_FRACTIONS) else 100 * value


def format_metric(metric: str, value: float) -> str:
    """A metric as tables show it."""
    return format(shown_value(metric, value), ".3f" if metric.endswith(_NOT_FRACTIONS) else ".1f")


def format_spread(metric: str, mean: float, deviation: float | None) -> str:
    """A metric's mean over several runs, with its standard deviation if it has one."""
    return " ± ".join(format_metric(metric, value) for value in (mean, deviation) if value is not None)
