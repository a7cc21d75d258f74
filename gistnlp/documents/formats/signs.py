"""What the opening of a text shows about its format."""

import functools
import re
from collections import Counter

from gistnlp.documents.conversations.labels import speaker_labels
from gistnlp.documents.format import RawDocument
from gistnlp.language import ENGLISH
from gistnlp.patterns import deferred

COLOUR = deferred(r"\x1b(?:\[[0-9;?]{0,40}[A-Za-z]|\([AB]|\][^\x07\x1b\n]{0,500}(?:\x07|\x1b\\))")
_LEVEL = r"(?:TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|SEVERE|CRITICAL|FATAL|PANIC)\b"
_DATE = (
    r"\d{4}[-/]\d\d[-/]\d\d[ T_]|\d\d[-/]\d\d(?:[-/]\d{2,4})? +|\d\d[-/]\w{3}[-/]\d{4}[ :]|(?:\w{3} )?\w{3} [ \d]?\d "
)
_TIME = rf"(?:{_DATE}|[IWEF]\d{{4}} )?\d\d:\d\d:\d\d"
RECORD_START = deferred(
    rf"(?:[\w.-]{{1,40}} +\| +|\S+ - \S+ )?(?:[\[(<]?(?:{_TIME}|{_LEVEL})|\[ *\d+\.\d{{3,}}\]|(?:ts|time|level)=|\{{\")"
)
"""Matches a line that opens a log's record: with a time, a level, or a key."""
_OF_A_PROGRAM = deferred(
    rf"\b{_LEVEL}|\[(?:info|debug|notice|warn|warning|error)\]|\blevel=|\w\[\d+\]:"
    r"|:\d\d[.,]\d{3}|\dT\d\d:| [+-]\d{4}\]|^\{\""
)
_DIAGNOSTIC = deferred(
    r"""\s+(?:File\ ".+",\ line\ \d+ | at\ \S+\ ?\(.*\)$ | at\ \S+:\d+(?::\d+)?$ | from\ \S+:\d+:in\  | -->\ \S+:\d+)
      | Traceback\ \(most | \S+:\d+(?::\d+)?:\ (?:error|warning|note)\b | E\ {3} | ={4,}\ .+\ ={4,}$
      | \S+\ (?:PASSED|FAILED)\b
    """,
    re.VERBOSE,
)
"""Matches a frame of a stack trace, a compiler's message or a test runner's."""
_PLAIN_WORD = r"""["'“‘(*_]*+[^\W\d_]++(?:['’][^\W\d_]++|-[^\W\d_]{3,}+)?+[.,;:!?"'”’)*_]*+"""
_NUMBER = r"""[-+−($€£]*+\d[\d,]*+(?:\.\d++)?+(?:%|s|st|nd|rd|th)?+[.,;:)%]*+"""
_ODD_WORD = deferred(rf"(?<!\S)(?!(?:{_PLAIN_WORD}|{_NUMBER}|[-–—*•&#>$]++|\w\)|\S*\]\(\S*)(?!\S))[!-~]++(?!\S)")
"""A path, an identifier, a version, a time or the like."""
_PUNCTUATED = deferred(r"[^\W\d][,;] [^\W\d]|[^\W\d]{2}[.!?][\"”’)]?(?: |$)|[^\x00-\u2000]{8}")
_SENTENCE_END = deferred(r"[^\W\d]{2}\\?[.!?][\"”’)]?(?= +[^\sa-z]|\s*$)|[。！？।]", re.MULTILINE)
_TIMES, _DIGITS = deferred(r"(?<!\S)\[?(?:\d+[:/][\d:./]+|\d{4}-\d\d-\d\d),?\]?"), deferred(r"\d+")
_MARKERS = ("", ".", ")", "-", "*", "+", "•", ">", "#", "##", "###")
_FENCE = deferred(r"^ {0,3}(?:```|~~~)[\w+-]* *$", re.MULTILINE)
_TABLE_RULE = deferred(r"^\|? ?:?-{2,}:? ?\|[-:| ]*$|\A(?:\| .* \|\n){3}|\n\n(?:\| .* \|\n){3}", re.MULTILINE)
_UNDERLINED = deferred(r"(?:\A|\n\n)([A-Z].{2,80})\n(={3,}|-{3,})\n\n")
_HEADING = deferred(r"(?:\A|\n\n)#{1,6} \S.*\n\n")
_COMMENT = deferred(r"\s*(?:#|//|;)")
_COMMENT_RUN = deferred(r"^(?:#(?!#).*\n#(?!#)|//.*\n//|;.*\n;)|^# .*\n[\w.-]+ ?[:+?]?= ?\S", re.MULTILINE)
"""Matches two lines of comment, or one above a setting. Headings are seldom written so."""
_LIST_ITEM = deferred(r"\s*(?:[-*+•>]|\d+[.)]) ")


