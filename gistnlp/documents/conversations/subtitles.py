"""WebVTT, SubRip and SubViewer subtitles.

Cues are found here by their lines of times, and not by blank lines. webvtt-py drops the words that follow a blank line
inside a cue, and pysubs2 drops voice tags and reads cue identifiers as speech.
"""

import html
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from gistnlp.documents.conversations.layout import ChatLayout, Transcript
from gistnlp.documents.conversations.speakers import is_name, speaker_evidence, split_label
from gistnlp.documents.conversations.turns import Reading, Turn, one_line, seconds, visible_lines, wordless_labels
from gistnlp.errors import DataError
from gistnlp.patterns import deferred

_TIME = r"(?:\d{1,4}:)?\d{1,2}:\d{1,2}[.,]\d{1,9}|\d{1,4}:\d\d:\d\d"
_TIMES = deferred(rf"\s*({_TIME})(?: *-{{1,2}}> *|,)({_TIME})(?:\s+[\w-]+:\S+)*$")
_BROKEN_TIMES = deferred(r"\s*-?\d+:[\d:.,]+ *-->")
_COMMENT = deferred(r"WEBVTT|NOTE\b|(?:STYLE|REGION)$")
_HEADER_LINE = deferred(r"WEBVTT|(?:Kind|Language|Region|Style):|[\w-]+=|NOTE\b")
_IDENTIFIER = deferred(r"[\w/.:-]*\w|(?:\w+ ){1,2}\d+")
_WEBEX_IDENTIFIER = deferred(r'\d+ "(.+)" \(\d+\)')
_VOICE = deferred(r"<v(?:\.[^\s<>]+)?\s([^<>]*)>")
_TAG = deferred(r"</?(?:[bcisuv]|lang|ruby|rt|font|span)(?:[.\s][^<>]*)?>|<[\d:.]{5,}>|\{\\[^{}]*\}", re.IGNORECASE)
_BREAK = deferred(r"<br ?/?>|\\N|\n", re.IGNORECASE)
_NEW_SPEAKER = deferred(r"(?:[-–](?![-\d])|>>) ?")
_OPENING_CHARACTERS = 2000
_MAX_TITLE_LINES = 20
_MAX_ROLLING_LINES = 4
_MAX_ROLLING_GAP_SECONDS = 0.5


@dataclass
class _Cue:
    start: float
    end: float
    voice: str | None
    source: list[str] = field(default_factory=list)
    lines: list[tuple[str | None, str]] = field(default_factory=list)
    """Each line of `source` as its voice and its words."""


@ChatLayout.register("subtitles")
class Subtitles(ChatLayout):
    """WebVTT, SRT and SubViewer, as Teams, Zoom, YouTube and Whisper write them."""

    def read(self, transcript: Transcript) -> Reading:
        is_certain = is_subtitles(transcript.text)
        if not (is_certain or any(map(_TIMES.match, transcript.lines[:_MAX_TITLE_LINES]))):
            return Reading()
        reading = read_subtitles(transcript.lines, transcript.name)
        if is_certain and (reading.recognised or not reading.left_out):
            reading.recognised = len(transcript.lines)
        return reading


def is_subtitles(text: str) -> bool:
    """Whether a text starts as subtitles do: with `WEBVTT`, or with the times of a cue on its first or second line."""
    opening = [line for line in visible_lines(text[:_OPENING_CHARACTERS]) if line][:2]
    return bool(opening) and (opening[0].split()[0] == "WEBVTT" or any(map(_TIMES.match, opening)))


def read_subtitles(lines: list[str], name: str) -> Reading:
    """A turn for each cue, or for each speaker in it. Rolling repeats are removed."""
    reading = Reading()
    cues = _cues(lines, reading)
    if broken := [
        number for number, line in enumerate(lines, 1) if _BROKEN_TIMES.match(line) and not _TIMES.match(line)
    ]:
        raise DataError(
            f"{name}: {len(broken)} of {len(cues) + len(broken)} cues are broken, the first at line {broken[0]}. "
            "Write a cue's times on a line of their own, as `00:00:01.000 --> 00:00:02.500`."
        )
    for cue in cues:
        cue.lines = list(_voiced_lines(cue))
    _take_names_above(cues)
    _unroll(cues)
    speakers = _speakers(cues)
    reading.turns = [turn for cue in cues for turn in _turns(cue, speakers)]
    for turn in map(reading.turns.__getitem__, wordless_labels(reading.turns)):
        reading.left_out.append((f"the cue at {turn.start:g} s", f"{turn.speaker}:"))
    reading.recognised = sum(1 + len(cue.source) for cue in cues)
    return reading


