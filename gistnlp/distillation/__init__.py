"""Soft targets for the detectors, from summarizers, summaries, classifiers, cross-encoders and QA models."""

from gistnlp.distillation import (
    attention,  # noqa: F401
    classifiers,  # noqa: F401
    overlap,  # noqa: F401
)
from gistnlp.distillation.evidence import EvidenceTeacher, Opinion
from gistnlp.distillation.soft_targets import distill
from gistnlp.distillation.source import Document, SalienceSource

__all__ = ["Document", "EvidenceTeacher", "Opinion", "SalienceSource", "distill"]
