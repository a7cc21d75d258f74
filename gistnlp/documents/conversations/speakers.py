"""Telling `Ann Lee: Is it open?` from `Not quite: give it an hour`."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from gistnlp.language import ENGLISH, word_set
from gistnlp.patterns import deferred

_LABEL = deferred(
    r"""\s*(?:[-–>]{1,2}\ ?)?
    (?:
        \[(?P<bracketed>[^][]{1,60})\]\ ?[:：]                     # [SPEAKER_00]:
      | \*\*(?P<bold>[^*:]{1,60})(?::\*\*|\*\*\ ?:)                # **Bo:** or **Bo**:
      | (?P<plain>(?:[^:：()]|\([^()]{1,40}\)){1,80}?)(?::(?!//|\d\d|\\)|：)  # Not the colon of a URL or a time.
    )""",
    re.VERBOSE,
)
_ASIDE = deferred(r"\([^()]*\)|\[[^][]*\]")
_PARTICLES = word_set("van von der den de del della di da do dos du la le el al bin ibn ten ter y of and from")
_NOTICE = deferred(
    r"""[^:]{0,80}?\b(?:
        (?:joined|left|entered|quit)(?:\ (?:the|this|from|using)\ [^:]{0,40}|\ \#\S+)?
      | (?:started|stopped|ended)\ (?:the\ )?(?:transcription|recording|meeting|call)
    )\W*$""",
    re.VERBOSE,
)
_MAX_NAME_WORDS = 8
_MAX_ROLE_WORDS = 3
_MIN_PHONE_DIGITS = 5
_MAX_PHRASE_WORDS = 4


class Labelled(NamedTuple):
    """A line that starts with words and a colon."""

    label: str
    text: str
    is_marked: bool
    """Whether the label is in brackets or in bold, which the start of a sentence would not be."""


def split_label(line: str) -> Labelled | None:
    """A line's label and the rest, if it has a label that could be a speaker."""
    match = _LABEL.match(line)
    if not match:
        return None
    label = (match["bracketed"] or match["bold"] or match["plain"]).strip()
    if not 0 < len(label.split()) <= _MAX_NAME_WORDS or re.search(r'[。，！？]|[!?;] |^["“]', label):
        return None
    return Labelled(label, line[match.end() :], not match["plain"])


def is_name(label: str) -> bool:
    """Whether a label is written as names are: one word, or several of which none is an ordinary lower-case word."""
    name, _, role = _ASIDE.sub("", label).partition(",")
    words = name.split()
    if not ENGLISH.stop_words.isdisjoint(
        set(role.split()) - _PARTICLES - {"the"}
    ):  # `Well, here it is`, unlike `Bo, editor`.
        return False
    ordinary = [word for word in words if word[0].islower() and word.islower() and word not in _PARTICLES]
    return 0 < len(words) <= _MAX_NAME_WORDS and (len(words) == 1 or not ordinary)


def is_noun_phrase(label: str) -> bool:
    """Whether a label could name someone although it is not written as a name: `the old man`, `mary ann`."""
    words = label.lower().removeprefix("the ").split()
    return len(words) <= _MAX_PHRASE_WORDS and ENGLISH.stop_words.isdisjoint(words)


def is_notice(text: str) -> bool:
    """Whether a text reads like `Ann joined the chat`. Speech can too, so callers need further evidence."""
    return bool(_NOTICE.match(text))


def speaker_evidence(lines: Sequence[Labelled]) -> dict[str, int]:
    """For each of a file's labels, how many signs there are that it is a speaker, from 0 to 4."""
    counts = Counter(line.label for line in lines)
    capitals = Counter(line.label for line in lines if not line.text.lstrip()[:1].islower())
    marked = {line.label for line in lines if line.is_marked}
    all_lower_case = all(map(str.islower, counts))
    evidence = {}
    for label, count in counts.items():
        size, named = len(label.split()), is_name(label) or (all_lower_case and len(counts) > 1)
        signs = [
            named,
            named and (size > 1 or label.isupper()),
            count > 1,
            2 * capitals[label] > count and (named or size <= _MAX_ROLE_WORDS),
        ]
        is_list_number = label.isdecimal() and len(label) < _MIN_PHONE_DIGITS and count == 1
        evidence[label] = len(signs) if label in marked else 0 if is_list_number else sum(signs)
    return evidence
