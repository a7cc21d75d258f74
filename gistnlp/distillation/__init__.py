"""Soft targets for the gist detector, from summarizers' attention or from the summaries themselves."""

from gistnlp.distillation import _attention, _overlap  # noqa: F401
from gistnlp.distillation._distill import distill
from gistnlp.distillation._source import Document, SalienceSource

__all__ = ["Document", "SalienceSource", "distill"]