def _cues(lines: list[str], reading: Reading) -> list[_Cue]:
    """A cue has every line up to the next one's, except for comments and the next one's identifier."""
    is_vtt = next(filter(None, lines), "").lstrip().startswith("WEBVTT")
    times = [*map(_TIMES.match, lines), None]
    cues: list[_Cue] = []
    in_comment, in_header, voice, number = False, False, None, 0
    for index, line in enumerate(lines):
        opens_block = index == 0 or not lines[index - 1]
        if timed := times[index]:
            cues.append(_Cue(seconds(timed[1]), seconds(timed[2]), voice))
            in_comment, voice = False, None
        elif not line or in_comment or (is_vtt and opens_block and _COMMENT.match(line.lstrip())):
            in_comment = bool(line)
            in_header = in_comment and (line.lstrip().startswith("WEBVTT") or (in_header and not opens_block))
            if in_header and not _HEADER_LINE.match(line.lstrip()):
                reading.left_out.append((f"line {index + 1}", line))
        elif times[index + 1] and line.strip().isdecimal() and (opens_block or line.strip() == str(number + 1)):
            number += 1
        elif times[index + 1] and opens_block and is_vtt and not (cues and not cues[-1].source and " " in line):
            voice = webex[1] if (webex := _WEBEX_IDENTIFIER.fullmatch(line)) else None
            if not voice and not _IDENTIFIER.fullmatch(line):  # It could as well be speech.
                reading.left_out.append((f"line {index + 1}", line))
        elif cues:
            cues[-1].source.append(line)
        else:
            reading.left_out.append((f"line {index + 1}", line))
    return cues


def _voiced_lines(cue: _Cue) -> Iterator[tuple[str | None, str]]:
    first, *rest = _VOICE.split("\n".join(cue.source))
    for voice, source in [(cue.voice, first), *zip(map(html.unescape, rest[::2]), rest[1::2], strict=True)]:
        lines = (one_line(html.unescape(line)) for line in _BREAK.split(_TAG.sub("", source)))
        yield from ((voice, line) for line in lines if line)


def _take_names_above(cues: list[_Cue]) -> None:
    """Teams' transcripts have the speaker's name on the first line of every cue."""
    spoken = [cue for cue in cues if cue.lines]
    names = {cue.lines[0] for cue in spoken}
    are_names = all(
        voice is None and line[0].isupper() and line[-1] not in ".,!?:" and is_name(line) for voice, line in names
    )
    if are_names and len(names) < len(spoken) and all(len(cue.lines) > 1 for cue in spoken):
        for cue in spoken:
            cue.lines = [(cue.lines[0][1], line) for _, line in cue.lines[1:]]


def _unroll(cues: list[_Cue]) -> None:
    """Remove the repeated lines of rolling captions, unless the file repeats so few that it may be by chance."""
    spoken = [cue for cue in cues if cue.lines]
    repeats = list(itertools.starmap(_repeated_words, itertools.pairwise(spoken)))
    pairs = list(zip(spoken[1:], repeats, strict=True))
    goes_on = any(0 < repeated < len(_words(cue.lines)) for cue, repeated in pairs)
    if not goes_on or sum(map(bool, repeats)) < max(2, len(repeats) / 2):
        return
    for cue, repeated in pairs:
        for index, (voice, line) in enumerate(cue.lines):
            words = line.split()
            cue.lines[index] = (voice, " ".join(words[repeated:]))
            repeated = max(0, repeated - len(words))


def _repeated_words(before: _Cue, cue: _Cue) -> int:
    """How many of a cue's first words are the last whole lines of the cue before."""
    if cue.start - before.end > _MAX_ROLLING_GAP_SECONDS:
        return 0
    words, endings = _words(cue.lines), (_words(before.lines[-count:]) for count in range(_MAX_ROLLING_LINES, 0, -1))
    return next((len(ending) for ending in endings if words[: len(ending)] == ending), 0)


def _words(lines: list[tuple[str | None, str]]) -> list[tuple[str | None, str]]:
    return [(voice, word) for voice, line in lines for word in line.split()]


def _speakers(cues: list[_Cue]) -> set[str]:
    """The labels that are speakers. The fewer cues have one, the more evidence a label needs."""
    labels = [[found for voice, line in cue.lines if not voice and (found := split_label(line))] for cue in cues]
    evidence = speaker_evidence([label for found in labels for label in found])
    are_usual = 2 * sum(map(bool, labels)) > sum(any(line for _, line in cue.lines) for cue in cues)
    needed = 1 if are_usual else 2 if max(evidence.values(), default=0) >= 3 else 3
    return {label for label, signs in evidence.items() if signs >= needed}


def _turns(cue: _Cue, speakers: set[str]) -> list[Turn]:
    turns: list[tuple[str | None, list[str]]] = []
    for voice, line in cue.lines:
        if not voice and (found := split_label(line)) and found.label in speakers:
            turns.append((found.label, [found.text]))
        elif not voice and (dash := _NEW_SPEAKER.match(line)):
            turns.append((None, [line[dash.end() :]]))
        elif turns and voice in (None, turns[-1][0]):
            turns[-1][1].append(line)
        else:
            turns.append((voice, [line]))
    return [Turn(speaker, " ".join(lines), cue.start, cue.end) for speaker, lines in turns]
