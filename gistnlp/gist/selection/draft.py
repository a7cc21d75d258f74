"""What has been kept of a document so far: its size, the context that it requires, and how it is written out."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from gistnlp.documents import Block, Document
from gistnlp.gist.selection.budget import Measure
from gistnlp.gist.selection.clauses import SentenceParts, overlapping
from gistnlp.gist.selection.negation import is_negation
from gistnlp.language import Span

MARK = "…"
"""Marks where part of a sentence is left out. It is attached to a word, so that it does not count as one."""

_NEVER_CUT = ("heading", "code", "table")
_LONGEST_CHAIN = 5
"""How many parts back the start of a very long sentence is looked for."""
_LONGEST_CUT = 3000
"""A sentence with more characters, possible only in a script without spaces, is kept whole or not at all."""
_AFTERTHOUGHT = re.compile(r"\W{0,3}(?:unless|except|provided|only if|but (?:not|only)|as long as)\b", re.IGNORECASE)
_OPENS_CONDITIONS = re.compile(
    r"\b(?:(?:if|unless|except|when|whenever|where|provided|long as)\b[^,]*+$|all of|conditions?\b|requirements?\b)",
    re.IGNORECASE,
)
_INDENTED_CODE = re.compile(r"(?: {4}|\t)\s*+(?!```|~~~)")
_BLANK_LINE = re.compile(r"(?:\r\n|\r(?!\n)|\n)[ \t]*+[\r\n]")
_LINE_END = re.compile(r"\r\n?|\n")
_FINISHED = re.compile(r"[.!?。！？]\W*$")


@dataclass
class Account:
    """The budget that the drafts share."""

    measure: Measure
    room: float
    said: set[str] = field(default_factory=set)
    """The normalised text of the sentences kept so far, for finding duplicates."""


class Run(NamedTuple):
    """A stretch of the text that is kept. `sentence` is None outside the blocks."""

    start: int
    end: int
    sentence: int | None
    cut_before: bool = False
    cut_after: bool = False
    is_prefix: bool = False


class _Kept(NamedTuple):
    words: frozenset[int] | None
    """None for the whole sentence."""
    is_marked: bool
    cost: int


class Draft:
    """The kept sentences of one document. A sentence is added only with its required context, and only if it fits."""

    def __init__(self, document: Document, account: Account) -> None:
        self.document, self.text, self._account = document, document.text, account
        self.kept: dict[int, _Kept] = {}
        self._opened: set[int] = set()
        self._outside: set[Span] = set()
        self._parts: dict[int, SentenceParts] = {}

    def block(self, sentence: int) -> Block:
        return self.document.blocks[self.document.sentence_blocks[sentence]]

    def content(self, sentence: int) -> Span:
        """The sentence without its block's marker or speaker."""
        (start, end), block = self.document.sentences[sentence], self.block(sentence)
        if block.kind in _NEVER_CUT or block.prefix_end >= end:
            return start, end
        if start > block.prefix_end and self.text[start] == ">" and ">" in self.text[block.start : block.prefix_end]:
            start = end - max(1, len(self.text[start:end].lstrip("> \t\r\n")))
        return max(start, block.prefix_end), end

    def parts(self, sentence: int) -> SentenceParts | None:
        """The words and clauses of a sentence, or None for what is kept whole or not at all."""
        start, end = self.document.sentences[sentence]
        if self.block(sentence).kind in _NEVER_CUT or end - start > _LONGEST_CUT:
            return None
        if sentence not in self._parts:
            self._parts[sentence] = SentenceParts(self.text, self.content(sentence), self.document.atoms)
        return self._parts[sentence]

    def is_finished(self, sentence: int) -> bool:
        """Whether a sentence ends with a full stop, rather than leading on to a list."""
        start, end = self.document.sentences[sentence]
        return bool(_FINISHED.search(self.text, max(start, end - 6), end))

    def is_repeat(self, sentence: int) -> bool:
        """Whether the same sentence has been kept from somewhere else."""
        return sentence not in self.kept and self._wording(sentence) in self._account.said

    def room_for(self, sentence: int) -> float:
        """The budget left for a sentence's own words, after subtracting its required context."""
        return self._account.room - self._cost({**self._needed(sentence), sentence: _Kept(frozenset(), False, 0)})

    def add(self, sentence: int, words: set[int] | None = None, is_marked: bool = True) -> bool:
        """Keep a sentence, or more of its `words`, if that fits and is not a duplicate."""
        before = self.kept.get(sentence)
        if before and before.words is None:
            return True
        if self.is_repeat(sentence):
            return False
        if before and before.words and words is not None:
            words, is_marked = words | before.words, is_marked or before.is_marked
        return self._commit({**self._needed(sentence), sentence: self._priced(sentence, words, is_marked)})

    def add_heading(self, sentence: int, most: float) -> float:
        """Keep the heading above a sentence if it costs at most `most`, and return what was spent."""
        if (block := self.block(sentence).heading) is None or block in self._opened:
            return 0
        heading = self._sentences_of(block)[0]
        changes = {**self._needed(heading), heading: self._priced(heading, None, True)}
        cost = self._cost(changes)
        return cost if cost <= most and self._commit(changes) else 0

    def add_outside(self, span: Span) -> None:
        """Keep text that is in no block, whether it fits or not."""
        if span not in self._outside:
            self._outside.add(span)
            self._account.room -= self._account.measure(f"\n\n{self.text[slice(*span)]}")

    def runs(self) -> list[Run]:
        """What is kept, in the text's order."""
        runs = [Run(start, end, None) for start, end in self._outside]
        last_block = None
        for sentence in sorted(self.kept):
            block, (words, is_marked, _) = self.block(sentence), self.kept[sentence]
            if block is not last_block and block.start < block.prefix_end <= self.content(sentence)[0]:
                runs.append(Run(block.start, block.prefix_end, sentence, is_prefix=True))
            runs += self._runs_of(sentence, words, is_marked)
            last_block = block
        return sorted(runs, key=lambda run: run.start)

    def written(self, runs: list[Run]) -> str:
        """The text of the runs. Adjacent runs keep the white space between them, and cuts in a sentence are marked."""
        pieces = []
        for previous, run in zip([None, *runs], runs, strict=False):
            gap = self.text[previous.end : run.start] if previous else None
            if previous is None or gap is None:
                pieces.append(MARK * run.cut_before)
            elif not gap.strip():
                pieces.append(gap)
            elif previous.is_prefix:
                pieces.append(MARK * run.cut_before)
            elif previous.sentence == run.sentence and run.sentence is not None:
                pieces.append(f"{MARK * run.cut_before} ")
            else:
                pieces += [MARK * previous.cut_after, self._separator(previous, run, gap), MARK * run.cut_before]
            pieces.append(self.text[run.start : run.end])
        return "".join(pieces) + MARK * bool(runs and runs[-1].cut_after)

    def _separator(self, previous: Run, run: Run, gap: str) -> str:
        """The separator that replaces the omitted sentences between two runs."""
        if previous.sentence is None or run.sentence is None:
            return self._newline * 2
        first, second = self.block(previous.sentence), self.block(run.sentence)
        if second.kind == "table" == first.kind and second.parent in (first.parent, self._index(previous.sentence)):
            return self._newline if self._is_row(second) else self._newline * 2
        if second.kind == "item" and second.parent is None and self._is_governed_or_governs(previous.sentence):
            # Otherwise the item would read as part of the previous list.
            return f"{self._newline * 2}{MARK}{self._newline * 2}"
        if _BLANK_LINE.search(gap):
            return self._newline * 2
        if first is second:
            edges = gap[: len(gap) - len(gap.lstrip())] + gap[len(gap.rstrip()) :]
            return self._newline if _LINE_END.search(edges) else " " * (self.text[previous.end - 1] not in "。！？")
        in_one_list = first.kind == second.kind and first.kind in ("item", "turn") and first.parent == second.parent
        return self._newline * (1 if in_one_list else 2)

    @functools.cached_property
    def _newline(self) -> str:
        match = _LINE_END.search(self.text)
        return match[0] if match else "\n"

    def _is_governed_or_governs(self, sentence: int) -> bool:
        block, end = self.block(sentence), self.document.sentences[sentence][1]
        if (block.parent is not None and not self._is_row(block)) or self._leads_a_list(sentence):
            return True
        return self.text[max(0, end - 4) : end].rstrip("*_").endswith(":")

    def _leads_a_list(self, sentence: int) -> bool:
        following = self.block(sentence + 1)
        return following.kind == "item" and following.parent == self._index(sentence)

    def _is_row(self, block: Block) -> bool:
        return block.parent is not None and self.document.blocks[block.parent].kind == "table"

    def _index(self, sentence: int) -> int:
        return self.document.sentence_blocks[sentence]

    def _sentences_of(self, index: int) -> range:
        block = self.document.blocks[index]
        return overlapping(self.document.sentences, (block.start, block.end))

    def _wording(self, sentence: int) -> str:
        return " ".join(self.text[slice(*self.content(sentence))].casefold().split())

    def _goes_on(self, sentence: int) -> bool:
        """Whether this is a piece of a sentence that was split for its length, and the next piece continues it."""
        if not 0 <= sentence < len(self.document.sentences) - 1 or self._index(sentence) != self._index(sentence + 1):
            return False
        start, end = self.document.sentences[sentence]
        last = self.text[end - 1]
        return last in ",;" or (last.isalnum() and end - start > 198 and len(self.text[start:end].split()) >= 100)

    def _precedes_a_condition(self, sentence: int) -> bool:
        """Whether the next sentence is a condition: one that opens with `Unless`, or is in a list after `if:`."""
        if sentence + 1 == len(self.document.sentences) or self.block(sentence).kind in _NEVER_CUT:
            return False
        following = self.block(sentence + 1)
        if following is self.block(sentence) and _AFTERTHOUGHT.match(self.text, self.content(sentence + 1)[0]):
            return True
        if following.kind != "item" or following.parent is None:
            return False
        return bool(_OPENS_CONDITIONS.search(self.text, *self.document.sentences[self._lead_in(following.parent)]))

    def _runs_of(self, sentence: int, words: frozenset[int] | None, is_marked: bool) -> Iterator[Run]:
        first, last = content = self.content(sentence)
        is_qualified = self._precedes_a_condition(sentence)
        is_marked, is_open = is_marked or is_qualified, is_qualified or self._goes_on(sentence)
        for start, end in [content] if words is None else self._parts[sentence].runs(words):
            cut_before = (is_marked and start > first) or (start == first and self._goes_on(sentence - 1))
            cut_after = (is_marked and end < last) or (end == last and is_open)
            yield Run(start, end, sentence, cut_before, cut_after)

    def _priced(self, sentence: int, words: set[int] | None, is_marked: bool) -> _Kept:
        """A sentence, or some of its `words`, with its cost in the budget's unit."""
        kept = None if words is None or len(words) == len(self._parts[sentence].spans) else frozenset(words)
        written = self.written(list(self._runs_of(sentence, kept, is_marked)))
        return _Kept(kept, is_marked, self._account.measure(f" {written}"))

    def _needed(self, sentence: int) -> dict[int, _Kept]:
        """The sentences that this one cannot be read without, and that have not been kept whole."""
        needed, governing = {}, self._governing(sentence)
        while governing is not None and not (governing in self.kept and self.kept[governing].words is None):
            needed[governing] = self._priced(governing, None, True)
            governing = self._governing(governing)
        return needed

    def _governing(self, sentence: int) -> int | None:
        block, text = self.block(sentence), self.text
        if self._goes_on(sentence - 1):  # The start of a long sentence may negate all the rest.
            first = sentence - 1
            while sentence - first < _LONGEST_CHAIN and self._goes_on(first - 1):
                first -= 1
            start = text[slice(*self.document.sentences[first])]
            if start[-1] in ",;" and any(map(is_negation, start.lower().replace("’", "'").split())):
                return first
        if block.kind == "code" and _INDENTED_CODE.match(text, block.start) and sentence:
            return sentence - 1  # Without its own paragraph, it would join the list or the code before it.
        return None if block.parent is None else self._lead_in(block.parent)

    def _lead_in(self, index: int) -> int:
        """The sentence of a block that introduces the blocks beneath it."""
        sentences, is_prose = self._sentences_of(index), self.document.blocks[index].kind == "prose"
        last = self.text[slice(*self.document.sentences[sentences[-1]])]
        leads_on = is_prose or not self.is_finished(sentences[-1]) or "following" in last
        return sentences[-1] if leads_on else sentences[0]

    def _cost(self, changes: dict[int, _Kept]) -> int:
        blocks = [self.document.blocks[index] for index in set(map(self._index, changes)) - self._opened]
        prefixes = ("" if one.kind in _NEVER_CUT else self.text[one.start : one.prefix_end].rstrip() for one in blocks)
        paid = sum(self.kept[sentence].cost for sentence in changes if sentence in self.kept)
        opening = sum(self._account.measure(f"\n\n{prefix}") for prefix in prefixes)
        return sum(kept.cost for kept in changes.values()) - paid + opening

    def _commit(self, changes: dict[int, _Kept]) -> bool:
        if (cost := self._cost(changes)) > self._account.room:
            return False
        self._account.room -= cost
        self._account.said.update(self._wording(sentence) for sentence in changes if sentence not in self.kept)
        self._opened.update(map(self._index, changes))
        self.kept.update(changes)
        return True
