"""A text together with its structure."""

import bisect
import functools
import re
from dataclasses import dataclass

from gistnlp.documents.blocks import Block, Outline
from gistnlp.documents.formats import inline
from gistnlp.documents.formats.markdown import MarkdownReader, is_markdown
from gistnlp.documents.formats.papers import without_apparatus
from gistnlp.documents.formats.plain import add_plain
from gistnlp.documents.places import Place, Places
from gistnlp.documents.speakers import speaker_labels
from gistnlp.language import Span, sentence_spans


@dataclass(frozen=True)
class Document:
    """A text and its blocks, which are in order and do not overlap. Text outside every block is not content."""

    text: str
    blocks: tuple[Block, ...]
    name: str = ""
    places: Places | None = None
    """If `text` was converted from another format, the offsets of its pages, times or sections."""

    @classmethod
    def from_text(cls, text: str, name: str = "") -> "Document":
        """The document that a string holds: Markdown, a conversation, or plain text."""
        outline = Outline(text.replace("\r\n", " \n").replace("\r", "\n"))  # Offsets stay the same.
        turns = speaker_labels(outline.text)
        if is_markdown(outline.text):
            MarkdownReader(outline, turns).read()
        else:
            add_plain(outline, 0, len(text), turns)
        return cls(text, without_apparatus(text, outline.blocks), name)

    def locate(self, offset: int) -> Place:
        """The location of `text[offset]` in the file: its line, page, time or section."""
        if self.places is None:
            return Place(line=bisect.bisect(self._line_starts, offset))
        index = bisect.bisect(self.places, offset, key=lambda change: change[0])
        return self.places[index - 1][1] if index else Place()

    @functools.cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(r"\r\n?|\n", self.text))]

    @functools.cached_property
    def sentences(self) -> list[Span]:
        """The units that are scored and kept whole: each sentence, heading, table row and block of code.

        A block's first sentence starts where the block does, so it holds the marker or the speaker.
        """
        return [span for span, _ in self._sentences]

    @functools.cached_property
    def sentence_blocks(self) -> list[int]:
        """The index of each sentence's block."""
        return [block for _, block in self._sentences]

    @functools.cached_property
    def markup(self) -> list[Span]:
        """The sorted ranges within blocks that are not words of the content: markers, speakers, link targets, tags."""
        found = []
        for block in self.blocks:
            if block.prefix_end > block.start:
                found.append((block.start, block.prefix_end))
            if block.kind != "code":
                found += inline.markup(self.text, block.prefix_end, block.end)
        return found

    @functools.cached_property
    def atoms(self) -> list[Span]:
        """The sorted spans that must never be split: inline code, links, emphasis and tags."""
        blocks = (block for block in self.blocks if block.kind != "code")
        return [span for block in blocks for span in inline.atoms(self.text, block.prefix_end, block.end)]

    @functools.cached_property
    def _sentences(self) -> list[tuple[Span, int]]:
        return [(span, index) for index, block in enumerate(self.blocks) for span in self._sentences_of(block)]

    def _sentences_of(self, block: Block) -> list[Span]:
        if block.kind in ("heading", "code", "table"):
            return [(block.start, block.end)]
        offset = block.prefix_end
        spans = [(offset + start, offset + end) for start, end in sentence_spans(self.text[offset : block.end])]
        if len(spans) < 2:
            return [(block.start, block.end)]
        spans[0] = (block.start, spans[0][1])
        atoms = inline.atoms(self.text, offset, block.end)
        return inline.joined(spans + atoms) if atoms else spans
