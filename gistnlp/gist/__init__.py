"""Scoring, shortening and searching documents. Nothing here imports torch or spaCy."""

from gistnlp.gist.gist import Gist
from gistnlp.gist.key_phrases import keywords
from gistnlp.gist.retrieval.bm25 import retrieve
from gistnlp.gist.retrieval.hits import SearchHit, search
from gistnlp.gist.retrieval.index import SearchIndex
from gistnlp.gist.retrieval.passages import Passage, document_passages
from gistnlp.gist.scoring.exported import described_file
from gistnlp.gist.scoring.loading import BUNDLED_FILES, exported_scorer, scorer_of
from gistnlp.gist.scoring.network import Arrays, Network, interruption
from gistnlp.gist.scoring.scored_text import Ranking, ScoredText, ScoredTokens
from gistnlp.gist.scoring.scorer import Scorer, ScorerLoader
from gistnlp.gist.scoring.windows import Windowing
from gistnlp.gist.scoring.word_features import counted_features
from gistnlp.gist.scoring.words import WordInputs, WordScorer
from gistnlp.gist.selection.ranking import SentenceRanking
from gistnlp.gist.selection.result import KeptSpan, Selection
from gistnlp.gist.shortener import GistShortener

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
    "document_passages",
    "exported_scorer",
    "interruption",
    "keywords",
    "retrieve",
    "scorer_of",
    "search",
]
