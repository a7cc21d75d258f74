"""Ranking an index's passages with the question-aware detector."""

import math
from dataclasses import dataclass

from gistnlp.errors import ConfigurationError, DataError
from gistnlp.gist.gist import Gist
from gistnlp.gist.retrieval.index import SearchIndex
from gistnlp.gist.retrieval.passages import Passage
from gistnlp.options import checked_question

_CANDIDATES = 20
_FIRST_PASS_WEIGHT = 0.2
"""What a point of the first pass adds to the logarithm of a passage's evidence."""


@dataclass(frozen=True)
class SearchHit:
    """A passage that was found."""

    passage: Passage
    sentences: list[tuple[int, int, float]]
    """Each sentence's start and end in `passage.text`, and the probability that it is evidence."""
    score: float
    """The probability of its best sentence, lowered by how far the first pass put it behind the best passage."""

    @property
    def highlights(self) -> list[tuple[int, int, float]]:
        """The best sentence, and those that are at least half as likely to be evidence."""
        least = max((evidence for _, _, evidence in self.sentences), default=0) / 2
        return [sentence for sentence in self.sentences if sentence[2] >= least]


def search(
    question: str, index: SearchIndex, top: int = 5, *, gist: Gist | None = None, candidates: int = _CANDIDATES
) -> list[SearchHit]:
    """The passages that best answer a question, best first.

    Args:
        question: In the language of the documents.
        index: What to search.
        top: How many passages to return.
        gist: Ranks them. By default, the question-aware detector does.
        candidates: How many passages the first pass picks for it to read, if that is more than `top`.
    """
    if checked_question(question) is None:
        raise DataError("The question is empty. Give one to search for.")
    if top < 0:
        raise ConfigurationError(f"top is {top}. It must be 0 or more.")
    found, hits = index.candidates(question, max(top, candidates)), []
    scored = (gist or Gist.load()).scored([passage.document for passage, _ in found], question) if found else []
    for (passage, points), one in zip(found, scored, strict=True):
        sentences = [
            (start - passage.opening, end - passage.opening, evidence)
            for (start, end), evidence in zip(one.sentences, one.sentence_scores.tolist(), strict=True)
            if start >= passage.opening
        ]
        best = max((evidence for _, _, evidence in sentences), default=0)
        hits.append(SearchHit(passage, sentences, best * math.exp(_FIRST_PASS_WEIGHT * (points - found[0][1]))))
    return sorted(hits, key=lambda hit: -hit.score)[:top]
