"""The blocks of Markdown."""

import functools
import itertools
import re
from typing import TYPE_CHECKING

from gistnlp.documents.document import blanked
from gistnlp.documents.formats.prose.outline import Outline
from gistnlp.documents.formats.prose.plain import add_plain, looks_like_code
from gistnlp.documents.inline import HTML_TAG, comments
from gistnlp.documents.kinds import CODE, FENCE, HEADER, HEADING, ITEM, PARAGRAPH, ROW, SOURCE
from gistnlp.patterns import deferred

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_FRONT_MATTER = deferred(r"(---|\+\+\+) *\n[\w-]+ ?[:=](?:.*+\n){1,200}?(?:\1|\.\.\.) *$", re.MULTILINE)
_TITLE = deferred(r"""^title ?[:=] *["']?(.*?)["']? *$""", re.MULTILINE | re.IGNORECASE)
_RAW_HTML = deferred(r"<(?=(script|pre|style|textarea)\b|!--)", re.IGNORECASE)
_SPACE = deferred(r"\s*+")
_LONGEST_LISTING = 15
"""A fence of more lines may be kept in part."""
_DEFINITION = r" {0,3}\[[^\[\]\n^]++\]: ++<?(?:\w++:|[\w-]*+[./#])\S++(?: ++[\"'(].*+)? *+"
_DEFINITIONS = deferred(rf"(?:{_DEFINITION}(?:\n|$))++")
_FENCE = r"[ \t]*+(?:```|~~~)(?![`~])|\n[ \t]*+(?:`{4,}+\w*+|~{4,}+\w++) *+\n"
_SURE_SIGN = deferred(rf"\n(?:#{{1,6}} ++\S|{_FENCE})")
_OTHER_SIGN = deferred(rf"\n(?:> |<!--|[ \t]*+(?=[-: ]*+\|)[|: ]*+-[-|: ]*+(?:\n|$)|{_DEFINITION}(?:\n|$))")
_CONTAINERS = deferred(r"(?:[ \t]*+(?:>|(?:[-*+]|\d{1,9}[.)])(?=\s)))*+\s*+(?:\[[ xX]\] ++)?")
_QUOTES = deferred(r"[\s>]*+")
_HASHES = deferred(r"[^#]*+#++[ \t]*+")
_BOLD_LINE = deferred(r"\*\*[^*\n]{1,80}(?<![.!?:,])\*\*\s*")
_VERBATIM_HTML = deferred(r"[\s>]*+<(?:pre|script|style|textarea|table)\b", re.IGNORECASE)
_LETTER = deferred(r"[^\W\d_]")
_LINE_TAIL = deferred(r"^([^A-Za-z`~<|\n]*+[A-Za-z])[^|>\n]++$", re.MULTILINE)
"""Text after a line's first letter cannot change the blocks, except in tables and HTML, so it is cut for speed."""
_LONGEST_HEADING = 300
"""A longer paragraph above a line of dashes is prose above a rule."""


def is_markdown(text: str) -> bool:
    """Whether `text` has blocks that only Markdown has. Lists and underlined headings are also plain text."""
    text = f"\n\n{text}"
    return bool(_SURE_SIGN.search(text) or _OTHER_SIGN.search(text) or _FRONT_MATTER.match(text, 2))


@functools.cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Without the rule for link definitions, a line such as `[Ann]: Yes` is not taken for one.
    return MarkdownIt("commonmark", {"maxNesting": 40}).enable("table").disable(["inline", "reference"])


def _without_open_html(source: str) -> str:
    """A script or a comment that is never closed would hide all the rest, so the parser is shown text in its place."""
    ends = functools.cache(lambda tag: source.lower().rfind(f"</{tag}>" if tag else "-->"))
    return _RAW_HTML.sub(lambda match: "<" if ends((match[1] or "").lower()) > match.start() else "x", source)


def add_fenced(outline: Outline, start: int, end: int, parent: int | None) -> None:
    """Add fenced code. In a long listing, each line needs both fences, and brings the whole listing if that fits."""
    lines = outline.text[start:end].rstrip().split("\n")
    if len(lines) <= _LONGEST_LISTING + 2:
        outline.add(CODE, start, end, start, parent)
        return
    starts = itertools.accumulate((len(line) + 1 for line in lines), initial=start)
    spans = [(first, first + len(line.rstrip())) for first, line in zip(starts, lines, strict=False) if line.strip()]
    opening = outline.add(CODE, *spans[0], start, parent)
    whole = range(opening, opening + len(spans))
    outline.link(opening, needs=(whole[-1],), leads=True)
    line = outline.blocks[opening]._replace(kind=SOURCE, needs=(opening,), wants=whole, leads=False)
    outline.blocks += [line._replace(start=first, end=last) for first, last in spans[1:]]
    outline.blocks[-1] = outline.blocks[-1]._replace(kind=FENCE, leads=True)


