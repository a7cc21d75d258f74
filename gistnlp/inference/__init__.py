"""Using a trained model."""

from gistnlp.inference import _fitting  # noqa: F401
from gistnlp.inference._ask import ask
from gistnlp.inference._gist import Gist
from gistnlp.inference._predictor import Predictor

__all__ = ["Gist", "Predictor", "ask"]
