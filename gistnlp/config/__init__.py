"""Jsonnet configs, registries, and building objects from their typed signatures."""

from gistnlp.config.ignored_settings import note_unneeded
from gistnlp.config.lazy import FromParent, InputDim, InputFile, Lazy
from gistnlp.config.loading import Overrides, load_config
from gistnlp.config.parsing import parse
from gistnlp.config.signatures import REQUIRED, parameters_of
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
