"""Prose: plain text, Markdown, reStructuredText and conversations."""

from gistnlp.documents.formats.prose.text import prose_document as prose_document
