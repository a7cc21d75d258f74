"""A text together with its structure."""

import functools
from dataclasses import dataclass
from typing import Literal

from gistnlp.text import Span, sentence_spans

BlockKind = Literal["heading", "prose", "item", "code", "table", "turn"]


@dataclass(frozen=True)
class Block:
    """One part of a document, as `text[start:end]` with its own markup and indentation.

    A table has one block for each row. Its first block holds the header and the rule beneath it.
    """

    kind: BlockKind
    start: int
    end: int
    prefix_end: int
    """Where the content begins, after a heading's or an item's marker, or a turn's `Speaker: `."""
    parent: int | None = None
    """The index of the block that this one cannot be read without: a row's header, or the line that governs a list."""
    heading: int | None = None
    """The index of the nearest heading above. For a heading, that of the section which contains it."""


@dataclass(frozen=True)
class Document:
    """A text and its blocks, which are in order and do not overlap. Text outside every block is not content."""

    text: str
    blocks: tuple[Block, ...]
    name: str = ""

    @classmethod
    def from_text(cls, text: str, name: str = "") -> "Document":
        """The document that a string holds."""
        return cls(text, (Block("prose", 0, len(text), 0),) if text.strip() else (), name)

    @functools.cached_property
    def sentences(self) -> list[Span]:
        """What is scored and kept as one: each sentence, heading, table row and block of code."""
        return [span for span, _ in self._sentences]

    @functools.cached_property
    def sentence_blocks(self) -> list[int]:
        """The index of each sentence's block."""
        return [block for _, block in self._sentences]

    @functools.cached_property
    def _sentences(self) -> list[tuple[Span, int]]:
        found = []
        for index, block in enumerate(self.blocks):
            if block.kind in ("heading", "code", "table"):
                found.append(((block.start, block.end), index))
            else:
                spans = sentence_spans(self.text[block.start : block.end])
                found += [((block.start + start, block.start + end), index) for start, end in spans]
        return found
