"""The parts of a document, and how they depend on each other."""

import re
from dataclasses import dataclass
from typing import Literal

BlockKind = Literal["heading", "prose", "item", "code", "table", "turn"]

_FINISHED = re.compile(r"""[.!?。！？][\])"'”’*_]*$""")
_GOVERNING_HEADING = re.compile(r":[*_]*$|\b(?:not?|never|avoid|don['’]?ts?|prohibited|forbidden|exclu\w+)\b", re.I)
_ANNOUNCES = re.compile(
    r"\b(?:following|follows|below|these|not|never|none|\w+n['’]t)\b(?:[^.!?]|[.!?]\S)*+[.!?]?$", re.I
)
"""Matches a block's last sentence if it introduces or negates a list, even though it ends with a full stop."""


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
    """The index of the block that this one cannot be read without: a row's header, or a list's introduction."""
    heading: int | None = None
    """The index of the nearest heading above. For a heading, that of the section which contains it."""


class Outline:
    """Collects the blocks of `text` in order, and puts each under its heading."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.blocks: list[Block] = []
        self._sections: list[tuple[int, int]] = []  # The level and the index of each heading that is still open.

    def add(
        self, kind: BlockKind, start: int, end: int, prefix_end: int, parent: int | None = None, level: int = 0
    ) -> int:
        """Add a block, without its trailing white space, and return its index. Only a heading has a `level`."""
        end = start + len(self.text[start:end].rstrip())
        while level and self._sections and self._sections[-1][0] >= level:
            self._sections.pop()
        heading = self._sections[-1][1] if self._sections else None
        if level:
            self._sections.append((level, len(self.blocks)))
        self.blocks.append(Block(kind, start, end, min(prefix_end, end), parent, heading))
        return len(self.blocks) - 1

    def speaker(self) -> int | None:
        """The turn that a paragraph would continue if it started now."""
        if not self.blocks or (last := self.blocks[-1]).kind not in ("turn", "prose"):
            return None
        index = len(self.blocks) - 1 if last.kind == "turn" else last.parent
        return index if index is not None and self.blocks[index].kind == "turn" else None

    def governor(self) -> int | None:
        """The index of the last block, if it would introduce a list that starts now: `You must not:`."""
        if not self.blocks or (last := self.blocks[-1]).kind in ("code", "table"):
            return None
        if last.kind == "heading":
            governs = bool(_GOVERNING_HEADING.search(self.text, last.start, last.end))
        else:
            governs = not _FINISHED.search(self.text, max(last.start, last.end - 6), last.end)
            governs = governs or bool(_ANNOUNCES.search(self.text, max(last.start, last.end - 200), last.end))
        return len(self.blocks) - 1 if governs else None
