"""What the question-aware detector reads. Training and ONNX Runtime share this code."""

from gistnlp.gist.scoring.evidence.context import Context
from gistnlp.gist.scoring.evidence.fast import FastScorer
from gistnlp.gist.scoring.evidence.features import FEATURE_COUNT, FEATURES_VERSION, sentence_features
from gistnlp.gist.scoring.evidence.meaning import FAST_FEATURE_COUNT, fast_features
from gistnlp.gist.scoring.evidence.scorer import EvidenceScorer, FirstStage
from gistnlp.gist.scoring.evidence.sentences import Sentences
from gistnlp.gist.scoring.evidence.windows import (
    FIRST_OWNER,
    MATCH_KINDS,
    QUESTION_OWNER,
    Window,
    WindowEncoder,
    network_inputs,
)

__all__ = [
    "FAST_FEATURE_COUNT",
    "FEATURES_VERSION",
    "FEATURE_COUNT",
    "FIRST_OWNER",
    "MATCH_KINDS",
    "QUESTION_OWNER",
    "Context",
    "EvidenceScorer",
    "FastScorer",
    "FirstStage",
    "Sentences",
    "Window",
    "WindowEncoder",
    "fast_features",
    "network_inputs",
    "sentence_features",
]
