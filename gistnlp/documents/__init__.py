"""From a file or a string to a `Document`: its text, and the blocks that give it structure."""

from gistnlp.documents._blocks import Block
from gistnlp.documents._document import Document
from gistnlp.documents._transcripts import read_conversations, targets_beside, turns_of
from gistnlp.documents.conversations import Turn, is_subtitles, subtitle_turns

__all__ = [
    "Block",
    "Document",
    "Turn",
    "is_subtitles",
    "read_conversations",
    "subtitle_turns",
    "targets_beside",
    "turns_of",
]
