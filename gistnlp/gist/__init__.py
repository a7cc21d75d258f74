"""Scoring, shortening and searching documents. Nothing here imports torch or spaCy."""

from gistnlp.gist._features import counted_features
from gistnlp.gist._file_format import described_file
from gistnlp.gist._fitting import GistShortener
from gistnlp.gist._gist import Gist
from gistnlp.gist._index import SearchIndex
from gistnlp.gist._keywords import keywords
from gistnlp.gist._loading import BUNDLED_FILES, exported_scorer, scorer_of
from gistnlp.gist._network import Arrays, Network, thread_count
from gistnlp.gist._passages import Passage
from gistnlp.gist._ranking import SentenceRanking
from gistnlp.gist._retrieval import passages, retrieve
from gistnlp.gist._scored_text import Ranking, ScoredText, ScoredTokens
from gistnlp.gist._scorer import Scorer, ScorerLoader
from gistnlp.gist._search import SearchHit, search
from gistnlp.gist._selection import KeptSpan, Selection
from gistnlp.gist._windows import Windowing
from gistnlp.gist._word_scorer import WordInputs, WordScorer

__all__ = [
    "BUNDLED_FILES",
    "Arrays",
    "Gist",
    "GistShortener",
    "KeptSpan",
    "Network",
    "Passage",
    "Ranking",
    "ScoredText",
    "ScoredTokens",
    "Scorer",
    "ScorerLoader",
    "SearchHit",
    "SearchIndex",
    "Selection",
    "SentenceRanking",
    "Windowing",
    "WordInputs",
    "WordScorer",
    "counted_features",
    "described_file",
    "exported_scorer",
    "keywords",
    "passages",
    "retrieve",
    "scorer_of",
    "search",
    "thread_count",
]
