"""Scores of short answers, as SQuAD defines them, and of paragraph rankings."""

import re
import string
from collections import Counter
from collections.abc import Collection, Sequence

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


def _words(answer: str) -> list[str]:
    return re.sub(r"\b(an?|the)\b", " ", answer.lower().translate(_NO_PUNCTUATION)).split()


def _f1(found: list[str], wanted: list[str]) -> float:
    shared = (Counter(found) & Counter(wanted)).total()
    return 2 * shared / (len(found) + len(wanted)) if shared else 0.0


def answer_scores(answer: str, references: Sequence[str]) -> dict[str, float]:
    """Exact match and F1, each against the reference that suits it best."""
    found, wanted = _words(answer), list(map(_words, references))
    return {"em": float(bool(answer) and found in wanted), "f1": max(_f1(found, words) for words in wanted)}


def ranking_scores(ranking: Sequence[int], positives: Collection[int]) -> dict[str, float]:
    """Hit@1, 3 and 5, and precision@3 and 5, of a ranking of paragraphs."""
    counts = {depth: sum(index in positives for index in ranking[:depth]) for depth in (1, 3, 5)}
    hits = {f"hit_{depth}": float(count > 0) for depth, count in counts.items()}
    return hits | {f"precision_{depth}": counts[depth] / depth for depth in (3, 5)}
