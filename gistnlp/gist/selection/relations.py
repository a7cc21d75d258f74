"""Which other sentences a sentence needs, and which it reads better with."""

import functools
from collections.abc import Iterator

from gistnlp.documents import Block, Document
from gistnlp.language import Span
from gistnlp.patterns import deferred

_LONGEST_CHAIN = 5
"""How many parts back the start of a very long sentence is looked for."""
_MOST_INTRODUCED, _MOST_CORRECTIONS = 60, 3
_FINISHED = deferred(r"[.!?。！？]\W*$")
_ASKS = deferred(r"[?？]\W*$")


class Relations:
    """The relations between a document's sentences, from those that its blocks declare and from its language."""

    def __init__(self, document: Document) -> None:
        self.document, self._text, self._rules = document, document.readable, document.rules.discourse_rules
        self._blocks, self._owners, self.size = document.blocks, document.sentence_blocks, len(document.sentences)

    def block(self, sentence: int) -> Block:
        return self._blocks[self._owners[sentence]]

    def content(self, sentence: int) -> Span:
        """The sentence without its block's marker or speaker."""
        (start, end), block = self.document.sentences[sentence], self.block(sentence)
        if not block.kind.split or block.prefix_end >= end:
            return start, end
        return max(start, block.prefix_end), end

    def wording(self, sentence: int) -> str:
        return self._text[slice(*self.content(sentence))]

    @functools.cached_property
    def has_root(self) -> bool:
        """Whether the first block is a heading above all the others."""
        return len(self._blocks) > 1 and all(block.heading is not None for block in self._blocks[1:])

    def needed(self, sentence: int, with_heading: bool, with_root: bool) -> Iterator[int]:
        """The sentences that this one is never kept without. Each of those may need others."""
        block = self.block(sentence)
        for index in block.needs:
            yield self._lead_in(index, block)
        # Nothing can be taken to stand under the wrong title, so only the text directly beneath it needs that.
        is_title = block.heading == 0 and block.leads and not with_root and self.has_root
        if with_heading and block.heading is not None and not is_title:
            yield self._lead_in(block.heading, block)
        if block.kind.split and self.goes_on(sentence - 1):  # The start of a long sentence may negate all the rest.
            first = sentence - 1
            while sentence - first < _LONGEST_CHAIN and self.goes_on(first - 1):
                first -= 1
            start = self.wording(first)
            # A piece further on would need one before it in turn, all through a text that has no full stop.
            if (
                not self.goes_on(first - 1)
                and start[-1] in ",;"
                and any(map(self.document.rules.is_negation, start.lower().replace("’", "'").split()))
            ):
                yield first

    def wanted(self, sentence: int) -> list[int]:
        """The sentences of the blocks that this one's block wants."""
        wants, sentences_of = self.block(sentence).wants, self.document.sentences_of
        if isinstance(wants, range) and wants:
            return list(range(sentences_of(wants[0]).start, sentences_of(wants[-1]).stop))
        return [self._lead_in(index, self.block(sentence)) for index in wants]

    def only_introduces(self, sentence: int) -> bool:
        """Whether this is a heading, a header or a lead-in."""
        return self.block(sentence).leads and not self._continues_block(sentence + 1) and self.size > 1

    def introduced(self, sentence: int) -> list[int]:
        """The first sentences of what a heading, a header or a lead-in introduces."""
        index, found = self._owners[sentence], list[int]()
        for later in range(sentence + 1, min(sentence + _MOST_INTRODUCED, self.size)):
            block = self.block(later)
            if not self.only_introduces(later) and (index in block.needs or index == block.heading or not found):
                found.append(later)
        return found

    def leans_on(self, sentence: int) -> Iterator[int]:
        """The neighbours without which a sentence is hard to follow: what `It` refers to, or a question's answer."""
        rules, wording = self._rules, self.wording(sentence)
        if self._are_neighbours(sentence - 1) and (
            rules.pronoun.match(wording)
            or rules.connective.match(wording)
            or rules.correction.search(wording)
            or _ASKS.search(self.wording(sentence - 1)[-4:])
        ):
            yield sentence - 1
        if self._are_neighbours(sentence) and (
            _ASKS.search(wording[-4:]) or rules.qualification.match(self.wording(sentence + 1))
        ):
            yield sentence + 1

    def corrections(self, sentence: int) -> list[int]:
        """The sentences directly after this one that withdraw it."""
        last = sentence
        while (
            last - sentence < _MOST_CORRECTIONS
            and self._are_neighbours(last)
            and self._rules.correction.search(self.wording(last + 1))
        ):
            last += 1
        return list(range(sentence + 1, last + 1))

    def following(self, sentence: int) -> int | None:
        """The next sentence of prose in the same section, or in one inside it."""
        if self.block(sentence).heading is None:
            return None
        later = sentence + 1
        while later < self.size and self.only_introduces(later) and not self.block(later).kind.split:
            if self.block(later).heading != self.block(sentence).heading:
                return None
            later += 1
        is_prose = later < self.size and self.block(sentence).kind.split and not self.block(later).is_aside
        return later if is_prose else None

    def goes_on(self, sentence: int) -> bool:
        """Whether this is a piece of a sentence that was split for its length, and the next piece continues it."""
        if not self._continues_block(sentence + 1):
            return False
        start, end = self.document.sentences[sentence]
        last = self._text[end - 1]
        if self.document.sentences[sentence + 1][0] == end:
            return not _FINISHED.search(self._text[max(start, end - 3) : end])
        is_long = end - start > 198 and len(self._text[start:end].split()) >= 100
        return (last in ",;" and end - start > 50) or (last.isalnum() and is_long)

    def precedes_a_condition(self, sentence: int) -> bool:
        """Whether the next sentence is a condition: one that opens with `Unless`, or is in a list after `if:`."""
        if sentence + 1 == self.size or not self.block(sentence).kind.split:
            return False
        if self._continues_block(sentence + 1):
            return bool(self._rules.qualification.match(self.wording(sentence + 1)))
        following = self.block(sentence + 1)
        lead_ins = (self._lead_in(index, following) for index in following.needs)
        return any(self._rules.opens_conditions.search(self.wording(lead_in)) for lead_in in lead_ins)

    def _continues_block(self, sentence: int) -> bool:
        return 0 < sentence < self.size and self._owners[sentence] == self._owners[sentence - 1]

    def _are_neighbours(self, first: int) -> bool:
        """Whether this sentence and the next are both prose, with no heading between them."""
        if not 0 <= first < self.size - 1:
            return False
        one, two = self.block(first), self.block(first + 1)
        return bool(one.kind.split and two.kind.split) and one.heading == two.heading and one.is_aside == two.is_aside

    def _lead_in(self, index: int, needer: Block) -> int:
        """The sentence of a block that introduces those beneath it: its last, or its first if it only labels them."""
        sentences, block = self.document.sentences_of(index), self._blocks[index]
        if len(sentences) == 1 or block.leads or not block.prefix or needer.kind.is_verbatim:
            return sentences[-1]
        last = self.wording(sentences[-1])
        leads_on = not _FINISHED.search(last[-6:]) or (needer.prefix and self._rules.announces_a_list.search(last))
        return sentences[-1] if leads_on else sentences[0]
