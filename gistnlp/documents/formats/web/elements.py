"""Writing a tree of HTML elements as paragraphs, lists, code and tables."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

import lxml.etree
from lxml.etree import _Element as Element

from gistnlp.documents.formats.converted.styles import BOLD, FIXED, ITALIC, LOWERED, RAISED, STRUCK, styled, unstyled
from gistnlp.documents.formats.converted.tables import Cell
from gistnlp.documents.formats.converted.writer import Writer, cell_text, list_marker
from gistnlp.documents.formats.web.content import HEADINGS, Rank
from gistnlp.language import word_set

_LISTS = ("ul", "ol", "menu")
_BLOCKS = {*HEADINGS, *_LISTS} | word_set(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption figure "
    "footer form header hgroup hr legend li main nav p pre section summary table tbody td textarea tfoot th thead tr"
)
_STYLES = {"b": BOLD, "strong": BOLD, "i": ITALIC, "em": ITALIC, "sup": RAISED, "sub": LOWERED}
_STYLES |= dict.fromkeys(("s", "del", "strike"), STRUCK) | dict.fromkeys(("code", "kbd", "samp", "tt"), FIXED)
_SET_APART = re.compile(
    r"display\s*:\s*(?:block|inline-block|table-cell|list-item)|float\s*:\s*[lr]|(?:margin|padding)"
)
_LAYS_OUT = re.compile(r"display\s*:\s*(?:inline-)?(?:flex|grid)|(?:^|\s)(?:d-|inline-)?(?:flex|grid)(?:\s|$)")
_INFORMATIVE = re.compile(r"\d|(?:\S+\s+){4}\S")
_COPYRIGHT = re.compile(r"©|copyright|all rights reserved", re.IGNORECASE)
_STRAYS = (
    "(. | tbody | tr | */tr)/*[not(self::tr or self::td or self::th or self::caption or self::thead or self::tbody"
    " or self::tfoot or self::form[tr])][normalize-space()]"
)
"""Text that is in a table but in none of its cells."""
_LONGEST_LONE_CELL = 200


def write_element(root: Element, writer: Writer, ranks: Mapping[Element, Rank]) -> None:
    """Write an element and all that it holds."""
    _Flow(writer, ranks).walk(root)


class _Flow:
    """Collects inline text, and writes it at the edge of each block. Without a writer, it is all one cell's text."""

    def __init__(self, writer: Writer | None, ranks: Mapping[Element, Rank]) -> None:
        self.writer, self.ranks = writer, ranks
        self.texts: list[str] = []
        self.styles: list[str] = []
        self.markers: list[Iterator[str]] = []
        self.open_ranks = [Rank.CONTENT]
        self.levels: list[int] = []
        self.quotes = self.links = self.linked = 0

    def walk(self, root: Element) -> None:
        walk = lxml.etree.iterwalk(root, events=("start", "end"))
        for event, element in walk:
            tag, step = element.tag, 1 if event == "start" else -1
            if tag in _BLOCKS or element in self.ranks:
                self._flush()
                self._block(element, step)
            elif tag == "br" and step > 0:
                self.texts.append("\n")
            elif tag == "a":
                self.links += step
            if tag not in _BLOCKS and _is_set_apart(element):
                self.texts.append(" ")
            if style := _STYLES.get(element.get("data-written-as") or tag):
                self.styles[len(self.styles) - (step < 0) :] = [style] * (step > 0)
            if step > 0 and tag in ("pre", "table") and self._wrote_whole(element):
                walk.skip_subtree()
            elif text := element.text if step > 0 else element is not root and element.tail:
                self._text(text)
        self._flush()

    def _text(self, text: str) -> None:
        text = text.replace("\n", " ").replace("\r", " ")
        self.linked += len(text) * bool(self.links)
        for style in dict.fromkeys(reversed(self.styles[-20:])):
            text = styled(text, style)
        self.texts.append(text)

    def _block(self, element: Element, step: int) -> None:
        tag, opens = element.tag, step > 0
        if element in self.ranks:
            self.open_ranks[len(self.open_ranks) - (not opens) :] = [self.ranks[element]] * opens
        if tag in _LISTS:
            self.markers[len(self.markers) - (not opens) :] = [_markers(element)] * opens
        elif tag in HEADINGS:
            self.levels[len(self.levels) - (not opens) :] = [int(tag[1])] * opens
        elif tag == "blockquote":
            self.quotes += step
        marker = (next(self.markers[-1], "-") if self.markers else "-") if tag == "li" and opens else ""
        if self.writer is None:
            self.texts.append(f"{marker} " if marker != "-" else "; " * bool("".join(self.texts[-4:]).strip()))
            return
        self.writer.is_aside = self.open_ranks[-1] > Rank.CONTENT
        self.writer.set_depth(max(len(self.markers), bool(marker)))
        if tag == "li":
            self.writer.open_item(marker)

    def _flush(self) -> None:
        if self.writer is None:
            self.texts.append(" ")
            return
        text, linked = "".join(self.texts), self.linked
        self.texts, self.linked = [], 0
        if not text or text.isspace():
            return
        if self.open_ranks[-1] is Rank.FRAME:
            words = " ".join(unstyled(text).split())
            if 2 * linked > len(words) or not _INFORMATIVE.search(words[:200]) or _COPYRIGHT.search(words):
                return
        if self.levels and len(text) < 500:
            self.writer.heading(text, self.levels[-1])
            return
        for paragraph in re.split(r"\n\s*\n", text):
            self.writer.paragraph(paragraph, is_quoted=bool(self.quotes))

    def _wrote_whole(self, element: Element) -> bool:
        """Write a listing or a table of data. A table that only lays out the page is walked like any other element."""
        if self.writer is None:
            return False
        if element.tag == "pre":
            self.writer.code(_listing(element))
            return True
        found = [row for path in ("thead/tr", "tr | tbody/tr | form/tr", "tfoot/tr") for row in element.xpath(path)]
        rows = [(row.getparent(), row, list(row.iterchildren("td", "th"))) for row in found]
        if element.xpath(_STRAYS) or _is_layout(element, [cells for _, _, cells in rows]):
            return False
        for caption in element.iterchildren("caption"):
            self.writer.paragraph(self._inside(caption))
        remaining, table = Counter(group for group, _, _ in rows), []
        for group, _, cells in rows:
            table.append([self._cell(cell, remaining[group]) for cell in cells])
            remaining[group] -= 1
        is_header = [group.tag == "thead" or all(cell.tag == "th" for cell in cells) for group, _, cells in rows]
        pairs = [[cell.tag for cell in cells] for _, _, cells in rows if len(cells) > 1][:2]
        self.writer.table(table, -1 if pairs == [["th", "td"]] * 2 else [*is_header, False].index(False))
        return True

    def _cell(self, cell: Element, rows_left: int) -> Cell:
        rows = _number(cell.get("rowspan"), 1) or rows_left
        columns = min(max(_number(cell.get("colspan"), 1), 1), 1000)
        return Cell(cell_text(self._inside(cell)), columns, min(rows, rows_left))

    def _inside(self, element: Element) -> str:
        if not len(element) and not element.get("data-written-as"):
            return element.text or ""
        flow = _Flow(None, {})
        flow.walk(element)
        return " ".join("".join(flow.texts).split()).replace(" ;", ";")


