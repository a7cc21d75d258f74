"""Soft targets for the detectors, from summarizers, summaries, classifiers, cross-encoders and QA models."""

from gistnlp.distillation import attention, classifiers, overlap  # noqa: F401
from gistnlp.distillation.evidence import EvidenceTeacher, Opinion
from gistnlp.distillation.salience import Excerpt, SalienceSource
from gistnlp.distillation.soft_targets import distill
from gistnlp.distillation.word_vectors import fit_word_vectors

__all__ = ["EvidenceTeacher", "Excerpt", "Opinion", "SalienceSource", "distill", "fit_word_vectors"]
