"""The built-in models. Importing this package registers them."""

from gistnlp.models import (
    from_archive,  # noqa: F401
    questions,  # noqa: F401
    style,  # noqa: F401
)
from gistnlp.models.classification import classifier  # noqa: F401
from gistnlp.models.detectors import (
    evidence_detector,  # noqa: F401
    gist_detector,  # noqa: F401
    gist_sources,  # noqa: F401
)
from gistnlp.models.detectors.detector import Detector, Export
from gistnlp.models.detectors.gist_detector import GistDetector
from gistnlp.models.detectors.gist_sources import BUNDLED_DETECTOR
from gistnlp.models.generation import (
    pretrained_seq2seq,  # noqa: F401
    seq2seq,  # noqa: F401
)
from gistnlp.models.questions.openqa import question_scores
from gistnlp.models.style.evaluators import StyleEvaluators, Transfer
from gistnlp.models.style.transfer import StyleTransfer
from gistnlp.models.tagging import simple_tagger  # noqa: F401

__all__ = [
    "BUNDLED_DETECTOR",
    "Detector",
    "Export",
    "GistDetector",
    "StyleEvaluators",
    "StyleTransfer",
    "Transfer",
    "question_scores",
]
