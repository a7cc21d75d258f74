"""Scores of generated text against references."""

from gistnlp.metrics import _captions, _rouge  # noqa: F401
from gistnlp.metrics._answers import answer_scores, ranking_scores
from gistnlp.metrics._scorer import TextScorer
from gistnlp.metrics._spans import TAG_PREFIXES, span_scores

__all__ = [
    "TAG_PREFIXES",
    "TextScorer",
    "answer_scores",
    "ranking_scores",
    "span_scores",
]
