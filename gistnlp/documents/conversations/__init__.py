"""Reading transcripts, subtitles and chat exports. Each file format is a registered `ChatLayout`."""

from gistnlp.documents.conversations import (
    named_lines,  # noqa: F401
    names_above,  # noqa: F401
    slack,  # noqa: F401
    whatsapp,  # noqa: F401
    whisper,  # noqa: F401
    zoom,  # noqa: F401
)
from gistnlp.documents.conversations.layout import ChatLayout, Transcript, best_reading
from gistnlp.documents.conversations.subtitles import is_subtitles, subtitle_turns
from gistnlp.documents.conversations.tables import table_conversations
from gistnlp.documents.conversations.turns import Reading, Turn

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
