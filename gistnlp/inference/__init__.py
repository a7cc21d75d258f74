"""Using a trained model."""

from gistnlp.gist import Gist
from gistnlp.inference import scorers  # noqa: F401
from gistnlp.inference.asking import ask
from gistnlp.inference.exporting import export
from gistnlp.inference.extractive import Answer, AnswerScores, ExtractiveReader
from gistnlp.inference.predictor import AttentionPredictor, Predictor

__all__ = ["Answer", "AnswerScores", "AttentionPredictor", "ExtractiveReader", "Gist", "Predictor", "ask", "export"]
