"""From a file or a string to a `Document`: its text, and the blocks that give it structure."""

from gistnlp.documents._blocks import Block
from gistnlp.documents._document import Document
from gistnlp.documents._folders import DOCUMENT_SUFFIXES, document_paths
from gistnlp.documents._places import Place
from gistnlp.documents._reading import document_from_bytes, read_document
from gistnlp.documents._transcripts import read_conversations, targets_beside, turns_of
from gistnlp.documents.conversations import Turn, is_subtitles, subtitle_turns

__all__ = [
    "DOCUMENT_SUFFIXES",
    "Block",
    "Document",
    "Place",
    "Turn",
    "document_from_bytes",
    "document_paths",
    "is_subtitles",
    "read_conversations",
    "read_document",
    "subtitle_turns",
    "targets_beside",
    "turns_of",
]
