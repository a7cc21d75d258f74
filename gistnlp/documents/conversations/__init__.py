"""Conversations as people have them: transcripts, subtitles, chat exports and tables."""

from gistnlp.documents.conversations._subtitles import is_subtitles, subtitle_turns
from gistnlp.documents.conversations._turns import Reading, Turn

__all__ = ["Reading", "Turn", "is_subtitles", "subtitle_turns"]
