"""JSON, and lists of chat messages. What is kept of either is valid JSON."""

from gistnlp.documents.formats.json import format  # noqa: F401
