"""Transcripts and copied chats that have a name and a time on one line, and the text below."""

import re
from collections import Counter

from gistnlp.documents.conversations.layout import ChatLayout, Transcript
from gistnlp.documents.conversations.speakers import is_name, is_notice, is_noun_phrase
from gistnlp.documents.conversations.times import STAMP
from gistnlp.documents.conversations.turns import Reading, Turn
from gistnlp.patterns import deferred

_NAME = r"(?P<name>[^\s:](?:[^:]{0,78}?[^\s:])??)"
_WHEN = rf"(?:(?:Today|Yesterday)(?:\sat)?\s)?{STAMP}"
# The forms of a header. The flag is true if ordinary speech can have that form too, as `Monday 10:30` does.
_HEADERS = [
    (deferred(rf"\s*+\[{_NAME}\]\s+{_WHEN}$"), False),
    (deferred(rf"\s*+{_NAME}(?:,?\s+[\[(]{_WHEN}[\])]|(?:\s{{2,}}|\t|\s[-–—]\s){_WHEN})$"), False),
    (deferred(rf"\s*+\[{_WHEN}\]\s+{_NAME}$"), True),
    (deferred(rf"\s*+{_NAME}\s{_WHEN}$"), True),
    (deferred(rf"\s*+{_WHEN}\s+{_NAME}$"), True),
]
_NOTICE = deferred(r"(.{1,80}) (?:(?:started|stopped) transcription|(?:joined|left) the (?:meeting|chat))")
_MAX_HEADER_CHARACTERS = 140


@ChatLayout.register("teams")
class NamesAbove(ChatLayout):
    """A name and a time above the text: the transcripts of Teams, Otter and Zoom, and chats copied from a window."""

    def read(self, transcript: Transcript) -> Reading:
        lines = transcript.lines
        short = {index: line for index, line in enumerate(lines) if ":" in line and len(line) < _MAX_HEADER_CHARACTERS}
        # A file has one form of header, so a line of another form is speech.
        names = max((_headers(lines, short, form, is_common) for form, is_common in _HEADERS), key=len)
        notices = {index for index, line in enumerate(lines) if names and _is_notice(line)}
        reading = Reading.from_lines(lines, {index: Turn(name, "") for index, name in names.items()}, notices)
        if 1 < len(set(names.values())) < len(names):  # People take turns, whatever the lines between look like.
            reading.recognised = sum(map(bool, lines[min(names) :]))
        return reading


def _headers(lines: list[str], short: dict[int, str], form: re.Pattern[str], is_common: bool) -> dict[int, str]:
    """The speaker of each line that is a header of this form, by its index."""
    found = {index: header["name"] for index, line in short.items() if (header := form.match(line))}
    counts = Counter(found.values())
    names: dict[int, str] = {}
    for index, name in found.items():
        is_plausible = is_name(name) or (is_noun_phrase(name) and counts[name] > 1) or not is_common
        is_first_line_of_text = index - 1 in names and counts[name] == 1
        if is_plausible and not is_first_line_of_text and not is_notice(name):
            names[index] = name
    has_text = sum(bool(line) and index not in names for index, line in enumerate(lines)) >= len(names) / 2
    return names if has_text and (len(names) > 1 or not is_common) else {}


def _is_notice(line: str) -> bool:
    notice = _NOTICE.fullmatch(line.strip())
    return notice is not None and is_name(notice[1])
