"""Checking that a question and a text are ones that the detectors can read."""

import itertools
import re
import reprlib

from gistnlp.errors import DataError
from gistnlp.language import STOP_WORDS, word_set

MAX_QUESTION_WORDS = 200
MAX_QUESTION_CHARACTERS = 4000

_WORD = re.compile(r"[^\W\d_]+")
# English function words that are also common in other European languages.
_AMBIGUOUS = word_set("a i no me in an so as do was will am also is we he her on or per via had of")
# Question words and function words of those languages. An English question seldom has two of them.
_FOREIGN = word_set("""
    wer wie wo wann warum welche welcher welches wieviel ist sind der die das den dem ein eine und für kann muss ich
    qui que quoi quel quelle quels quelles quand où pourquoi combien est sont le les des du une je il dans
    qué quién quien cuál cuándo cuánto cuánta cuántos cuántas cómo dónde por para los las del una el se es la de en
    quem qual quando quanto onde como uma não são che cosa chi quale perché della è
    wat waar wanneer waarom hoeveel het een zijn voor vad vem hur varför hvad hvem hvor kto jak czy gdzie
""")


def checked_question(question: object) -> str | None:
    """The question without its outer white space. An empty question is no question."""
    if question is not None and not isinstance(question, str):
        raise DataError(f"The question must be text, not {reprlib.repr(question)}.")
    if question and len((question := question.strip()).split(None, MAX_QUESTION_WORDS)) > MAX_QUESTION_WORDS:
        raise DataError(
            f"The question has {len(question.split()):,} words, and the limit is {MAX_QUESTION_WORDS}. Give the "
            "question alone, without the rest of the prompt."
        )
    if question and len(question) > MAX_QUESTION_CHARACTERS:
        raise DataError(f"The question has {len(question):,} characters, and the limit is {MAX_QUESTION_CHARACTERS:,}.")
    return question or None


def is_foreign_question(question: str) -> bool:
    """Whether a question is in another script, or has more function words of another language than of English."""
    words = _WORD.findall(question)
    words = [word.lower() for place, word in enumerate(words) if word.islower() or not place]  # Names are left out.
    english = sum(word in STOP_WORDS and word not in _AMBIGUOUS for word in words)
    foreign = sum(word in _FOREIGN for word in words) + question.startswith("¿")
    return foreign > max(english, 1) or (not english and is_plainly_not_english(question))


def is_plainly_not_english(text: str) -> bool:
    """Whether the start of a text is in another script, or has almost none of English's function words."""
    words = [match[0].lower() for match in itertools.islice(_WORD.finditer(text), 300)]
    letters = "".join(words)
    if not letters.isascii() and 2 * sum(letter > "\u024f" for letter in letters) > len(letters):  # Not Latin.
        return True
    return len(words) >= 20 and sum(word in STOP_WORDS and word not in _AMBIGUOUS for word in words) < 0.05 * len(words)
