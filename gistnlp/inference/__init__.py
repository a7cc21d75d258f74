"""Using a trained model."""

from gistnlp.gist import Gist
from gistnlp.inference import _scorers  # noqa: F401
from gistnlp.inference._ask import ask
from gistnlp.inference._predictor import AttentionPredictor, Predictor

__all__ = ["AttentionPredictor", "Gist", "Predictor", "ask"]
