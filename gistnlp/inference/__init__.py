"""Using a trained model."""

from gistnlp.inference._predictor import Predictor

__all__ = ["Predictor"]
