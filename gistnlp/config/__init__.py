"""Jsonnet configs, registries, and building objects from their typed signatures."""

from gistnlp.config._lazy import FromParent, InputDim, InputFile, Lazy
from gistnlp.config._loading import Overrides, load_config
from gistnlp.config._parsing import parse
from gistnlp.config._signatures import REQUIRED, parameters_of
from gistnlp.config._unneeded import note_unneeded
from gistnlp.registry import Configurable, Registrable

__all__ = [
    "REQUIRED",
    "Configurable",
    "FromParent",
    "InputDim",
    "InputFile",
    "Lazy",
    "Overrides",
    "Registrable",
    "load_config",
    "note_unneeded",
    "parameters_of",
    "parse",
]
