"""Registered components, wired by Jsonnet, run by one Trainer."""

import importlib
from typing import TYPE_CHECKING, Any

from gistnlp.errors import needing_full_package
from gistnlp.registry import BUILT_INS
from gistnlp.version import __version__ as __version__

if TYPE_CHECKING:
    from gistnlp.data import DatasetReader
    from gistnlp.gist import Gist
    from gistnlp.inference import Predictor
    from gistnlp.model import Model
    from gistnlp.training import evaluate, train

__all__ = ["DatasetReader", "Gist", "Model", "Predictor", "evaluate", "train"]

# Imported on first use, so that `gistnlp --help` loads no torch.
_HOMES = {
    "DatasetReader": "data",
    "Gist": "gist",
    "Model": "model",
    "Predictor": "inference",
    "evaluate": "training",
    "train": "training",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gistnlp' has no attribute {name!r}")
    with needing_full_package(f"gistnlp.{name}"):
        return getattr(importlib.import_module(f"gistnlp.{_HOMES[name]}"), name)


# The package's root joins the layers: it tells the registries, which know no higher layer, where their built-ins are.
def _register_models() -> None:
    import gistnlp.models  # noqa: F401


def _register_archives() -> None:
    from gistnlp.gist.scoring.scorer import Scorer

    del BUILT_INS["Scorer"]

    @Scorer.register("archive")
    def archive(source: Any, cuda_device: int | None = None) -> Scorer:
        """The detector in a training archive, which runs on torch."""
        with needing_full_package("A training archive, unlike a file from `gistnlp export`,"):
            from gistnlp.inference.scorers import archive_scorer
        return archive_scorer(source, cuda_device)

    @Scorer.register("cross_encoder")
    def cross_encoder(model: Any, cuda_device: int | None = None) -> Scorer:
        """A cross-encoder of the Hugging Face hub, which runs on torch."""
        with needing_full_package(f"{model} is no exported file. Loading it as a model of the Hugging Face hub"):
            from gistnlp.inference.cross_encoders import load_cross_encoder
        return load_cross_encoder(model, cuda_device)[0]


BUILT_INS.update(
    Model=_register_models,
    GistSource=_register_models,
    Scorer=_register_archives,
)
