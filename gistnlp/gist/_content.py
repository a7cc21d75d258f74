"""Scores that count only what a text says, and not its markup, its addresses or a speaker's hesitations."""

import re

import numpy as np

from gistnlp.gist._scored_text import ScoredText
from gistnlp.text import word_set

FILLERS = word_set("um umm uh uhh uhm er erm hm hmm hmmm mm mmm mhm huh ah oh yeah yep yup ok okay kay alright")

_ADDRESS = re.compile(r"(?<!\S)(?=\S*?(?:://|\bwww\.|[\w}]@\w[\w-]*+\.\w))\S++")
_LETTERS = re.compile(r"[^\W_]+")


def is_filler(text: str) -> bool:
    """Whether a text has no word but such as `Hmm` and `Yeah`."""
    return all(match[0].lower() in FILLERS for match in _LETTERS.finditer(text))


def content_mask(scored: ScoredText) -> np.ndarray:
    """For each token, whether it is content."""
    text, spans = scored.text, list(scored.document.markup)
    if "@" in text or "://" in text or "www." in text:
        spans += [match.span() for match in _ADDRESS.finditer(text) if "](" not in match[0]]
    first, last = scored.token_ranges(spans).T
    size = len(scored.tokens) + 1
    mask: np.ndarray = (np.bincount(first, minlength=size) - np.bincount(last, minlength=size)).cumsum()[:-1] == 0
    for place in (place for place, token in enumerate(scored.tokens) if token in FILLERS):
        start, end = scored.spans[place]  # `5 mm` and `the ER` are content.
        is_word = (place and scored.tokens[place - 1][-1].isdigit()) or text[start:end] in ("ER", "MM", "OH", "HM")
        mask[place] &= bool(is_word)
    return mask
