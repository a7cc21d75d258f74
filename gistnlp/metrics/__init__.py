"""Scores of generated text against references."""

from gistnlp.metrics import _captions, _rouge  # noqa: F401
from gistnlp.metrics._answers import answer_scores, ranking_scores
from gistnlp.metrics._ratings import COLUMNS, QUESTIONS, make_sheet, score_sheets
from gistnlp.metrics._scorer import TextScorer
from gistnlp.metrics._spans import PREFIXES, span_scores

__all__ = [
    "COLUMNS",
    "PREFIXES",
    "QUESTIONS",
    "TextScorer",
    "answer_scores",
    "make_sheet",
    "ranking_scores",
    "score_sheets",
    "span_scores",
]
