"""From a file or a string to a `Document`: its text, and the blocks that give it structure."""

from gistnlp.documents._document import Block, Document
from gistnlp.documents._transcripts import read_conversations, targets_beside, turns_of

__all__ = ["Block", "Document", "read_conversations", "targets_beside", "turns_of"]
