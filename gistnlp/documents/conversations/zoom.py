"""The chats that Zoom saves."""

import re

from gistnlp.documents.conversations.layout import ChatLayout, Transcript
from gistnlp.documents.conversations.times import STAMP
from gistnlp.documents.conversations.turns import Reading, Turn, one_line
from gistnlp.patterns import deferred

_HEADER = deferred(rf"\s*+{STAMP}\s++(?P<from>(?i:from|von|de|da|van))\s++(?P<people>.{{1,200}}?):(?:\s|$)")
_TO = deferred(r"\s(?:to|an|à|a|para|aan)\s", re.IGNORECASE)
_REACTION = deferred(r"""Reacted to ["“].*["”] with |Replying to ["“].*["”]:?$|Removed an? \S+ reaction from """)


@ChatLayout.register("zoom")
class Zoom(ChatLayout):
    """Zoom's saved chat: `10:07:11 From Ann to Everyone:`, with the message after it or below it."""

    def read(self, transcript: Transcript) -> Reading:
        openings, notices = {}, set()
        for index, line in enumerate(transcript.lines):
            header = _HEADER.match(line)
            text = line[header.end() if header else 0 :].strip()
            if _REACTION.match(text):  # It quotes an earlier message.
                notices.add(index)
            if header and (sender := _sender(header)):
                openings[index] = Turn(sender, "" if index in notices else text)
        reading = Reading.from_lines(transcript.lines, openings, notices)
        if openings and not any(transcript.lines[: min(openings)]):
            reading.recognised = len(transcript.lines)
        return reading


def _sender(header: re.Match[str]) -> str | None:
    """The name before the recipient. Old versions, which are known here only in English, name no recipient."""
    people = one_line(header["people"])
    separators = list(_TO.finditer(people))
    if not separators:
        return people if header["from"].lower() == "from" else None
    if people.lower().endswith(" to everyone"):  # The sender's own name may hold `To` or `An`.
        return people[: people.lower().rfind(" to ")]
    return people[: next((found for found in separators if found[0].islower()), separators[0]).start()]