class MarkdownReader:
    """Adds the blocks of `outline.text`. `turns` is what `speaker_labels` found."""

    def __init__(self, outline: Outline, turns: dict[int, int]) -> None:
        self.outline, self.text, self.turns = outline, outline.text, turns
        front_matter = _FRONT_MATTER.match(self.text)
        self.done = front_matter.end() if front_matter else 0
        if front_matter:
            outline.hidden.append((0, self._after(_SPACE, self.done, len(self.text))))
            outline.title = title[1] if (title := _TITLE.search(front_matter[0][:5000])) else ""
        self.source = _without_open_html(self.text[self.done :])
        lengths = (len(line) + 1 for line in self.source.split("\n"))
        self.line_starts = list(itertools.accumulate(lengths, initial=self.done))
        self.is_sure = bool(_SURE_SIGN.search(f"\n\n{self.text}"))
        self.lists: list[int | None] = []  # The parent of each open list's items.
        self.items: list[int | None] = []  # The first block of each open item, once it has one.
        self.header = 0

    def read(self) -> None:
        tokens = _parser().parse(_LINE_TAIL.sub(r"\1", self.source))
        self._hide(tokens)
        for token in tokens:
            if token.type.endswith("_list_open"):
                self.lists.append(self._parent() if self.items else self.outline.governor())
            elif token.type.endswith("_list_close"):
                self.lists.pop()
            elif token.type == "list_item_open":
                self.items.append(None)
            elif token.type == "list_item_close":
                self.items.pop()
            elif token.map and token.type.removesuffix("_open") in _LEAVES:
                self._read_leaf(token, *token.map)
        self._skip_to(len(self.text))

    def _hide(self, tokens: list["Token"]) -> None:
        """Blank out comments and link definitions, with the white space that would be left over."""
        for token in tokens:
            if token.map and token.type in ("paragraph_open", "heading_open", "html_block", "tr_open"):
                start, end = (min(self.line_starts[line], len(self.text)) for line in token.map)
                if not token.level and _DEFINITIONS.fullmatch(self.text, start, end):
                    self.outline.hidden.append((start, end))
                elif not _VERBATIM_HTML.match(token.content):
                    for first, last in comments(self.text, start, end):
                        if first == start and not self.text[last:end].strip():
                            last = self.text.rfind("\n", last, self._after(_SPACE, last, len(self.text))) + 1 or last
                        elif first > start and self.text[first - 1] == " ":
                            first -= 1
                        self.outline.hidden.append((first, last))
        self.text = self.outline.text = blanked(self.text, self.outline.hidden)

    def _read_leaf(self, token: "Token", first_line: int, end_line: int) -> None:
        start = self.line_starts[first_line]
        if start < self.done:  # The header's row, which was added with its rule.
            return
        self._skip_to(start)
        self.done = min(self.line_starts[end_line + (token.type == "thead_open")], len(self.text))
        count = len(self.outline.blocks)
        if self.text[start : self.done].strip():
            _LEAVES[token.type.removesuffix("_open")](self, token, start, self.done)
        if len(self.outline.blocks) > count:
            self.items = [count if item is None else item for item in self.items]

    def _skip_to(self, start: int) -> None:
        """Keep what the parser passed over, as it does with lists that are nested too deeply."""
        if _LETTER.search(self.text, self.done, start):
            add_plain(self.outline, self.done, start, {}, guess_headings=False)

    def _parent(self) -> int | None:
        if not self.items:
            return None
        return self.lists[len(self.items) - 1] if self.items[-1] is None else self.items[-1]

    def _after(self, prefix: re.Pattern[str], start: int, end: int) -> int:
        match = prefix.match(self.text, start, end)
        return match.end() if match else start

    def _paragraph(self, token: "Token", start: int, end: int) -> None:
        if self.items and self.items[-1] is None:
            self.outline.add(ITEM, start, end, self._after(_CONTAINERS, start, end), self._parent())
        elif token.level:
            self.outline.add(PARAGRAPH, start, end, self._after(_QUOTES, start, end), self._parent())
        elif _BOLD_LINE.fullmatch(self.text, start, end):
            self.outline.add(HEADING, start, end, start, level=7)
        else:
            add_plain(self.outline, start, end, self.turns, guess_headings=False)

    def _heading(self, token: "Token", start: int, end: int) -> None:
        has_hashes = token.markup[0] == "#"
        if has_hashes or end - start <= _LONGEST_HEADING:
            prefix_end = self._after(_HASHES if has_hashes else _CONTAINERS, start, end)
            self.outline.add(HEADING, start, end, prefix_end, self._parent(), level=int(token.tag[1]))
        else:
            self._paragraph(token, start, self.text.rindex("\n", start, end - 1))

    def _fence(self, token: "Token", start: int, end: int) -> None:
        lines = self.text[start:end].rstrip().split("\n")
        if len(lines) < 2 or not lines[-1].lstrip("> \t").startswith(token.markup):
            # A fence that is never closed would make one block of all the rest.
            add_plain(self.outline, min(start + len(lines[0]) + 1, end), end, self.turns)
        else:
            add_fenced(self.outline, start, end, self._parent())

    def _indented(self, token: "Token", start: int, end: int) -> None:
        if self.is_sure or looks_like_code(self.text[start:end]):
            index = self.outline.add(CODE, start, end, start, self._parent())
            # Without the text above it, it would join the list or the code before that.
            self.outline.link(index, needs=(index - 1,) if index else ())
        else:
            add_plain(self.outline, start, end, self.turns)

    def _html(self, token: "Token", start: int, end: int) -> None:
        if _VERBATIM_HTML.match(token.content):
            self.outline.add(CODE, start, end, start, self._parent())
        elif re.search(r"\w", HTML_TAG.sub("", self.text[self._after(_CONTAINERS, start, end) : end])):
            self._paragraph(token, start, end)

    def _header(self, token: "Token", start: int, end: int) -> None:
        self.header = self.outline.add(HEADER, start, end, start, self._parent())

    def _row(self, token: "Token", start: int, end: int) -> None:
        self.outline.add(ROW, start, end, start, self.header)
        self.outline.link(self.header, leads=True)


_LEAVES = {
    "paragraph": MarkdownReader._paragraph,
    "heading": MarkdownReader._heading,
    "fence": MarkdownReader._fence,
    "code_block": MarkdownReader._indented,
    "html_block": MarkdownReader._html,
    "thead": MarkdownReader._header,
    "tr": MarkdownReader._row,
}
