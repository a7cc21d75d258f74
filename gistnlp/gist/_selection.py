"""What is kept of one or more documents."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from gistnlp.gist._budget import Budget
from gistnlp.gist._compression import Unit, compress
from gistnlp.gist._scored_text import ScoredText


@dataclass(frozen=True)
class KeptSpan:
    """`text[start:end]` of the document with this index, and its score."""

    document: int
    start: int
    end: int
    score: float


@dataclass(frozen=True)
class Selection:
    """The result of `Gist.select`. Sizes are in tokens where the budget was, and otherwise in words."""

    text: str
    """What to put in the prompt."""
    spans: list[KeptSpan]
    documents: list[str]
    """The kept text of each document, which is empty where nothing of it was kept."""
    size: int
    original_size: int


def select(scored: Sequence[ScoredText], budget: Budget, unit: Unit, keep: Sequence[re.Pattern[str]]) -> Selection:
    """The best part of the documents that fits in one budget, with every match of the `keep` patterns."""
    (only,) = scored
    text = compress(only, budget.limit(len(only.words)), unit, keep)
    return Selection(text, [], [text], len(text.split()), len(only.words))
