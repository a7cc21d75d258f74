"""Checking that a question and a text are ones that the detectors can read."""

import itertools
import logging
import re
import reprlib

from gistnlp.errors import DataError
from gistnlp.text import STOP_WORDS, word_set

logger = logging.getLogger(__name__)

MAX_QUESTION_WORDS = 200

_WORD = re.compile(r"[^\W\d_]+")
# Function words of English that are also common words in its neighbours.
_AMBIGUOUS = word_set("a i no me in an so as do was will am also is we he her on or per via had of")


def checked_question(question: object) -> str | None:
    """The question without its outer white space. An empty question is no question."""
    if question is not None and not isinstance(question, str):
        raise DataError(f"The question must be text, not {reprlib.repr(question)}.")
    return (question or "").strip() or None


def is_plainly_not_english(text: str) -> bool:
    """Whether the start of a text is in another script, or has almost none of English's function words."""
    words = [match[0].lower() for match in itertools.islice(_WORD.finditer(text), 300)]
    letters = "".join(words)
    if not letters.isascii() and 2 * sum(letter > "\u024f" for letter in letters) > len(letters):  # Not Latin.
        return True
    return len(words) >= 20 and sum(word in STOP_WORDS and word not in _AMBIGUOUS for word in words) < 0.05 * len(words)
