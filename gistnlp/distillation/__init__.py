"""Soft targets for the detectors, from summarizers, summaries, classifiers, cross-encoders and QA models."""

from gistnlp.distillation import _attention, _classifiers, _overlap  # noqa: F401
from gistnlp.distillation._distill import distill
from gistnlp.distillation._evidence import EvidenceTeacher, Opinion
from gistnlp.distillation._source import Document, SalienceSource

__all__ = ["Document", "EvidenceTeacher", "Opinion", "SalienceSource", "distill"]
