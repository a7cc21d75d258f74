"""Using a trained model."""

from gistnlp.inference import saliency, scorers  # noqa: F401
from gistnlp.inference.asking import ask
from gistnlp.inference.exporting import export
from gistnlp.inference.extractive import Answer, AnswerScores, ExtractiveReader
from gistnlp.inference.predictor import Predictor
from gistnlp.inference.publishing import push

__all__ = ["Answer", "AnswerScores", "ExtractiveReader", "Predictor", "ask", "export", "push"]
