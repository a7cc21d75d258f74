"""Beam search and its constraints."""

from gistnlp.generation.beam_search import BeamSearch, Hypothesis, SearchState
from gistnlp.generation.scoring import Constraint, FinalSequenceScorer

__all__ = ["BeamSearch", "Constraint", "FinalSequenceScorer", "Hypothesis", "SearchState"]
