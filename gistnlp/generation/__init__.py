"""Beam search, its constraints, and the rewards of its outputs."""

from gistnlp.generation.beam_search import BeamSearch, Hypothesis, SearchState
from gistnlp.generation.rewards import Reward
from gistnlp.generation.scoring import Constraint, FinalSequenceScorer

__all__ = ["BeamSearch", "Constraint", "FinalSequenceScorer", "Hypothesis", "Reward", "SearchState"]
