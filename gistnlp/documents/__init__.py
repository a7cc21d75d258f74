"""From a file or a string to a `Document`: its text, and the blocks that give it structure."""

from gistnlp.documents.blocks import Block
from gistnlp.documents.conversations import Turn, is_subtitles, subtitle_turns
from gistnlp.documents.document import Document
from gistnlp.documents.places import Place
from gistnlp.documents.reading import DOCUMENT_SUFFIXES, document_from_bytes, read_document
from gistnlp.documents.transcripts import read_conversations, targets_beside, turns_of

__all__ = [
    "DOCUMENT_SUFFIXES",
    "Block",
    "Document",
    "Place",
    "Turn",
    "document_from_bytes",
    "is_subtitles",
    "read_conversations",
    "read_document",
    "subtitle_turns",
    "targets_beside",
    "turns_of",
]
