"""Beam search and its constraints."""

from gistnlp.generation._beam_search import BeamSearch, Hypothesis, SearchState
from gistnlp.generation._scoring import Constraint, FinalSequenceScorer

__all__ = ["BeamSearch", "Constraint", "FinalSequenceScorer", "Hypothesis", "SearchState"]
