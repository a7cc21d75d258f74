"""Reading a misspelt word of a question as the word of the text that was meant."""

import re
from collections.abc import Callable, Sequence

from gistnlp.documents import Document
from gistnlp.gist.scoring.scored_text import ScoredText
from gistnlp.gist.scoring.scorer import Scorer
from gistnlp.language import ENGLISH

_CORRECTABLE = re.compile(r"\b[A-Za-z][a-z]{4,29}\b")
"""A shorter word is one slip away from too many others."""
_TWO_SLIPS_FROM, _MAX_CORRECTIONS = 9, 5


class Respelling(Scorer):
    """Gives a scorer the question with its typing mistakes corrected, if the texts are English.

    Args:
        scorer: Reads a question.
        is_stem: Whether something is the stem of an English word. Such a word is never taken for a mistake.
    """

    def __init__(self, scorer: Scorer, is_stem: Callable[[str], bool]) -> None:
        self._scorer, self._is_stem, self.languages = scorer, is_stem, scorer.languages

    def knows(self, language: str) -> bool:
        return self._scorer.knows(language)

    def score(self, documents: Sequence[Document], question: str | None = None) -> list[ScoredText]:
        if question and all(one.rules is ENGLISH for one in documents):
            question = respelt(question, "\n".join(one.readable for one in documents), self._is_stem)
        return self._scorer.score(documents, question)


def respelt(question: str, text: str, is_stem: Callable[[str], bool]) -> str:
    """The question with each unknown word that the text lacks replaced by the text's nearest word, if one is near."""
    text = text.lower()
    absent = (word for word in dict.fromkeys(_CORRECTABLE.findall(question)) if word.lower() not in text)
    unknown = [word for word in absent if not all(map(is_stem, ENGLISH.stems(word)))][:_MAX_CORRECTIONS]
    corrections = {word: _nearest(word.lower(), text) for word in unknown}
    return _CORRECTABLE.sub(lambda word: corrections.get(word[0]) or word[0], question)


def _nearest(word: str, text: str) -> str | None:
    """A word with the same first letter that differs by a letter or a swap, or by two of those if it is long."""
    from rapidfuzz import distance, process

    slips = 1 + (len(word) >= _TWO_SLIPS_FROM)
    rest = f"[a-z]{{{len(word) - 1 - slips},{len(word) - 1 + slips}}}"
    words = list(dict.fromkeys(re.findall(rf"{word[0]}(?<![a-z].){rest}(?![a-z])", text)))
    found = process.extractOne(word, words, scorer=distance.OSA.distance, score_cutoff=slips)
    return found[0] if found else None
