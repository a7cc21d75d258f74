"""Scores of predictions against references."""

from gistnlp.metrics import captions, rouge  # noqa: F401
from gistnlp.metrics.scorer import TextScorer

__all__ = ["TextScorer"]
