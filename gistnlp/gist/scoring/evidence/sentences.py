"""What is known of a document's sentences before there is a question."""

import itertools
from dataclasses import dataclass
from typing import Self

import numpy as np

from gistnlp.documents import Document
from gistnlp.language import ENGLISH, Language
from gistnlp.language.tokens import WORD

_WINDOW_CHARACTERS = 480
_WINDOW_SENTENCES = 16


@dataclass(frozen=True)
class Sentences:
    """A document's sentences. Each array has one entry for each of them."""

    document: Document
    stems: list[str]
    """The stems of the content words of all the sentences, in order."""
    stem_counts: np.ndarray
    word_counts: np.ndarray
    starts_block: np.ndarray
    starts_window: np.ndarray
    """A window is a run of sentences that the network reads together."""
    to_heading: np.ndarray
    """How many sentences back the heading is. Where there is none, the document's first sentence stands for it."""

    @classmethod
    def of(cls, document: Document, language: Language = ENGLISH) -> Self:
        """Stem and measure the sentences of a document."""
        texts = [document.readable[start:end] for start, end in document.sentences]
        stems = list(map(language.stems, texts))
        split = str.split if language is ENGLISH else WORD.findall
        blocks = np.array(document.sentence_blocks, np.int64)
        starts_block = np.diff(blocks, prepend=-1) > 0
        headings = np.array([block.heading or 0 for block in document.blocks], np.int64)
        return cls(
            document,
            list(itertools.chain.from_iterable(stems)),
            np.array(list(map(len, stems)), np.int64),
            np.array([len(split(text)) or 1 for text in texts], np.int64),
            starts_block,
            _window_starts(document, starts_block.tolist()),
            np.arange(len(texts)) - blocks.searchsorted(headings[blocks]),
        )


def _window_starts(document: Document, starts_block: list[bool]) -> np.ndarray:
    """A window ends when it is full, before a heading, and before a new paragraph once it is half full."""
    starts, characters, count = [], 0, 0
    for (start, end), block, is_first in zip(document.sentences, document.sentence_blocks, starts_block, strict=True):
        kind = document.blocks[block].kind
        is_full = characters + end - start > _WINDOW_CHARACTERS or count == _WINDOW_SENTENCES
        is_break = is_first and characters > _WINDOW_CHARACTERS * kind.opens_window
        starts.append(is_full or is_break or not count)
        if starts[-1]:
            characters = count = 0
        characters += end - start
        count += 1
    return np.array(starts, bool)
