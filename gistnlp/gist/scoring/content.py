"""Telling content from markup, addresses and filler words."""

import itertools
import re
from collections.abc import Iterator

import numpy as np

from gistnlp.gist.scoring.scored_text import ScoredText
from gistnlp.language import Language, Span

_ADDRESS = re.compile(r"://|\bwww\.|[\w}]@\w[\w-]*+\.\w")
_SPACE = re.compile(r"\s")
_LETTERS = re.compile(r"[^\W_]+")


def is_filler(text: str, language: Language) -> bool:
    """Whether a text has only filler words, such as `Hmm` and `Yeah`."""
    return all(match[0].lower() in language.discourse_rules.fillers for match in _LETTERS.finditer(text))


def content_mask(scored: ScoredText) -> np.ndarray:
    """For each token, whether it is content. Asides, and text outside every block, are not."""
    text, blocks = scored.text, [block for block in scored.document.blocks if not block.is_aside]
    fillers = scored.document.rules.discourse_rules.fillers
    spans = [*zip([0, *(one.end for one in blocks)], [*(one.start for one in blocks), len(text)], strict=True)]
    spans += scored.document.markup
    spans += _addresses(text)
    first, last = scored.token_ranges(spans).T
    size = len(scored.tokens) + 1
    mask: np.ndarray = (np.bincount(first, minlength=size) - np.bincount(last, minlength=size)).cumsum()[:-1] == 0
    for place in itertools.compress(itertools.count(), map(fillers.__contains__, scored.tokens)):
        start, end = scored.spans[place]  # `5 mm` and `the ER` are content.
        is_word = (place and scored.tokens[place - 1][-1].isdigit()) or text[start:end] in ("ER", "MM", "OH", "HM")
        mask[place] &= bool(is_word)
    return mask


def _addresses(text: str) -> Iterator[Span]:
    """Each word that holds a web or an e-mail address, unless it is the end of a link's label."""
    for sign in ("@", "://", "www."):
        place = text.find(sign)
        while place >= 0:
            start = place - len(text[max(0, place - 100) : place + 1].split()[-1]) + 1
            end = space.start() if (space := _SPACE.search(text, place)) else len(text)
            if _ADDRESS.search(text, start, end) and "](" not in text[start:end]:
                yield start, end
            place = text.find(sign, end)
