"""Cutting documents into passages, and finding those that may answer a question."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

_FEWEST_WORDS, _ENOUGH_WORDS, _MOST_WORDS = 20, 120, 200


def passages(text: str) -> Iterator[tuple[int, int]]:
    """The offsets of a text's paragraphs. Short ones are merged, and long ones split, at a sentence end if possible."""
    start = end = count = 0
    for match in re.finditer(r"(\S+)(\s*)", text):
        word, gap = match.groups()
        start, end, count = start if count else match.start(), match.end(1), count + 1
        at_stop = word.rstrip("\"')”’").endswith((".", "!", "?"))
        if count >= (_FEWEST_WORDS if gap.count("\n") > 1 else _ENOUGH_WORDS if at_stop else _MOST_WORDS):
            yield start, end
            count = 0
    if count:
        yield start, end


def retrieve(questions: Sequence[str], paragraphs: Sequence[str], count: int) -> Iterator[list[int]]:
    """For each question, the indices of the best paragraphs by TF-IDF of unigrams and bigrams.

    Paragraphs that share no term with it are left out.
    """
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectorizer = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, stop_words="english", strip_accents="unicode")
    if not any(map(vectorizer.build_analyzer(), paragraphs)):
        yield from ([] for _ in questions)
        return
    index = vectorizer.fit_transform(paragraphs).T.tocsr()
    for question in vectorizer.transform(questions):
        scores = question @ index
        yield scores.indices[np.lexsort((scores.indices, -scores.data))[:count]].tolist()
