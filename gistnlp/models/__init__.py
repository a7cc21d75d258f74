"""The built-in models. Importing this package registers them."""

from gistnlp.models import (  # noqa: F401
    _classifier,
    _evidence_detector,
    _from_archive,
    _gist_detector,
    _gist_sources,
    _openqa,
    _pretrained_seq2seq,
    _seq2seq,
    _style,
    _tagger,
)
from gistnlp.models._detector import Detector, Export
from gistnlp.models._gist_detector import GistDetector
from gistnlp.models._gist_sources import BUNDLED_DETECTOR
from gistnlp.models._openqa._model import question_scores
from gistnlp.models._style._evaluators import StyleEvaluators, Transfer
from gistnlp.models._style._transfer import StyleTransfer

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
