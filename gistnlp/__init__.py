"""Registered components, wired by Jsonnet, run by one Trainer."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gistnlp.data import DatasetReader
    from gistnlp.inference import Gist, Predictor
    from gistnlp.model import Model
    from gistnlp.training import evaluate, train

__version__ = "0.1.0"
__all__ = ["DatasetReader", "Gist", "Model", "Predictor", "evaluate", "train"]

# Imported on first use, so that `gistnlp --help` loads no torch.
_HOMES = {
    "DatasetReader": "data",
    "Gist": "inference",
    "Model": "model",
    "Predictor": "inference",
    "evaluate": "training",
    "train": "training",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gistnlp' has no attribute {name!r}")
    return getattr(importlib.import_module(f"gistnlp.{_HOMES[name]}"), name)
