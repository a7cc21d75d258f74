"""What is known of a document's sentences before there is a question."""

import bisect
import itertools
import operator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from gistnlp.documents import Document
from gistnlp.language import ENGLISH, Language
from gistnlp.language.tokens import WORD, with_identifier_parts

_WINDOW_CHARACTERS = 480
_WINDOW_SENTENCES = 16
_QUESTION_ENDS = ("?", "？", "؟", "?**")


@dataclass(frozen=True)
class Sentences:
    """A document's sentences. Each array has one entry for each of them."""

    document: Document
    language: Language
    stems: list[str]
    """The stems of the content words of all the sentences, in order."""
    stem_counts: np.ndarray
    word_counts: np.ndarray
    to_heading: np.ndarray
    """How many sentences back the heading is. Where there is none, the document's first sentence stands for it."""
    starts_block: np.ndarray
    starts_window: np.ndarray
    """A window is a run of sentences that the network reads together."""
    asks: np.ndarray
    """Whether it is a question."""
    refers_back: np.ndarray
    """Whether its subject is named in the sentence before."""
    is_heading: np.ndarray
    is_verbatim: np.ndarray

    @classmethod
    def of(cls, document: Document, language: Language = ENGLISH) -> Self:
        """Stem and measure the sentences of a document."""
        texts = [document.readable[start:end] for start, end in document.sentences]
        stems = list(map(language.stems, texts if document.is_prose else map(with_identifier_parts, texts)))
        split = str.split if language is ENGLISH else WORD.findall
        blocks, owners = document.blocks, document.sentence_blocks
        starts_block = list(map(operator.ne, owners, [-1, *owners]))
        headings = {one: bisect.bisect_left(owners, one or 0) for one in {block.heading for block in blocks}}
        flags = [
            starts_block,
            _window_starts(document, starts_block),
            [text.endswith(_QUESTION_ENDS) for text in texts],
            [bool(language.discourse_rules.pronoun.match(text)) for text in texts],
            [not blocks[owner].kind.opens_window for owner in owners],
            [blocks[owner].kind.is_verbatim for owner in owners],
        ]
        numbers = [
            list(map(len, stems)),
            [len(split(text)) or 1 for text in texts],
            [number - headings[blocks[owner].heading] for number, owner in enumerate(owners)],
        ]
        every = list(itertools.chain.from_iterable(stems))
        return cls(document, language, every, *np.array(numbers, np.int64), *np.array(flags, bool))

    def under_title(self) -> Self:
        """The same with the document's title as a first sentence and heading, unless it has none or opens with one.

        The result has a sentence more than its document does, so it serves only to compute features.
        """
        if not self.document.title or self.is_heading[:1].all():
            return self
        stems = self.language.stems(self.document.title)
        first = {"stem_counts": len(stems), "word_counts": len(self.document.title.split()) or 1}
        first |= dict.fromkeys(["starts_block", "starts_window", "is_heading"], True)
        arrays = {name: own for name, own in vars(self).items() if isinstance(own, np.ndarray)}
        arrays["to_heading"] = self.to_heading + (self.to_heading == np.arange(len(self.to_heading)))
        longer: dict[str, Any] = {
            name: np.concatenate([np.array([first.get(name, 0)], own.dtype), own]) for name, own in arrays.items()
        }
        longer["starts_window"][1] = False
        return replace(self, stems=stems + self.stems, **longer)


def _window_starts(document: Document, starts_block: list[bool]) -> list[bool]:
    """A window ends when it is full, before a heading, and before a new paragraph once it is half full."""
    starts, characters, count = list[bool](), 0, 0
    for (start, end), block, is_first in zip(document.sentences, document.sentence_blocks, starts_block, strict=True):
        kind = document.blocks[block].kind
        is_full = characters + end - start > _WINDOW_CHARACTERS or count == _WINDOW_SENTENCES
        is_break = is_first and characters > _WINDOW_CHARACTERS * kind.opens_window
        starts.append(is_full or is_break or not count)
        if starts[-1]:
            characters = count = 0
        characters += end - start
        count += 1
    return starts
