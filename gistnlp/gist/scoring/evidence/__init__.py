"""What the question-aware detector reads. Training and ONNX Runtime share this code."""

from gistnlp.gist.scoring.evidence.context import Context
from gistnlp.gist.scoring.evidence.features import FEATURE_COUNT, FEATURES_VERSION, sentence_features
from gistnlp.gist.scoring.evidence.scorer import EvidenceScorer
from gistnlp.gist.scoring.evidence.sentences import Sentences
from gistnlp.gist.scoring.evidence.windows import (
    FIRST_OWNER,
    MATCH_KINDS,
    QUESTION_OWNER,
    Window,
    WindowEncoder,
    batches_of,
    network_inputs,
)

__all__ = [
    "FEATURES_VERSION",
    "FEATURE_COUNT",
    "FIRST_OWNER",
    "MATCH_KINDS",
    "QUESTION_OWNER",
    "Context",
    "EvidenceScorer",
    "Sentences",
    "Window",
    "WindowEncoder",
    "batches_of",
    "network_inputs",
    "sentence_features",
]
