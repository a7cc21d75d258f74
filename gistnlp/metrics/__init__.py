"""Scores of generated text against references."""

from gistnlp.metrics import (
    captions,  # noqa: F401
    rouge,  # noqa: F401
)
from gistnlp.metrics.answers import answer_scores, ranking_scores
from gistnlp.metrics.scorer import TextScorer
from gistnlp.metrics.spans import TAG_PREFIXES, span_scores

__all__ = [
    "TAG_PREFIXES",
    "TextScorer",
    "answer_scores",
    "ranking_scores",
    "span_scores",
]
