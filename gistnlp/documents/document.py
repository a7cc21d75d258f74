"""A text together with its structure."""

import bisect
import functools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from gistnlp.documents import inline
from gistnlp.documents.blocks import Block
from gistnlp.documents.format import RawDocument, read_raw
from gistnlp.documents.places import Lines, Place, Places
from gistnlp.language import Language, Span, language_rules


@dataclass(frozen=True)
class Document:
    """A text and its blocks, which are in order and do not overlap. Text outside every block is not content."""

    text: str
    blocks: tuple[Block, ...]
    name: str = ""
    places: Places | None = None
    """If `text` was converted from another format, the offsets of its pages, times or sections."""
    title: str = ""
    """It counts in ranking, and says whose a kept text is among several documents."""
    language: str = ""
    """An ISO 639-1 code."""
    warnings: tuple[str, ...] = ()
    is_prose: bool = True
    """False for logs, code and data, which a detector of prose does not score."""
    hidden: tuple[Span, ...] = ()
    """The sorted spans that a reader of the document does not see, such as comments. No result holds them."""
    decoded: str = ""
    """If `text` has escapes or colour codes, the same text with these undone, and padded to the same offsets."""

    @classmethod
    def from_text(
        cls, text: str, name: str = "", input_format: str | None = None, language: str | None = None
    ) -> "Document":
        """The document that a string holds. Its format and its language are detected, unless they are named."""
        return read_raw(RawDocument(text, name, language), input_format)

    @functools.cached_property
    def readable(self) -> str:
        """What scorers read: `text` at the same offsets, decoded, and with blanks for what is hidden."""
        return blanked(self.decoded or self.text, self.hidden)

    @functools.cached_property
    def rules(self) -> Language:
        """The rules of its language."""
        return language_rules(self.language)

    @functools.cached_property
    def lines(self) -> Lines:
        """The lines of `text`."""
        return Lines(self.text)

    def locate(self, offset: int) -> Place:
        """The location of `text[offset]` in the file: its line, page, time or section."""
        if self.places is None:
            return Place(line=self.lines.number(offset))
        index = bisect.bisect(self.places, offset, key=lambda change: change[0])
        return self.places[index - 1][1] if index else Place()

    def visible(self, start: int, end: int) -> Iterator[Span]:
        """The parts of `text[start:end]` that are not hidden."""
        for index in overlapping(self.hidden, (start, end)) if self.hidden else ():
            if start < self.hidden[index][0]:
                yield start, self.hidden[index][0]
            start = self.hidden[index][1]
        if start < end:
            yield start, end

    def shown(self, start: int, end: int) -> str:
        """`text[start:end]` without what is hidden."""
        return "".join(self.text[a:b] for a, b in self.visible(start, end)) if self.hidden else self.text[start:end]

    @property
    def sentences(self) -> list[Span]:
        """The units that are scored and kept whole: each sentence, heading, table row, line and value.

        A block's first sentence starts where the block does, so it holds the marker or the speaker.
        """
        return self._sentences[0]

    @property
    def sentence_blocks(self) -> list[int]:
        """The index of each sentence's block."""
        return self._sentences[1]

    def sentences_of(self, block: int) -> range:
        """The numbers of a block's sentences."""
        first = bisect.bisect_left(self.sentence_blocks, block)
        return range(first, bisect.bisect(self.sentence_blocks, block, first))

    @functools.cached_property
    def markup(self) -> list[Span]:
        """The sorted ranges within blocks that are not words of the content: markers, speakers, link targets, tags."""
        found = []
        for block in self.blocks:
            if block.prefix:
                found.append((block.start, block.prefix_end))
            if not block.kind.is_verbatim:
                found += inline.markup(self.readable, block.prefix_end, block.end)
        return found

    def atoms(self, start: int, end: int) -> list[Span]:
        """The sorted spans within a sentence that must never be split: inline code, links, emphasis and tags."""
        return inline.atoms(self.readable, start, end)

    @functools.cached_property
    def _sentences(self) -> tuple[list[Span], list[int]]:
        spans: list[Span] = []
        owners: list[int] = []
        for index, block in enumerate(self.blocks):
            offset = block.start + block.prefix
            own = block.kind.split(self.readable[offset : block.end], self.rules) if block.kind.split else ()
            if len(own) < 2:
                spans.append((block.start, block.end))
                owners.append(index)
            else:
                starts = [block.start, *(offset + start for start, _ in own[1:])]
                spans += zip(starts, [*(offset + end for _, end in own[:-1]), block.end], strict=True)
                owners += [index] * len(own)
        return spans, owners


def overlapping(spans: list[Span] | tuple[Span, ...], span: Span) -> range:
    """The indices of those of the sorted spans that overlap `span`."""
    first = bisect.bisect_right(spans, span[0], key=lambda one: one[1])
    return range(first, bisect.bisect_left(spans, span[1], key=lambda one: one[0]))


def blanked(text: str, spans: Iterable[Span]) -> str:
    """`text` with spaces in place of the sorted spans. Its lines stay as they are."""
    pieces, position = [], 0
    for start, end in spans:
        pieces += [text[position:start], re.sub(r"[^\r\n]", " ", text[start:end])]
        position = end
    return "".join([*pieces, text[position:]])
