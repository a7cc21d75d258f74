"""Reading transcripts, subtitles and chat exports. Each file format is a registered `ChatLayout`."""

from gistnlp.documents.conversations import _named_lines, _names_above, _slack, _whatsapp, _whisper, _zoom  # noqa: F401
from gistnlp.documents.conversations._layout import ChatLayout, Transcript, best_reading
from gistnlp.documents.conversations._subtitles import is_subtitles, subtitle_turns
from gistnlp.documents.conversations._tables import table_conversations
from gistnlp.documents.conversations._turns import Reading, Turn

__all__ = [
    "ChatLayout",
    "Reading",
    "Transcript",
    "Turn",
    "best_reading",
    "is_subtitles",
    "subtitle_turns",
    "table_conversations",
]
