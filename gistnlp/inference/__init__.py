"""Using a trained model."""

from gistnlp.gist import Gist
from gistnlp.inference import _scorers  # noqa: F401
from gistnlp.inference._ask import ask
from gistnlp.inference._export import export
from gistnlp.inference._extractive import Answer, AnswerScores, ExtractiveReader
from gistnlp.inference._predictor import AttentionPredictor, Predictor

__all__ = ["Answer", "AnswerScores", "AttentionPredictor", "ExtractiveReader", "Gist", "Predictor", "ask", "export"]
