"""What has been kept of a document so far: what it costs, and how it is written out."""

import bisect
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from gistnlp.documents import Detail, Edge
from gistnlp.documents.blocks import MARK
from gistnlp.gist.selection.budget import Budget
from gistnlp.gist.selection.clauses import SentenceParts
from gistnlp.gist.selection.relations import Relations
from gistnlp.language import Span

_LONGEST_BRIDGE = 3


@dataclass
class Ledger:
    """The budget that the drafts share, and the settings under which they spend it."""

    budget: Budget
    detail: Detail
    is_dense: bool
    """Whether single words are kept. These do not read as sentences, so gaps within a block are not all marked."""
    room: float = math.inf
    spent: float = 0
    said: set[str] = field(default_factory=set)
    """The normalised text of the sentences kept so far, for finding duplicates."""


class Kept(NamedTuple):
    """What is kept of a sentence."""

    words: frozenset[int] | None
    """None for all of it."""
    runs: list[Span]
    is_marked: bool


class Draft:
    """The kept sentences of one document. Sentences are added only with all that they need, and only if that fits.

    A sentence's cost includes what is written between it and the kept sentence before it, so adding one also changes
    the cost of the next. The end of the document counts as one more sentence.
    """

    def __init__(self, relations: Relations, ledger: Ledger, opening: str, is_alone: bool) -> None:
        self.relations, self.document, self._ledger = relations, relations.document, ledger
        self.opening = opening
        """What sets this document apart from the one before."""
        self.kept: dict[int, Kept] = {}
        self.added: list[int] = []
        """The kept sentences, in the order in which they were added."""
        self._is_alone, self._end = is_alone, relations.size
        self._order: list[int] = []
        self._costs: dict[int, float] = {}
        self._parts: dict[int, SentenceParts] = {}

    def parts(self, sentence: int) -> SentenceParts | None:
        """The words and clauses of a sentence, or None for what is kept whole or not at all."""
        if sentence not in self._parts and self.relations.block(sentence).kind.split:
            self._parts[sentence] = SentenceParts(self.document, self.relations.content(sentence))
        return self._parts.get(sentence)

    def is_whole(self, sentence: int) -> bool:
        return sentence in self.kept and self.kept[sentence].words is None

    def is_repeat(self, sentence: int) -> bool:
        """Whether the same sentence of prose has been kept from somewhere else."""
        return sentence not in self.kept and self._wording(sentence) in self._ledger.said

    def missing_headings(self, sentence: int) -> Iterator[int]:
        """The sentences of the headings above a sentence that are not kept yet, from the nearest."""
        heading = self.relations.block(sentence).heading
        while heading is not None and (sentence := self.document.sentences_of(heading)[0]) not in self.kept:
            yield sentence
            heading = self.document.blocks[heading].heading

    def neighbours(self, sentence: int) -> tuple[int, int]:
        """The nearest kept sentences before and after one, or else -1 and the number of sentences."""
        before, after = bisect.bisect_left(self._order, sentence), bisect.bisect(self._order, sentence)
        return self._order[before - 1] if before else -1, self._order[after] if after < len(self._order) else self._end

    def price(self, sentences: Iterable[int]) -> float:
        """What adding these whole sentences would cost."""
        return self._priced(self._with_needs(sentences, {}))[0]

    def add(self, sentences: Iterable[int], most: float = math.inf) -> bool:
        """Keep all of these sentences whole, if that fits and costs at most `most`."""
        return self._commit(self._with_needs(sentences, {}), most)

    def add_words(self, sentence: int, words: set[int], is_marked: bool = True) -> bool:
        """Keep more of a sentence's words, if that fits and the sentence is not a duplicate."""
        if self.is_whole(sentence) or self.is_repeat(sentence):
            return self.is_whole(sentence)
        if before := self.kept.get(sentence):
            words, is_marked = words | (before.words or frozenset()), is_marked or before.is_marked
        if len(words) == len(self._parts[sentence].spans):
            return self.add([sentence])
        part = Kept(frozenset(words), self._parts[sentence].runs(words), is_marked)
        return self._commit(self._with_needs(self._needed(sentence), {sentence: part}), math.inf)

    def bridge(self, sentences: Iterable[int]) -> None:
        """Fill each short gap beside these lines or values, if its text costs no more than its mark does."""
        gaps = {
            gap
            for one in sentences
            if self.relations.block(one).kind.is_verbatim
            for before, after in [self.neighbours(one)]
            for gap in ((before + 1, one), (one + 1, after))
            if 0 < gap[1] - gap[0] <= _LONGEST_BRIDGE
        }
        for start, stop in sorted(gaps):
            if stop < self._end or not self.relations.only_introduces(stop - 1):
                self.add(range(start, stop), most=0)

    def overhead(self, sentence: int) -> float:
        """What a sentence would cost besides its own words."""
        return self.price([sentence]) - self._ledger.budget.measure(
            self.document.shown(*self.relations.content(sentence))
        )

    def written(self) -> str:
        """The kept text, without `opening`."""
        order = [*self._order, self._end] if self._order else []
        return "".join(self._piece(before, one, self.kept) for before, one in zip([-1, *order], order, strict=False))

    def spans(self) -> Iterator[tuple[int, Span]]:
        """Each kept stretch of the text, with its sentence. A marker or a speaker joins the words that it touches."""
        for before, sentence in zip([-1, *self._order], self._order, strict=False):
            runs, block = self.kept[sentence].runs, self.relations.block(sentence)
            if self._prefix(before, sentence):
                if runs[0][0] == block.prefix_end:
                    runs = [(block.start, runs[0][1]), *runs[1:]]
                elif label := self.document.text[block.start : block.prefix_end].rstrip():
                    runs = [(block.start, block.start + len(label)), *runs]
            yield from ((sentence, part) for run in runs for part in self.document.visible(*run))

    def _needed(self, sentence: int) -> Iterator[int]:
        return self.relations.needed(sentence, self._ledger.detail > Detail.BARE, not self._is_alone)

    def _with_needs(self, sentences: Iterable[int], changes: dict[int, Kept]) -> dict[int, Kept]:
        pending = list(sentences)
        while pending:
            sentence = pending.pop()
            if sentence not in changes and not self.is_whole(sentence):
                changes[sentence] = Kept(None, [self.relations.content(sentence)], True)
                pending += self._needed(sentence)
        return changes

    def _priced(self, changes: dict[int, Kept]) -> tuple[float, dict[int, float]]:
        """The change in cost, and the new cost of each sentence that it affects."""
        budget, previous = self._ledger.budget, -1
        costs: dict[int, float] = {}
        kept = dict(changes)
        for sentence in sorted({*changes, *(self.neighbours(one)[1] for one in changes)}):
            before = max(previous, self.neighbours(sentence)[0])
            kept.update((one, self.kept[one]) for one in (before, sentence) if one not in kept and one in self.kept)
            piece = self._piece(before, sentence, kept)
            costs[sentence] = budget.measure(self.opening + piece) if before < 0 else budget.measure_next(piece)
            previous = sentence
        return sum(cost - self._costs.get(sentence, 0) for sentence, cost in costs.items()), costs

    def _commit(self, changes: dict[int, Kept], most: float) -> bool:
        cost, costs = self._priced(changes)
        if cost > min(self._ledger.room - self._ledger.spent, most):
            return False
        self._ledger.spent += cost
        for sentence in [one for one in changes if one not in self.kept]:
            bisect.insort(self._order, sentence)
            self.added.append(sentence)
            if wording := self._wording(sentence):
                self._ledger.said.add(wording)
        self.kept.update(changes)
        self._costs.update(costs)
        return True

    def _wording(self, sentence: int) -> str:
        is_prose = self.document.is_prose and self.relations.block(sentence).kind.split
        return " ".join(self.relations.wording(sentence).casefold().split()) if is_prose else ""

    def _prefix(self, before: int, sentence: int) -> bool:
        """Whether the block's marker or speaker is written apart from this sentence, ahead of it."""
        block, owners = self.relations.block(sentence), self.document.sentence_blocks
        is_apart = block.kind.split and block.start < block.prefix_end < block.end
        return bool(is_apart) and (before < 0 or owners[before] != owners[sentence])

    def _piece(self, before: int, sentence: int, kept: dict[int, Kept]) -> str:
        """A kept sentence, preceded by what stands between it and the kept one `before` it."""
        document, lines, detail = self.document, self.document.lines, self._ledger.detail
        if sentence == self._end:
            left = self._edge(before, kept[before].runs[-1][1])
            return self._ending(before, kept[before], left.block.kind.gap.closing(lines, left, detail))
        text, right, is_cut = self._body(before, sentence, kept[sentence])
        if before < 0:
            is_cut = is_cut or (right.offset > right.block.start and self.relations.goes_on(sentence - 1))
            return right.block.kind.gap.opening(lines, right, detail) + MARK * is_cut + text
        left = self._edge(before, kept[before].runs[-1][1])
        if before == sentence - 1:
            ends_cut = left.offset < document.sentences[before][1] and bool(self._ending(before, kept[before], ""))
            space = document.shown(document.sentences[before][1], document.sentences[sentence][0])
            return MARK * ends_cut + space + MARK * (is_cut and not (ends_cut and space == " ")) + text
        is_unmarked = self._ledger.is_dense and left.number == right.number
        gap = self._ending(
            before, kept[before], " " if is_unmarked else right.block.kind.gap.between(lines, left, right, detail)
        )
        return gap + MARK * (is_cut and not gap.endswith(f"{MARK} ")) + text

    def _body(self, before: int, sentence: int, kept: Kept) -> tuple[str, Edge, bool]:
        """A sentence's kept words after any label of its block, where they start, and whether their start is cut."""
        shown, block, start = self.document.shown, self.relations.block(sentence), kept.runs[0][0]
        text = (f"{MARK} " if kept.is_marked else " ").join(shown(*run) for run in kept.runs)
        if not self._prefix(before, sentence):
            return text, self._edge(sentence, start), kept.is_marked and start > self.relations.content(sentence)[0]
        is_late = start > block.prefix_end and kept.is_marked
        return shown(block.start, block.prefix_end) + MARK * is_late + text, self._edge(sentence, block.start), False

    def _ending(self, sentence: int, kept: Kept, gap: str) -> str:
        """A gap, after a mark if the sentence before it is cut, or is limited by what is left out."""
        if gap.startswith(f" {MARK}") or not self.relations.block(sentence).kind.split:
            return gap
        is_cut = kept.runs[-1][1] < self.document.sentences[sentence][1]
        is_open = (
            kept.is_marked if is_cut else self.relations.goes_on(sentence)
        ) or self.relations.precedes_a_condition(sentence)
        return MARK * is_open + gap

    def _edge(self, sentence: int, offset: int) -> Edge:
        return Edge(self.document.sentence_blocks[sentence], self.relations.block(sentence), offset)
