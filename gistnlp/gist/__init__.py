"""Scoring, shortening and searching documents. Nothing here imports torch or spaCy."""

from gistnlp.gist.gist import Gist
from gistnlp.gist.retrieval.hits import SearchHit, search
from gistnlp.gist.retrieval.index import SearchIndex
from gistnlp.gist.retrieval.passages import Passage
from gistnlp.gist.scoring.composition import Cascade
from gistnlp.gist.scoring.scored_text import ScoredText, ScoredTokens
from gistnlp.gist.scoring.scorer import Scorer
from gistnlp.gist.selection.result import KeptSpan, Selection
from gistnlp.options import CutOptions

__all__ = [
    "Cascade",
    "CutOptions",
    "Gist",
    "KeptSpan",
    "Passage",
    "ScoredText",
    "ScoredTokens",
    "Scorer",
    "SearchHit",
    "SearchIndex",
    "Selection",
    "search",
]
