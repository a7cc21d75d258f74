"""Writing a converted document: its Markdown, its blocks and its places, in one pass."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gistnlp.documents.blocks import Kind
from gistnlp.documents.conversations.labels import speaker_labels
from gistnlp.documents.document import Document
from gistnlp.documents.format import MAX_CHARACTERS, RawDocument
from gistnlp.documents.formats.converted.styles import BOLD, has_style, unstyled, written
from gistnlp.documents.formats.converted.tables import Cell, arranged
from gistnlp.documents.formats.prose.markdown import add_fenced
from gistnlp.documents.formats.prose.outline import Outline
from gistnlp.documents.formats.prose.plain import MARKER, add_plain, looks_like_code
from gistnlp.documents.formats.prose.text import outlined_document
from gistnlp.documents.kinds import CODE, HEADER, HEADING, ITEM, PARAGRAPH, ROW, TURN
from gistnlp.documents.places import Place
from gistnlp.errors import DataError
from gistnlp.language import detect_language, language_rules

_MARKDOWN_MARKER = re.compile(r"-|\d{1,9}[.)]")
_LABELLED = re.compile(r"\n[^\n:：]{1,40}+[:：]")
_ROMAN = [(1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"), (40, "xl")]
_ROMAN += [(10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")]
_DEEPEST_INDENT = 8


class _Part(NamedTuple):
    kind: Kind | None
    """None for plain text, whose headings and lists are found from its wording."""
    start: int
    end: int
    prefix: int
    level: int
    """A heading's level, or how many lists an item or a paragraph is in."""
    parent: int | None
    is_aside: bool


class Writer:
    """Collects a document from its start to its end. Text may hold the marks of `styles`.

    Attributes:
        is_aside: Whether what is written now ranks last.
        depth: How many lists are open.
    """

    def __init__(self, raw: RawDocument) -> None:
        self.raw, self.is_aside, self.depth = raw, False, 0
        self._texts: list[str] = []
        self._length = 0
        self._parts: list[_Part] = []
        self._places: list[tuple[int, Place]] = []
        self._next_place: Place | None = None
        self._has_own_places = False
        self._marker, self._is_in_list = "", False
        self._labels: set[int] = set()  # The parts that say nothing without a row of theirs.

    def __bool__(self) -> bool:
        return bool(self._parts)

    def move_to(self, place: Place) -> None:
        """Say where the next text stands. If this is never called, the places are the sections."""
        self._next_place, self._has_own_places = place, True

    def warn(self, warning: str) -> None:
        """Add a warning to the document, once."""
        if warning not in self.raw.warnings:
            self.raw.warnings.append(warning)

    def set_depth(self, depth: int) -> None:
        """Open or close lists."""
        self.depth, self._is_in_list = depth, self._is_in_list and depth > 0

    def open_item(self, marker: str) -> None:
        """Make the next paragraph an item of the innermost list, or, with an empty marker, take that back."""
        self._marker = marker

    def heading(self, text: str, level: int) -> None:
        """A heading of level 1 to 6."""
        if text := written(text, emphasis=False).replace("\n", " "):
            marker, self._marker = f"{self._marker} " * (self._marker not in ("", "-")), ""
            self._section(marker + text)
            self._add(HEADING, f"{'#' * level} {marker}{text}", level + 1, level)

    def paragraph(self, text: str, *, is_quoted: bool = False) -> None:
        """A paragraph, or a list's item. A short line that is all bold is a heading."""
        is_bold = len(text) < 120 and not self.depth and has_style(text, BOLD)
        if not (text := written(text, emphasis=not is_bold)):
            return
        indent = "   " * min(self.depth, _DEEPEST_INDENT)
        if self._marker:
            marker, self._marker = f"{indent[3:]}{self._marker} ", ""
            is_tight = self._is_in_list and self._parts[-1].kind is ITEM and _MARKDOWN_MARKER.fullmatch(marker.strip())
            text = marker + text.replace("\n", f"\n{indent}")
            self._add(ITEM, text, len(marker), self.depth, gap="\n" if is_tight else "\n\n")
            self._is_in_list = True
        elif is_bold and len(text) <= 80 and text[-1] not in ".!?:," and "\n" not in text:
            self._section(text)
            self._add(HEADING, f"**{text}**", 0, 7)
        elif prefix := indent + "> " * is_quoted:
            self._add(PARAGRAPH, prefix + text.replace("\n", f"\n{prefix}"), len(prefix), self.depth)
        elif typed := MARKER.match(text):
            self._add(ITEM, text, typed.end(), 1)
        else:
            self._add(PARAGRAPH, text)

    def plain(self, text: str, places: Sequence[tuple[int, Place]] = ()) -> None:
        """A paragraph of a file that marks no headings or lists, with the places that begin inside it."""
        start = self._parts[self._add(None, text)].start
        self._places += [(start + offset, place) for offset, place in places]

    def title(self, text: str) -> None:
        """A heading of such a file, which is written without a marker."""
        self._add(HEADING, text, level=1)

    def code(self, text: str) -> None:
        """Lines that keep their spacing."""
        if code := "\n".join(line.rstrip() for line in unstyled(text).splitlines()).strip("\n"):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", code))])
            self._add(CODE, f"{fence}\n{code}\n{fence}", level=self.depth)

    def table(self, rows: Sequence[Sequence[Cell]], header_rows: int = 0, places: Sequence[Place] = ()) -> None:
        """A table, as `arranged` takes it, with text from `cell_text`. `places` has one for each row, or none."""
        if (table := arranged(rows, header_rows, self.raw.name)) is None:
            return
        is_list = len(table.header.cells) == 1
        for row in [*table.titles, *([table.header, *table.body] if is_list else [])]:
            if places:
                self.move_to(places[row.number])
            self._add(PARAGRAPH, row.cells[0].replace(r"\|", "|"))
        if is_list:
            return
        if places:
            self.move_to(places[table.header.number])
        text = f"| {' | '.join(table.header.cells)} |\n|{'---|' * len(table.header.cells)}"
        header = self._add(HEADER, text, parent=len(self._parts) - 1 if table.titles else None)
        if table.has_labels:
            self._labels.add(header)
        for row in table.body:
            if places:
                self.move_to(places[row.number])
            parent = header if row.group is None else header + 1 + row.group
            self._add(ROW, f"| {' | '.join(row.cells)} |", parent=parent, gap="\n")

    def document(self) -> Document:
        """What was written."""
        text = "".join(self._texts) + "\n" * bool(self._texts)
        language = self.raw.language or detect_language(text)
        outline = Outline(text, language_rules(language))
        turns, indices = _turns(text), list[int]()
        lists: list[int | None] = []  # The parent of the outermost list's items, and then each open item.
        plain_start = None
        for number, (kind, start, end, prefix, level, parent, is_aside) in enumerate(self._parts):
            indices.append(first := len(outline.blocks))
            if kind is None:
                plain_start = start if plain_start is None else plain_start
                following = self._parts[number + 1] if number + 1 < len(self._parts) else None
                if following is None or following.kind is not None or following.is_aside != is_aside:
                    add_plain(outline, plain_start, end, turns)
                    plain_start = None
            elif kind is ITEM:
                lists = lists[:level] or [outline.governor()]
                lists.append(outline.add(ITEM, start, end, start + prefix, lists[-1]))
            elif kind in (HEADER, ROW):
                outline.add(kind, start, end, start, None if parent is None else indices[parent])
                if number in self._labels:
                    outline.link(first, leads=True)
            elif kind is HEADING:
                lists = []
                outline.add(kind, start, end, start + prefix, level=level)
            else:
                lists = lists[: level + 1] if level else []
                if kind is CODE:
                    add_fenced(outline, start, end, lists[-1] if lists else None)
                elif start in turns:
                    outline.add(TURN, start, end, turns[start])
                else:
                    outline.add(kind, start, end, start + prefix, lists[-1] if lists else None)
            if is_aside:
                outline.blocks[first:] = [block._replace(is_aside=True) for block in outline.blocks[first:]]
        return outlined_document(text, outline, language, tuple(self._places))

    def _section(self, title: str) -> None:
        if not self._has_own_places:
            self._next_place = Place(section=title)

    def _add(
        self,
        kind: Kind | None,
        text: str,
        prefix: int = 0,
        level: int = 0,
        parent: int | None = None,
        gap: str = "\n\n",
    ) -> int:
        gap = gap if self._texts else ""
        start = self._length + len(gap)
        self._length = start + len(text)
        if self._length > MAX_CHARACTERS:
            raise too_long(self.raw.name)
        if self._next_place and not (self._places and self._places[-1][1] == self._next_place):
            self._places.append((start, self._next_place))
        self._next_place = None
        self._texts += (gap, text)
        self._parts.append(_Part(kind, start, self._length, prefix, level, parent, self.is_aside))
        return len(self._parts) - 1


