"""`Name: text`, with or without a time."""

from collections import Counter
from typing import NamedTuple

from gistnlp.documents.conversations.layout import ChatLayout, Transcript
from gistnlp.documents.conversations.speakers import Labelled, is_notice, is_noun_phrase, speaker_evidence, split_label
from gistnlp.documents.conversations.times import STAMP
from gistnlp.documents.conversations.turns import Reading, Turn
from gistnlp.language import word_set
from gistnlp.patterns import deferred

_TIME_BEFORE = deferred(rf"\s*+[\[(]?({STAMP})(?:\s?[-–]\s?{STAMP})?(?:[\])]:?\s*|\s+)(?:[-–|]\s)?")
_TIME_AFTER = deferred(rf"([^:]{{1,80}}?)\s[\[(]?{STAMP}[\])]?(?=\**[:：](?!\d))")
_IRC_NAME = deferred(r"<[@+ ]?([^\s<>]{1,40})>\s")
_HEADINGS = word_set("date subject title topic location duration attendees participants note notes nb ps")


class _Line(NamedTuple):
    time: str | None
    label: Labelled | None
    rest: str
    """What follows the time."""


@ChatLayout.register("names")
class NamedLines(ChatLayout):
    """`Name: text`, with a time before or after the name or with none. A line without a name continues the turn."""

    precedence = -1

    def read(self, transcript: Transcript) -> Reading:
        lines = {index: _split(line) for index, line in enumerate(transcript.lines) if line}
        speakers = _speakers(list(lines.values()))
        times = [line.time for line in lines.values() if line.time]
        is_recording = bool(times) and times[0].startswith(("0:", "00:"))
        is_chat = not is_recording and 2 * len(times) > sum(bool(line.label) for line in lines.values())
        openings, notices = {}, set()
        for index, line in lines.items():
            if line.label and line.label.label in speakers:
                openings[index] = Turn(line.label.label, line.label.text)
            elif (line.time and is_chat) or _announces(line, speakers):
                notices.add(index)
        rests = [lines[i].rest if i in lines and i not in notices else text for i, text in enumerate(transcript.lines)]
        return Reading.from_lines(rests, openings, notices)


def _split(line: str) -> _Line:
    time = None
    if before := _TIME_BEFORE.match(line):
        time, line = before[1], line[before.end() :]
        if irc := _IRC_NAME.match(line):
            return _Line(time, Labelled(irc[1], line[irc.end() :], True), line)
    elif (after := _TIME_AFTER.match(line)) and (label := split_label(after[1] + line[after.end() :])):
        return _Line(None, label, line)
    return _Line(time, split_label(line), line)


def _speakers(lines: list[_Line]) -> set[str]:
    """The labels that are speakers, and not the first words of a sentence."""
    labels = [line.label for line in lines if line.label]
    evidence, counts = speaker_evidence(labels), Counter(label.label for label in labels)
    timed = [line.label.label for line in lines if line.label and line.time]
    if len(timed) > 1 and (lines[0].time or 2 * len(timed) > len(labels)):
        # Messages have times here, so a label without one is inside a message unless it is plainly a name.
        return {*timed, *(label for label, signs in evidence.items() if signs >= 3)}
    one_turn_a_line = len(labels) == len(lines)
    speakers = {label for label, signs in evidence.items() if signs or (one_turn_a_line and is_noun_phrase(label))}
    return {label for label in speakers if counts[label] > 1 or label.lower() not in _HEADINGS} | set(timed)


def _announces(line: _Line, speakers: set[str]) -> bool:
    """Whether a line is a join or leave notice: about a known speaker, or about anyone if it is marked as one."""
    if not is_notice(line.rest):
        return False
    words = line.rest.split()
    is_marked = line.time or words[0].startswith(("*", "-", "[", "(", "<", "=")) or words[-1].startswith("chat")
    return bool(is_marked) or any(" ".join(words[:size]) in speakers for size in range(1, len(words)))
