"""WhatsApp's exported chats."""

from gistnlp.documents.conversations.layout import ChatLayout, Transcript
from gistnlp.documents.conversations.times import DATE_AND_TIME
from gistnlp.documents.conversations.turns import Reading, Turn
from gistnlp.files import split_lines
from gistnlp.patterns import deferred

_STAMP = deferred(rf"\[{DATE_AND_TIME}\]\s|{DATE_AND_TIME}\s[-–]\s")  # From iOS, and from Android.
_SENDER = deferred(r"(?:~\s)?(.{1,100}?):(?:\s|$)")
_NAMES_THE_GROUP = deferred(r""".*\s(?:changed|created)\s.*["“]""")
_PLACEHOLDER = deferred(
    r"<Media omitted>|<attached: .*>|(?:image|video|audio|sticker|GIF|document) omitted|\S+ \(file attached\)"
    r"|(?:This message was deleted|You deleted this message)\.?|null"
)
_EDITED = "<This message was edited>"
_NOT_TYPED = ": \u200e"  # iOS puts a left-to-right mark before its own notices, in every language.


@ChatLayout.register("whatsapp")
class WhatsApp(ChatLayout):
    """WhatsApp's export, from Android or iOS and with any locale's dates. Only a line with a date opens a message."""

    def read(self, transcript: Transcript) -> Reading:
        lines = [line.removesuffix(_EDITED) for line in transcript.lines]
        stamps = {index: stamp.end() for index, line in enumerate(lines) if (stamp := _STAMP.match(line))}
        if not stamps:
            return Reading()
        marked = split_lines(transcript.text)
        openings, notices = {}, set()
        for index, start in stamps.items():
            sender = _SENDER.match(lines[index], start)
            if not sender or _NAMES_THE_GROUP.match(sender[1]):
                notices.add(index)
                continue
            text = lines[index][sender.end() :].strip()
            if _PLACEHOLDER.fullmatch(text) or _NOT_TYPED in marked[index][: sender.end() + 8]:
                notices.add(index)
                text = ""
            openings[index] = Turn(sender[1], text)
        reading = Reading.from_lines(lines, openings, notices)
        if len(openings) > 1 and not any(lines[: min(stamps)]):
            reading.recognised = len(lines)  # Whatever a message's further lines look like.
        return reading