class Signs:
    """What shows the format of a text, in its opening and in a sample from its middle.

    Attributes:
        text: The opening, without colour codes.
        lines: The starts of both samples' lines that are not blank.
    """

    def __init__(self, opening: str, middle: str) -> None:
        self.text, middle = (COLOUR.sub("", one).replace("\r\n", "\n").replace("\r", "\n") for one in (opening, middle))
        lines = [line for line in (*self.text.split("\n"), *middle.split("\n")[1:-1]) if line.strip()]
        self.lines, self._sizes = [line[:300] for line in lines], list(map(len, lines))
        self._sample = "\n".join(self.lines)

    def share(self, pattern: re.Pattern[str]) -> float:
        """The share of the lines that start with a pattern."""
        return sum(map(bool, map(pattern.match, self.lines))) / max(len(self.lines), 1)

    @functools.cached_property
    def is_log(self) -> bool:
        """Whether many lines are records with a level, or diagnostics."""
        records = [line for line in self.lines if RECORD_START.match(line)]
        count = sum(map(bool, map(_OF_A_PROGRAM.search, records))) + 2 * sum(
            map(bool, map(_DIAGNOSTIC.match, self.lines))
        )
        is_frequent = count >= max(2, 0.3 * len(self.lines)) and (
            2 * len(records) > len(self.lines) or self.prose_share < 0.7
        )
        return is_frequent and not _FENCE.search(self.text)

    @functools.cached_property
    def has_markup(self) -> bool:
        """Whether there is a fence, a table or an underlined title, which show prose even among lines of code."""
        is_titled = any(len(title) == len(rule) for title, rule in _UNDERLINED.findall(self.text))
        return is_titled or bool(_FENCE.search(self.text) or _TABLE_RULE.search(self.text))

    @functools.cached_property
    def has_headings(self) -> bool:
        return bool(_HEADING.search(self.text))

    @functools.cached_property
    def is_commented(self) -> bool:
        """Whether the only prose is in comments, as in a file of settings."""
        if not _COMMENT_RUN.search(self.text):
            return False
        rest = [line for line in self.lines if not _COMMENT.match(line)]
        worded = (line for line in rest if _is_prose(line) or _LIST_ITEM.match(line))
        return sum(map(len, worded)) <= 0.25 * sum(map(len, rest))

    @functools.cached_property
    def is_conversation(self) -> bool:
        is_worded = sum(map(len, _ODD_WORD.findall(_TIMES.sub("", self._sample)))) < 0.22 * len(self._sample)
        is_varied = len(set(_DIGITS.sub("", self._sample).split("\n"))) > 0.4 * len(self.lines)
        return (is_worded or self.prose_share > 0.6) and is_varied and bool(speaker_labels(self.text))

    @functools.cached_property
    def has_sentences(self) -> bool:
        """Whether sentences end about as often as they do in prose, or the lines are as long as paragraphs."""
        return sum(self._sizes) > 200 * len(self.lines) or 1000 * len(_SENTENCE_END.findall(self._sample)) > len(
            self._sample
        )

    @functools.cached_property
    def repeated_share(self) -> float:
        """The share of the lines that open as many others do, other than with a list's marker."""
        openings = Counter(_DIGITS.sub("", line.split(None, 1)[0]) for line in self.lines)
        repeated = (count for word, count in openings.items() if count > 5 and word not in _MARKERS)
        return sum(repeated) / max(len(self.lines), 1)

    @functools.cached_property
    def prose_share(self) -> float:
        """The share of the characters that are in lines of sentences."""
        sizes = (size for line, size in zip(self.lines, self._sizes, strict=True) if _is_prose(line))
        return sum(sizes) / (sum(self._sizes) or 1)

    @functools.cached_property
    def odd_share(self) -> float:
        """The share of the lines that hold something other than words and numbers."""
        return sum(map(bool, map(_ODD_WORD.search, self.lines))) / max(len(self.lines), 1)


def _is_prose(line: str) -> bool:
    words = line.split()
    if len(words) < 6 and line.isascii():
        return False
    function_words = sum(map(ENGLISH.stop_words.__contains__, words))
    if 3 * function_words > len(words):
        return True
    return (5 * function_words > len(words) or bool(_PUNCTUATED.search(line))) and 4 * sum(
        map(len, _ODD_WORD.findall(line))
    ) < len(line)


def signs_of(raw: RawDocument) -> Signs:
    """The signs of a text. Each format asks in turn, so the latest are remembered."""
    middle = max(len(raw.opening), len(raw.text) // 2)
    return _remembered(raw.opening, raw.text[middle : middle + len(raw.opening) // 2])


_remembered = functools.lru_cache(maxsize=1)(Signs)