def too_long(name: str) -> DataError:
    """The error for a file that holds more text than any document may."""
    return DataError(f"{name} is too long: a text may have at most {MAX_CHARACTERS:,} characters. Split it.")


def cell_text(text: str) -> str:
    """Marked text as it is written in a table's cell."""
    return written(text.replace("\n", " "), emphasis=False).replace("|", r"\|").replace(r"\#", "#")


def list_marker(number: int, style: str) -> str:
    """An item's number in one of HTML's styles: `1`, `a`, `A`, `i` or `I`."""
    label = ""
    if style in ("a", "A"):
        while number > 0:
            number, letter = divmod(number - 1, 26)
            label = chr(ord(style) + letter) + label
    elif style in ("i", "I") and 0 < number < 4000:
        for value, letters in _ROMAN:
            count, number = divmod(number, value)
            label += (letters if style == "i" else letters.upper()) * count
    return f"{label or number}."


def reads_as_code(text: str) -> bool:
    """Whether text in a fixed-width font is a listing, rather than prose from a typewriter."""
    words = text.split()
    sentences = len(re.findall(r"[A-Za-z]{2}[.!?](?:\s|$)", text))
    is_prose = sentences and sum(word.strip(".,;:!?\"'()").isalpha() for word in words) > 0.8 * len(words)
    are_addresses = all(re.match(r"https?://|www\.|[^@]+@\w", word) for word in words)
    return not are_addresses and (not is_prose or looks_like_code(text))


def _turns(text: str) -> dict[int, int]:
    """The turns of a transcript. A form's `Name: Ann` and `Allergy: none` have labels too, but are not sentences."""
    turns = speaker_labels(text) if 12 * len(_LABELLED.findall(text)) > text.count("\n") else {}
    ends = [text[text.index("\n", start) - 1] for start in turns.values() if start < len(text)]
    return turns if len(ends) > 3 and 2 * sum(end in ".?!…。？" for end in ends) > len(ends) else {}