def _is_set_apart(element: Element) -> bool:
    """Whether an inline element is drawn with space around it."""
    if element.tag in ("button", "label"):
        return True
    parent = element.getparent()
    if element.tag not in ("span", "a") or parent is None or element.get("data-written-as"):
        return False
    laid_out = _LAYS_OUT.search(f"{parent.get('class', '')} {parent.get('style', '')}")
    return bool(laid_out or _SET_APART.search(element.get("style", "")))


def _number(value: str | None, default: int) -> int:
    match = re.match(r"\s*(-?\d{1,9})", value) if value else None
    return int(match[1]) if match else default


def _markers(element: Element) -> Iterator[str]:
    items = element.findall("li") if element.tag == "ol" else []
    step = 1 if element.get("reversed") is None else -1
    number = _number(element.get("start"), 1 if step > 0 else len(items))
    style = element.get("type", "1")
    if named := re.search(r"(lower|upper)-(alpha|latin|roman)", element.get("style", "")):
        style = ("i" if named[2] == "roman" else "a") if named[1] == "lower" else "I" if named[2] == "roman" else "A"
    for item in items:
        number = _number(item.get("value"), number)
        yield list_marker(number, item.get("type", style))
        number += step


def _listing(element: Element) -> str:
    texts = []
    for event, part in lxml.etree.iterwalk(element, events=("start", "end")):
        if event == "start":
            texts.append(part.text or "")
        elif part is not element:
            tail, has_ended = part.tail or "", "".join(texts[-3:]).endswith("\n")
            ends_line = part.tag == "br" or (part.tag in _BLOCKS and not has_ended and not tail.startswith("\n"))
            texts.append("\n" * ends_line + tail)
    return "".join(texts)


def _is_layout(table: Element, rows: list[list[Element]]) -> bool:
    if table.get("role") in ("presentation", "none") or max(map(len, rows), default=0) < 2:
        return True
    if len(rows) > 1 and any(cell.tag == "th" for row in rows[:2] for cell in row):
        return False
    if next(table.iterdescendants("table", "pre", "h1", "h2", "h3"), None) is not None:
        return True
    return len(rows) == 1 and any(len("".join(cell.itertext())) > _LONGEST_LONE_CELL for cell in rows[0])
