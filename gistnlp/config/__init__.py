"""Jsonnet configs, registries, and building objects from their typed signatures."""

from gistnlp.config._lazy import FromParent, InputDim, InputFile, Lazy
from gistnlp.config._loading import load_config
from gistnlp.config._parsing import parse
from gistnlp.config._registry import Registrable

__all__ = ["FromParent", "InputDim", "InputFile", "Lazy", "Registrable", "load_config", "parse"]
