"""What stands on a page. Lengths are in points, and the page is turned so that its text runs from left to right."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gistnlp.documents.formats.converted.tables import Cell

HYPHEN = "\ufffe"
"""What PDFium puts for a hyphen at the end of a line."""


class Piece(NamedTuple):
    """Words with no wide gap between them. `height` is that of their baseline."""

    text: str
    left: float
    right: float
    height: float
    size: float

    @property
    def middle(self) -> float:
        """Halfway between its edges."""
        return (self.left + self.right) / 2


@dataclass(slots=True, eq=False)
class Line:
    """Text on one baseline that the file draws in one go. `size` is its font's."""

    text: str
    left: float
    right: float
    height: float
    size: float
    page: int
    split: Sequence[Piece] = ()
    """Its pieces, if it has several."""
    spaced: str = ""
    """If its font has a fixed width, its text with as many spaces as the page shows."""
    is_aside: bool = False

    @property
    def pieces(self) -> Sequence[Piece]:
        """Its pieces from left to right, or the whole of it as one."""
        return self.split or (Piece(self.text, self.left, self.right, self.height, self.size),)

    @property
    def is_field(self) -> bool:
        """Whether it is a label with a value well apart from it, and so is neither running text nor a heading."""
        if not self.split or sum(map(str.isalpha, self.split[0].text)) < 4:
            return False
        return len(self.split) > 2 or self.split[1].left - self.split[0].right > 2 * self.size

    def set_pieces(self, pieces: Sequence[Piece]) -> None:
        """Make it consist of these."""
        self.text, self.split = " ".join(piece.text for piece in pieces), pieces if len(pieces) > 1 else ()
        if pieces:
            self.left, self.right = min(piece.left for piece in pieces), max(piece.right for piece in pieces)


@dataclass
class Page:
    """A page's lines in the order in which they are drawn, and its edges."""

    lines: list[Line]
    left: float
    bottom: float
    right: float
    top: float


@dataclass
class PageTable:
    """A table's rows, with the page of each."""

    rows: list[list[Cell]]
    pages: list[int]
