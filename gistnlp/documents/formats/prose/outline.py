"""Collecting the blocks of prose, each under its heading and its speaker."""

import re

from gistnlp.documents.blocks import Block, Kind
from gistnlp.documents.kinds import CODE, HEADING, ITEM, PARAGRAPH, TURN
from gistnlp.language import Language, Span
from gistnlp.patterns import deferred

_FINISHED = deferred(r"""[.!?。！？][\])"'”’*_]*$""")
_COLON = deferred(r"[:：][*_]*$")


class Outline:
    """The blocks of `text`, which are added in order. Hidden text is blank in `text`."""

    def __init__(self, text: str, language: Language) -> None:
        self.text, self.language = text, language
        self.blocks: list[Block] = []
        self.hidden: list[Span] = []
        self.title = ""
        self._sections: list[tuple[int, int]] = []  # The level and the index of each heading that is still open.
        self._turn: int | None = None

    def add(self, kind: Kind, start: int, end: int, prefix_end: int, parent: int | None = None, level: int = 0) -> int:
        """Add a block that needs `parent`, less its trailing white space, and return its index.

        Only a heading has a `level`.
        """
        end, index = start + len(self.text[start:end].rstrip()), len(self.blocks)
        while level and self._sections and self._sections[-1][0] >= level:
            self._sections.pop()
        heading = self._sections[-1][1] if self._sections else None
        if level:
            self._sections.append((level, index))
        if kind in (TURN, HEADING):
            self._turn = index if kind is TURN else None
        elif parent is None:
            parent = self._turn
        is_introduced = bool(self.blocks) and kind is not HEADING and self._introduces(kind, parent)
        if is_introduced:
            self.blocks[-1] = self.blocks[-1]._replace(leads=True)
        needs, wants = () if parent is None else (parent,), (index - 1,) if is_introduced and kind is CODE else ()
        prefix = min(prefix_end, end) - start
        self.blocks.append(Block(kind, start, end, prefix, needs, heading, wants, leads=kind is HEADING))
        return index

    def link(self, index: int, *, needs: tuple[int, ...] = (), leads: bool = False) -> None:
        """Give a block further needs, or make it one that only introduces others."""
        block = self.blocks[index]
        self.blocks[index] = block._replace(needs=block.needs + needs, leads=block.leads or leads)

    def governor(self) -> int | None:
        """The index of the last block, if it would introduce a list that starts now: `You must not:`."""
        if not self.blocks or not ((last := self.blocks[-1]).kind.split or last.kind is HEADING):
            return None
        governs = self._ends_with(_COLON) if last.kind is HEADING else not self._ends_with(_FINISHED)
        ending = self.text[max(last.start, last.end - 200) : last.end]
        return (
            len(self.blocks) - 1 if governs or self.language.discourse_rules.announces_a_list.search(ending) else None
        )

    def _introduces(self, kind: Kind, parent: int | None) -> bool:
        """Whether the last block says nothing without one of this kind, which follows it."""
        last, is_parent = self.blocks[-1], parent == len(self.blocks) - 1
        if not last.kind.split or kind is TURN:
            return False
        if last.prefix_end == last.end or (self._ends_with(_COLON) and (is_parent or last.kind is not ITEM)):
            return True
        return (
            last.kind is PARAGRAPH and (kind is CODE or (kind is ITEM and is_parent)) and not self._ends_with(_FINISHED)
        )

    def _ends_with(self, pattern: re.Pattern[str]) -> bool:
        last = self.blocks[-1]
        return bool(pattern.search(self.text, max(last.start, last.end - 6), last.end))
