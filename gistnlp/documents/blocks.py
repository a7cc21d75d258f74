"""The parts of a document. Each declares how it splits, how a gap beside it is written, and which others it needs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal, NamedTuple

from gistnlp.documents.places import Lines
from gistnlp.language import Language, Span

MARK = "…"
"""Stands where text is left out."""


class Detail(IntEnum):
    """How much of a budget may go to saying where the kept text stood. Small budgets get the lower levels."""

    BARE = 0
    """No headings, and no mark before the first kept part or after the last."""
    BRIEF = 1
    """Headings, and marks that do not say how much is left out."""
    FULL = 2


class Edge(NamedTuple):
    """Where kept text ends or starts: in which block, and at which character."""

    number: int
    block: "Block"
    offset: int


class Gap:
    """Writes what stands in place of omitted text. This one suits prose: a mark in a line, or between two blocks."""

    def between(self, lines: Lines, before: Edge, after: Edge, detail: Detail) -> str:
        """The text between two kept parts. The gap of the later one's block writes it, and it must hold `MARK`."""
        if before.number == after.number:
            return f" {MARK} "
        is_spaced = lines.is_blank_after(before.block.end) or lines.is_blank_before(after.block.start)
        is_same_list = before.block.needs == after.block.needs or before.number in after.block.needs
        newline = lines.newline * (2 if is_spaced or not is_same_list else 1)
        return f"{newline}{lines.indentation(after.block.start)}{MARK}{newline}"

    def opening(self, lines: Lines, after: Edge, detail: Detail) -> str:
        """The text before the first kept part."""
        return ""

    def closing(self, lines: Lines, before: Edge, detail: Detail) -> str:
        """The text after the last kept part."""
        return ""


@dataclass(frozen=True)
class Kind:
    """How a kind of block behaves. Code outside the formats reads these attributes, and never asks which kind it is."""

    name: str
    gap: Gap = field(compare=False)
    split: Callable[[str, Language], list[Span]] | None = None
    """Splits the content into sentences, which a small budget may cut further. Without it, the block stays whole."""
    is_verbatim: bool = False
    """Whether it is code or data: it holds identifiers, and no inline markup."""
    holds: Literal["events", "data", ""] = ""
    """Among a log's events and among data, errors and rare ones stand out. Events also tell of their neighbours."""
    opens_window: float = 1.0
    """A detector's window ends before such a block once it is this full."""


class Block(NamedTuple):
    """One part of a document, as `text[start:end]` with its own markup and indentation. Others are named by index."""

    kind: Kind
    start: int
    end: int
    prefix: int = 0
    """The length of a marker or a speaker's label, which is written with whichever of its sentences is kept."""
    needs: tuple[int, ...] = ()
    """The blocks that it is never kept without: a row's header, a list's introduction, a JSON value's keys."""
    heading: int | None = None
    """The block that says what it belongs to: a heading, an enclosing function, a diff's file. It is needed too,
    unless the budget is so small that nothing is kept under any heading."""
    wants: Sequence[int] = ()
    """The blocks that come with it if they all fit: the rest of its function, or of its record."""
    leads: bool = False
    """Whether its last sentence only introduces later blocks, and so is never kept without one of them."""
    is_aside: bool = False
    """Whether it ranks last, as a bibliography and quoted mail do."""

    @property
    def prefix_end(self) -> int:
        """Where the content begins."""
        return self.start + self.prefix
