"""What Whisper and other speech recognisers write, other than subtitles."""

from typing import Any

from gistnlp.documents.conversations.layout import ChatLayout, Transcript
from gistnlp.documents.conversations.speakers import speaker_evidence, split_label
from gistnlp.documents.conversations.turns import Reading, Turn, seconds
from gistnlp.files import Row
from gistnlp.patterns import deferred

_TIME = r"(\d{1,6}(?::\d\d){0,2}(?:[.,]\d{1,6})?)s?"
_SEGMENT = deferred(rf"\s*+\[{_TIME} -{{1,2}}> {_TIME}\]")
_LISTS = ("segments", "chunks", "transcription", "utterances")
_TIME_KEYS = ("start", "timestamp", "timestamps")


@ChatLayout.register("whisper")
class Whisper(ChatLayout):
    """Timed segments from Whisper, WhisperX, whisper.cpp and the like: JSON, or `[00:00.000 --> 00:04.000] text`."""

    def read(self, transcript: Transcript) -> Reading:
        if transcript.json is None:
            return _printed(transcript.lines)
        value, name = transcript.json, transcript.name
        if isinstance(value, dict) and "messages" in value:  # A chat, whose `chunks` are not its words.
            return Reading()
        lists = [value.get(key) for key in _LISTS] if isinstance(value, dict) else [value]
        segments = next((one for one in lists if _are_segments(one) or (one == [] and one is not value)), None)
        if segments is None:
            return Reading()
        turns = [_turn(Row(segment, f"{name}, segment {number}")) for number, segment in enumerate(segments, start=1)]
        return Reading(turns, max(1, len(turns)))


def _are_segments(value: Any) -> bool:
    items = value if isinstance(value, list) else []
    first = next((item for item in items if isinstance(item, dict) and "text" in item), None)
    return (
        isinstance(first, dict) and "text" in first and "role" not in first and any(map(first.__contains__, _TIME_KEYS))
    )


def _turn(segment: Row) -> Turn:
    speaker = segment.get("speaker")
    return Turn(None if speaker is None else str(speaker), "" if segment.get("text") is None else segment.text("text"))


def _printed(lines: list[str]) -> Reading:
    found = {index: segment for index, line in enumerate(lines) if (segment := _SEGMENT.match(line))}
    labels = {index: label for index in found if (label := split_label(lines[index][found[index].end() :]))}
    evidence, needed = speaker_evidence(list(labels.values())), 1 if 2 * len(labels) > len(found) else 3
    openings = {}
    for index, segment in found.items():
        speaker, text = None, lines[index][segment.end() :]
        if index in labels and evidence[labels[index].label] >= needed:
            speaker, text, _ = labels[index]
        openings[index] = Turn(speaker, text, seconds(segment[1]), seconds(segment[2]))
    return Reading.from_lines(lines, openings)
