"""Finding where sentences end."""

import re
from collections.abc import Iterator

from gistnlp.text._english import STOP_WORDS

_TITLES = "mr|mrs|ms|dr|prof|st|mt|sen|rep|gov|gen|lt|col|sgt|capt|cmdr|rev|vs|fig|approx|cf|e\\.g|i\\.e"
_SHORT_FORMS = "inc|corp|co|ltd|jr|sr|no|etc|jan|feb|aug|sept|oct|nov|dec"
_BEFORE_A_NAME = re.compile(rf"(?:^|[^\w'’])(?:{_TITLES}|[^\W\d])\.$", re.IGNORECASE)
_ABBREVIATION = re.compile(rf"\b(?:{_SHORT_FORMS}|[a-z]\.[a-z])\.$", re.IGNORECASE)
_BREAK = re.compile(r"""(?<![.!?…])[.!?…]++["'”’)\]]*+(?=\s)|[。！？]+[」』”]*|\n""")
_NEXT_WORD = re.compile(r"""\s*+["'“‘(\[]?(\w{0,20})""")
_NEW_BLOCK = re.compile(r"[ \t\r]*+(?:\n|[-*•#>]+ |\d+[.)] )")
_WRAPPED_LINE = 40
"""A line this long that has no closing mark is taken to go on in the next one."""
_MAX_SENTENCE = re.compile(r"\S++(?:\s++\S++){0,99}")
"""Text without sentence ends is cut every hundred words."""


def with_line_feeds(text: str) -> str:
    """`text` with a line feed for each carriage return that ends a line alone. Offsets stay the same."""
    return re.sub(r"\r(?!\n)", "\n", text)


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence. Together they hold everything but the white space between them."""
    spans, start = [], 0
    for end in [*_sentence_ends(with_line_feeds(text)), len(text)]:
        spans += [match.span() for match in _MAX_SENTENCE.finditer(text, start, end)]
        start = end
    return spans


def _sentence_ends(text: str) -> Iterator[int]:
    cased, line_start = not text.islower(), 0
    for match in _BREAK.finditer(text):
        start, end = match.span()
        if match[0] == "\n":
            length, line_start = start - line_start, end
            if not length:
                continue
        following = _NEXT_WORD.match(text, end, end + 200)
        word = following[1] if following else ""
        goes_on = cased and word[:1].islower()
        if match[0] == "\n":
            if _NEW_BLOCK.match(text, end) or not (goes_on or length >= _WRAPPED_LINE):
                yield end
        elif match[0] == "." and _ABBREVIATION.search(text[max(0, end - 8) : end]):
            if word[:1].isupper() and word.lower() in STOP_WORDS:  # "in the U.S. The", but not "the U.S. Army".
                yield end
        elif not goes_on and not (match[0] == "." and _ends_in_title_or_number(text[max(0, end - 8) : end], end <= 8)):
            yield end


def _ends_in_title_or_number(tail: str, at_start: bool) -> bool:
    """Whether a full stop follows a title, an initial, or the number of a list item."""
    return bool(_BEFORE_A_NAME.search(tail) or re.search(r"\n *\d+\.$", "\n" * at_start + tail))
