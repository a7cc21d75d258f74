"""The blocks of text that is not Markdown: prose, contracts, conversations and reStructuredText."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gistnlp.documents.blocks import Kind
from gistnlp.documents.formats.prose.outline import Outline
from gistnlp.documents.formats.prose.tables import PlainTables
from gistnlp.documents.kinds import CODE, HEADING, ITEM, PARAGRAPH, TURN
from gistnlp.language import ENGLISH
from gistnlp.patterns import deferred

_PARAGRAPH = deferred(r"^[^\S\n]*+\S.*+(?:\n[^\S\n]*+\S.*+)*+", re.MULTILINE)
MARKER = deferred(
    r"[ \t]*+([-*+•◦▪‣●○■·]|\d{1,3}[.)]|\d{1,2}(?:\.\d{1,2}){1,4}\.?(?=[ \t]++[A-Z\"“(])"
    r"|\(?(?:[a-z]|[ivx]{2,4}|\d{1,2})\)|\([A-Z]\)|[a-z]\.)[ \t]++(?=\S)"
)
_RULE = deferred(r"[ \t]*+([-=~^*#+_`])\1{2,}+[ \t]*+$", re.MULTILINE)
_SPECIAL_LINE = deferred(rf"\n(?:{MARKER.pattern}|[ \t]*+[-=~^*#+_`]{{3}})")
_BEFORE_AN_ITEM = deferred(r"(?:[.:;!?]|[,;] (?:and|or))\s*$")
_BEFORE_CODE = deferred(r"(?:^|\n) *\.\. (?:code|code-block|sourcecode|parsed-literal)::|^(?! *\.\. )(?s:.*)::\s*$")
_CODE_SIGN = deferred(r"[={}_$]|\w\(|;\s*$| --?[a-z]", re.MULTILINE)
_PLAIN_WORD = deferred(r"""(?<!\S)["'“‘(_]?[^\W\d_]++(?:[-'’][^\W\d_]++)*+[.,;:!?"'”’)_]*+(?!\S)""")
_SHORT_LINE = 40
_LONGEST_HEADING = 90


class _Part(NamedTuple):
    """A paragraph or some of its lines, before its neighbours are known."""

    kind: Kind
    start: int
    end: int
    prefix_end: int
    marker: str = ""
    """An item's bullet or number, or the character that underlines a heading."""


class _OpenItem(NamedTuple):
    indent: int
    style: str
    marker: str
    block: int
    parent: int | None


def looks_like_code(text: str) -> bool:
    """Whether indented text is a program or a command, rather than a quotation."""
    return bool(_CODE_SIGN.search(text)) and len(_PLAIN_WORD.findall(text)) < 0.7 * len(text.split())


def add_plain(outline: Outline, start: int, end: int, turns: dict[int, int], *, guess_headings: bool = True) -> None:
    """Add the blocks of `outline.text[start:end]`. `turns` is what `speaker_labels` found."""
    underlines: dict[str, int] = {}
    for first, last in PlainTables(outline, turns).between(start, end):
        _add_parts(outline, list(_parts(outline.text, first, last, turns)), underlines, guess_headings)


def _add_parts(outline: Outline, parts: list[_Part], underlines: dict[str, int], guess_headings: bool) -> None:
    text = outline.text
    items: list[_OpenItem] = []
    for index, part in enumerate(parts):
        kind, first, last, prefix_end, marker = part
        level = 0
        if kind is HEADING:
            level = underlines.setdefault(marker, len(underlines) + 1)
        elif guess_headings and last - first <= _LONGEST_HEADING and index + 1 < len(parts):
            level = _heading_level(text, part, parts[index + 1], items)
        if level:
            items.clear()
            outline.add(HEADING, first, last, prefix_end, level=len(underlines) * (kind is not HEADING) + level)
        elif kind is ITEM:
            _add_item(outline, part, items)
        else:
            while items and items[-1].indent >= _indent(text, first):
                items.pop()
            first = prefix_end if kind is PARAGRAPH and not items else first
            outline.add(kind, first, last, prefix_end, items[-1].block if items else None)


def _indent(text: str, line_start: int) -> int:
    head = text[line_start : line_start + 80].expandtabs(4)
    return len(head) - len(head.lstrip())


def _parts(text: str, start: int, end: int, turns: dict[int, int]) -> Iterator[_Part]:
    code: _Part | None = None
    margin, announces_code = 0, False  # Of the last paragraph that was not code.
    for paragraph in _PARAGRAPH.finditer(text, start, end):
        first, last = paragraph.span()
        lines = paragraph[0]
        indent = _indent(text, first) if lines[0].isspace() else 0
        is_indented_code = indent > margin and (
            announces_code or (indent >= 4 and not MARKER.match(lines) and (code or looks_like_code(lines)))
        )
        if is_indented_code or lines.startswith(">>> ", indent):
            code = _Part(CODE, code.start if code else first, last, code.start if code else first)
            continue
        if code:
            yield code
        code, margin, announces_code = None, indent, "::" in lines and bool(_BEFORE_CODE.search(lines))
        if "\n" in lines and (turns or _SPECIAL_LINE.search(f"\n{lines}") or _opens_with_title(text, first, last)):
            yield from _split(text, first, last, turns)
        elif "\n" in lines or not _RULE.match(lines):
            yield _part(text, first, last, turns)
    if code:
        yield code


def _part(text: str, start: int, end: int, turns: dict[int, int]) -> _Part:
    if start in turns:
        return _Part(TURN, start, end, min(turns[start], end))
    if marker := MARKER.match(text, start, end):
        return _Part(ITEM, start, end, marker.end(), marker[1])
    return _Part(PARAGRAPH, start, end, end - len(text[start:end].lstrip()))


def _split(text: str, start: int, end: int, turns: dict[int, int]) -> Iterator[_Part]:
    """The items, turns and headings of a paragraph, with the prose between them."""
    opened = position = start
    previous, in_list, after_title = "", False, False
    for line in text[start:end].split("\n"):
        line_end = position + len(line)
        marker = MARKER.match(line)
        # A number can also open a line because a sentence was wrapped there.
        is_item = marker and (
            in_list or len(marker[1]) == 1 or len(previous) < _SHORT_LINE or _BEFORE_AN_ITEM.search(previous[-12:])
        )
        if rule := _RULE.match(line):
            if opened < position:
                part = _part(text, opened, position - 1, turns)
                is_title = position - opened == len(previous) + 1 and len(previous.strip()) <= _LONGEST_HEADING
                yield _Part(HEADING, opened, line_end, part.prefix_end, rule[1]) if is_title else part
            opened, in_list, after_title = line_end + 1, False, False
        elif position == opened or is_item or after_title or position in turns:
            if opened < position:
                yield _part(text, opened, position - 1, turns)
            opened, in_list = position, bool(marker)
            after_title = position not in turns and _opens_with_title(text, position, end)
        previous, position = line, line_end + 1
    if opened < end:
        yield _part(text, opened, end, turns)


def _opens_with_title(text: str, start: int, end: int) -> bool:
    """Whether the line at `start` is a title in capitals or with a number, with its text directly beneath it."""
    line_end = text.find("\n", start, min(end, start + _LONGEST_HEADING * 2 // 3))
    if line_end < 0 or not (following := text[line_end + 1 : line_end + 20].lstrip())[:1].isupper():
        return False
    line = text[start:line_end]
    if (marker := MARKER.match(line)) and marker[1][0].isdigit():
        return _is_title_case(line[marker.end() :])
    return line.isupper() and not following.isupper() and _is_title_case(line)


def _is_title_case(line: str) -> bool:
    words = re.findall(r"(?<!\w)[^\W\d_][\w'’-]*", line)
    in_capitals = all(word[0].isupper() or word in ENGLISH.stop_words for word in words)
    return bool(words) and words[0][0].isupper() and in_capitals and line.rstrip()[-1] not in ",;!?\"”'’"


def _heading_level(text: str, part: _Part, following: _Part, items: list[_OpenItem]) -> int:
    """The level of a short line that stands as a heading, or 0."""
    line = text[part.prefix_end : part.end].rstrip()
    if "\n" in line or part.kind not in (PARAGRAPH, ITEM) or line.endswith(":"):
        return 0
    is_title = _is_title_case(line)
    reads_as_one = line[0].isupper() and line[-1].isalnum() and len(line.split()) <= 8 and ": " not in line
    leads_prose = following.kind is PARAGRAPH and following.end - following.start > 2 * len(line)
    if part.kind is PARAGRAPH:
        is_heading = (is_title and line[-1] != "." and ": " not in line) or (reads_as_one and leads_prose)
        return int(is_heading)
    style = _style(part.marker)
    in_a_list = style == _style(following.marker) or any(item.style == style for item in items[-1:])
    leads_clause = leads_prose or following.marker.startswith(part.marker)
    if not part.marker[0].isdigit() or in_a_list or not (is_title or (reads_as_one and leads_clause)):
        return 0
    return 2 + part.marker.rstrip(".").count(".")


def _style(marker: str) -> str:
    """What the markers of one list share: `1.1` for `4.2`, and `(a)` for `(c)`."""
    return re.sub(r"[a-z]+", "a", re.sub(r"\d+", "1", marker))


def _add_item(outline: Outline, part: _Part, items: list[_OpenItem]) -> None:
    """Nest an item by its indentation or, as contracts do, by the style of its marker."""
    indent, style = _indent(outline.text, part.start), _style(part.marker)
    if style.strip("().") == "a" and re.fullmatch("[ivx]+", letters := part.marker.strip("().")):
        before = part.marker.replace(letters, chr(ord(letters[0]) - 1))
        style = style if any(item.marker == before for item in items) else "roman"  # (i) may also follow (h).
    while items and items[-1].indent > indent + 1:
        items.pop()
    siblings = [place for place, item in enumerate(items) if item.style == style and item.indent >= indent - 1]
    if siblings:
        parent = items[siblings[0]].parent
        del items[siblings[0] :]
    elif items and items[-1].indent < indent:
        parent = items[-1].block
    else:
        parent = outline.governor()
    items.append(_OpenItem(indent, style, part.marker, len(outline.blocks), parent))
    outline.add(ITEM, part.start, part.end, part.prefix_end, parent)
