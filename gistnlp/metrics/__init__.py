"""Scores of generated text against references."""

from gistnlp.metrics import _captions, _rouge  # noqa: F401
from gistnlp.metrics._scorer import TextScorer

__all__ = ["TextScorer"]
