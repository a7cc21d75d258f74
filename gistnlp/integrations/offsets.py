"""Where kept spans stand in the source. A span gets offsets only if they are known to be right."""

import bisect
import contextlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from gistnlp.gist import KeptSpan

SPANS_KEY = "gist_spans"

SpanRecord = dict[str, Any]


class Stretch(NamedTuple):
    """`text[start:end]` of a retrieved text, which begins at `source_start` in the source."""

    start: int
    end: int
    source_start: int


def as_offset(value: Any) -> int | None:
    """A recorded position, which a vector store may return as a float or a string. Splitters give -1 for none."""
    with contextlib.suppress(TypeError, ValueError):
        if not isinstance(value, bool) and float(value).is_integer() and float(value) >= 0:
            return int(float(value))
    return None


def earlier_stretches(text: str, metadata: Mapping[str, Any]) -> list[Stretch] | None:
    """If gistnlp has shortened the text before, the spans that it kept then and that are still there."""
    if (spans := metadata.get(SPANS_KEY)) is None:
        return None
    stretches, position = [], 0
    for span in spans if isinstance(spans, list) else ():
        part = span.get("text") if isinstance(span, Mapping) else None
        if not isinstance(part, str) or (start := text.find(part, position)) < 0:
            continue
        position = start + len(part)
        if (source_start := as_offset(span.get("start"))) is not None:
            stretches.append(Stretch(start, position, source_start))
    return stretches


def span_records(spans: Iterable[KeptSpan], text: str, stretches: Sequence[Stretch]) -> list[SpanRecord]:
    """Each span's `text` and `score` and, if it lies within one of the sorted stretches, its `start` and `end`."""
    records = []
    for span in spans:
        offsets = {}
        index = bisect.bisect(stretches, span.start, key=lambda one: one.start) - 1
        if index >= 0 and span.end <= stretches[index].end:
            shift = stretches[index].source_start - stretches[index].start
            offsets = {"start": span.start + shift, "end": span.end + shift}
        records.append(offsets | {"score": span.score, "text": text[span.start : span.end]})
    return records
