"""Scoring, shortening and searching documents. Nothing here imports torch or spaCy."""

from gistnlp.gist._compression import SentenceRanking
from gistnlp.gist._fitting import GistShortener
from gistnlp.gist._gist import Gist
from gistnlp.gist._keywords import keywords
from gistnlp.gist._retrieval import passages, retrieve
from gistnlp.gist._scored_text import ScoredText, ScoredTokens
from gistnlp.gist._scorer import Scorer, ScorerLoader
from gistnlp.gist._selection import KeptSpan, Selection

__all__ = [
    "Gist",
    "GistShortener",
    "KeptSpan",
    "ScoredText",
    "ScoredTokens",
    "Scorer",
    "ScorerLoader",
    "Selection",
    "SentenceRanking",
    "keywords",
    "passages",
    "retrieve",
]
