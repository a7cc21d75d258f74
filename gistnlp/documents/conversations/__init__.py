"""Reading transcripts, subtitles and chat exports. Each file format is a registered `ChatLayout`."""

from gistnlp.documents.conversations import named_lines, names_above, slack, subtitles, whatsapp, whisper, zoom  # noqa: F401
from gistnlp.documents.conversations.layout import ChatLayout, Transcript
from gistnlp.documents.conversations.turns import Reading, Turn

__all__ = ["ChatLayout", "Reading", "Transcript", "Turn"]
