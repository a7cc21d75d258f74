"""Logs and the output of commands, whose lines are kept whole."""

import re

from gistnlp.documents.blocks import Block
from gistnlp.documents.document import Document
from gistnlp.documents.format import Format, RawDocument
from gistnlp.documents.formats.indentation import Line, enclosing, text_lines, without_colour
from gistnlp.documents.formats.signs import RECORD_START, signs_of
from gistnlp.documents.kinds import LINE
from gistnlp.patterns import deferred

_BANNER = deferred(r"([_=-])\1{2,}+ .{1,200} \1{3,}+$|==> .+ <==$|commit [0-9a-f]{7,}|\$ \S|##\[group\]|Step \d+/\d+ ")
"""Matches a line that opens a section, such as a test's name or a command."""
_COLUMN_NAMES = deferred(r"(?=.*(?:  |\t))[A-Z%#][^\s\d]*+(?:\s+(?:[A-Z%#(][^\s]*+|on|1K-blocks)){2,}+$")
_BOX_RULE = deferred(r"[-=+| ]*[-=]{3}[ +|][-=+| ]*$")
_COLUMNS = deferred(r"\s*\S+.*?(?:  |\t| \| ).*?\S(?:  |\t| \| )\s*\S")
_NUMBERED_MATCH = deferred(r"\d+[:-](?!\d\d[:-])")
_GREP = deferred(r"[^\s:]*[\w][./][\w-]+[:-]|\d+[:-](?!\d)|--$")
_REPORT = deferred(
    r"""\s*(?:(?:not\ )?ok\ \d+\b | [✓✕✗✘]\ ) | .*\ \.\.\.\ (?:ok|FAIL(?:ED)?|ERROR|skipped\b.*)$
      | (?:[a-z][\w.-]*:?\ )?(?:warn(?:ing)?|error|info|notice|ERR!|WARN)[:\ ]
      | [^:]{1,40}:\s+\d[\w.,%]*(?:\ \S+)?$
    """,
    re.VERBOSE,
)
"""Matches a test's outcome, a tool's message or a named figure, any of which would pass for prose or for a turn."""
_FIELD_NAME = deferred(r"[\w-]+(?: [\w-]+)?\s*: ")
_GROUP_NAME = deferred(r"[^\W\d]\w*(?: \w+){0,2}$")
"""Matches a name, such as a test suite's, that says nothing without the lines beneath it."""
_LONGEST_RECORD = 6
"""A record of more lines is not kept whole just because one of its lines is."""
_BANNER_DEPTH = -2


@Format.register("lines")
@Format.register("log")
class LinesFormat(Format):
    """Logs, JSON Lines logs, stack traces, test and build output, column tables and grep's output."""

    suffixes, priority = (".log", ".jsonl", ".ndjson"), 10

    def accepts(self, raw: RawDocument) -> bool:
        signs = signs_of(raw)
        if signs.is_log or "\x1b[" in raw.opening:
            return signs.is_log or not signs.is_conversation
        if len(signs.lines) < 3 or signs.has_markup:
            return False
        if signs.share(_GREP) > 0.7 or signs.share(_REPORT) > 0.4:
            return True
        if signs.has_sentences and signs.prose_share > (0.02 if signs.has_headings else 0.4):
            return signs.share(RECORD_START) > 0.6 and not signs.is_conversation
        is_regular = signs.share(RECORD_START) > 0.6 or signs.share(_COLUMNS) > 0.7 or signs.repeated_share > 0.6
        return (is_regular or signs.odd_share > 0.4) and not raw.opening.startswith("# ") and not signs.is_conversation

    def read(self, raw: RawDocument) -> Document:
        lines = text_lines(raw.text)
        headers = _headers(lines)
        parents, stops = enclosing(_depths(lines, headers))
        blocks, record = [], range(0)
        for index, (line, parent) in enumerate(zip(lines, parents, strict=True)):
            if index >= record.stop and 1 < stops[index] - index <= _LONGEST_RECORD and index not in headers:
                record = range(index, stops[index])
            needs = (headers[index],) if index in headers and headers[index] != index else ()
            leads = headers.get(index) == index or (stops[index] > index + 1 and _is_title(line))
            blocks.append(Block(LINE, line.start, line.end, 0, needs, parent, record if index in record else (), leads))
        return Document(raw.text, tuple(blocks), is_prose=False, decoded=without_colour(raw.text))


def _is_title(line: Line) -> bool:
    return line.content.startswith("Traceback (") or bool(
        _BANNER.match(line.content) or _GROUP_NAME.match(line.content)
    )


def _depths(lines: list[Line], headers: dict[int, int]) -> list[int]:
    """A line belongs to the banner above it, to the record that it continues, and to a less indented line."""
    opening = lines[:200]
    has_records = bool(lines) and sum(bool(RECORD_START.match(line.content)) for line in opening[:20]) > 0
    has_records = has_records and bool(RECORD_START.match(lines[0].content) or RECORD_START.match(lines[-1].content))
    has_matches = 2 * sum(bool(_NUMBERED_MATCH.match(line.content)) for line in opening) > len(opening)
    stanzas = _stanzas(lines)
    depths: list[int] = []
    in_traceback = False
    for index, (_, _, content, indent, _) in enumerate(lines):
        if has_records and RECORD_START.match(content):
            depth = _BANNER_DEPTH if indent < 2 else indent
        elif index in stanzas:
            depth = _BANNER_DEPTH
        elif index in headers:  # Its columns may be flush right.
            depth = 0
        elif not indent and content[0] in "_=-c$#S" and _BANNER.match(content):
            depth = _BANNER_DEPTH + has_records
        elif has_matches:
            depth = int(bool(_NUMBERED_MATCH.match(content)) or content == "--")
        else:  # The exception that ends a Python traceback is not indented.
            depth = indent or int(in_traceback)
        in_traceback = content.startswith("Traceback (") or (in_traceback and indent > 0)
        depths.append(depth)
    return depths


def _stanzas(lines: list[Line]) -> set[int]:
    """Where records of `Name: value` lines begin, if blank lines part them and each opens with the same name."""
    name = _FIELD_NAME.match(lines[0].content) if lines else None
    if not name:
        return set()
    starts = {index for index, line in enumerate(lines) if line.follows_blank and line.content.startswith(name[0])}
    return starts if len(starts) > 1 else set()


def _headers(lines: list[Line]) -> dict[int, int]:
    """For each line of a table with columns, its header's index."""
    found: dict[int, int] = {}
    header = None
    for index, (_, _, content, _, follows_blank) in enumerate(lines[:-1]):
        is_first = follows_blank or lines[index - 1].content[0] in "$+"
        if is_first and not lines[index + 1].follows_blank and not _BOX_RULE.match(content):
            is_boxed = _BOX_RULE.match(lines[index + 1].content) and _COLUMNS.match(f"{content} | x")
            if is_boxed or (_COLUMN_NAMES.match(content) and not RECORD_START.match(content)):
                header = found[index] = index
        if lines[index + 1].follows_blank or lines[index + 1].content[0] == "$":
            header = None
        elif header is not None:
            found[index + 1] = header
    return found
