"""The part of a document that an agent asks for. Each function returns that text, and then notes on it."""

import bisect
import re

from gistnlp.documents import Document
from gistnlp.errors import ConfigurationError
from gistnlp.gist import CutOptions, Gist
from gistnlp.gist.selection.budget import Budget

Range = str | int | list[int]

_RANGE = re.compile(r"\D*(\d{1,12})(?:\s*([-–:,]|\.\.|to)\s*(\d{0,12}))?\D*")
_LISTED_PLACES = 30
_LONGEST_TOKEN = 100


def cut_excerpt(gist: Gist, document: Document, options: CutOptions) -> list[str]:
    """The best part within a budget, and which lines or pages it comes from."""
    selection = gist.cut([document], options)
    unit = "page" if document.locate(len(document.text)).page else "line"
    runs: list[list[int]] = []
    for span in selection.spans:
        first, last = (_number(document, unit, offset) for offset in (span.start, span.end - 1))
        if runs and first <= runs[-1][1] + 1:
            runs[-1][1] = max(last, runs[-1][1])
        else:
            runs.append([first, last])
    places = [str(first) if first == last else f"{first}-{last}" for first, last in runs[:_LISTED_PLACES]]
    shown = ", ".join(places + ["…"] * (len(runs) > _LISTED_PLACES)) or "none"
    note = f"From {unit}s {shown}, of {_last(document, unit)}."
    return [selection.text, "\n".join([note, *selection.warnings])]


def range_excerpt(document: Document, unit: str, wanted: Range, options: CutOptions) -> list[str]:
    """A range of lines or pages, unchanged, or as many whole lines of it as fit in the budget."""
    if not (total := _last(document, unit)):
        raise ConfigurationError(f"{document.name} has no pages. Ask for lines.")
    if not (match := _RANGE.fullmatch(str(wanted))):
        raise ConfigurationError(f'{wanted!r} is not a range. Write it as "14-320".')
    first, last = int(match[1]), int(match[3] or total) if match[2] else int(match[1])
    if not 1 <= first <= min(last, total):
        raise ConfigurationError(f"There are no {unit}s {first}-{last}: {document.name} has {unit}s 1-{total}.")
    offsets = range(len(document.text))
    start, end = (bisect.bisect(offsets, one, key=lambda at: _number(document, unit, at)) for one in (first - 1, last))
    budget = Budget(options)
    limit = budget.limit([])
    stops = range(start + 1, min(end, start + _LONGEST_TOKEN * int(limit)) + 1)
    stop, notes = end, list(document.warnings)
    if len(stops) < end - start or budget.total([document.shown(start, end)], limit) > limit:
        stop = start + bisect.bisect(stops, limit, key=lambda at: budget.total([document.shown(start, at)], limit))
        stop = document.text.rfind("\n", start, stop) + 1 or stop
        notes.append(f"The budget is spent. Raise tokens, or go on at {unit} {_number(document, unit, stop)}.")
    return [document.shown(start, stop), *notes]


def _number(document: Document, unit: str, offset: int) -> int:
    """The page or the line of a character. A converted file without lines of its own has those of its text."""
    if unit == "page":
        return document.locate(offset).page or 0
    return (document.places and document.locate(offset).line) or document.lines.number(offset)


def _last(document: Document, unit: str) -> int:
    return _number(document, unit, len(document.text.rstrip()))
