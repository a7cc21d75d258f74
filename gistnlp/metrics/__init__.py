"""Scores of generated text against references."""

from gistnlp.metrics import _captions  # noqa: F401
from gistnlp.metrics._scorer import TextScorer

__all__ = ["TextScorer"]
