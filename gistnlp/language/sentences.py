"""Finding where sentences end."""

import re
from collections.abc import Iterator

from gistnlp.language.rules import SentenceRules, Words
from gistnlp.language.tokens import UNSPACED, WORD, Span
from gistnlp.patterns import deferred

_BREAK = deferred(
    r"""[.!?…。！？؟۔।॥։\n] (?:
          (?<=\n)
        | (?<=[。！？]) [。！？]*+ [」』”]*+
        | (?<=[؟۔।॥։]) [؟।!]*+ ["”»)]*+
        | (?<![.!?…]{2}) (?<!\.\ \.) [.!?…]*+ (?:\ \.(?![\w.]))*+ ["'”’»)\]*_]*+
          (?:\[[\w ,^–-]{1,20}\])*+ (?=\s)  # With its footnote marks.
        | (?<=[a-z]{2}[.!?]) (?=[A-Z][a-z]{0,20}[ :,'])  # The space is missing.
    )""",
    re.VERBOSE,
)
_PLAIN_END = deferred(r"(?<=[a-z]{5}\.)\s++[A-Z]")
_NEXT_WORD = deferred(r"""\s*+["'“‘(\[*_]{0,3}(\w{0,20})(\S?)""")
_NEW_BLOCK = deferred(r"[ \t\r]*+(?:\n|[-*•#>]+ |\d+[.)] )")
_INITIALS = deferred(r"(?:[^\W\d]\.)+[^\W\d]|[A-Z][b-df-hj-np-tv-xz]{1,3}")
"""`U.S`, and short forms without a vowel, as `Mfg`."""
_MARKER = deferred(r"[\s•⁃*#>(-]*+(?:\d{1,3}(?:\.\d{1,3})*|[a-zA-Z]|[IVX]{2,4})")
_WRAPPED_LINE = 40
"""A line this long without closing punctuation is assumed to wrap onto the next."""
_MAX_WORDS = 100
_PIECE = deferred(
    rf"\S++(?:\s++\S++){{0,{_MAX_WORDS - 1}}}+(?=\s*+\Z)"
    + "".join(rf"|\S++(?:\s++\S++){{{_MAX_WORDS // 4},{_MAX_WORDS - 1}}}{end}" for end in ("(?<=;)", "(?<=,)", ""))
)
"""A sentence of over a hundred words is cut, at a semicolon or a comma if it has one."""
_UNSPACED = deferred(f"[{UNSPACED}]")
_UNSPACED_PIECE = deferred(
    rf"(?:(?>{WORD.pattern})\s*+){{1,{_MAX_WORDS}}}(?:\Z|(?<=[，；]))|(?:\s*+(?:{WORD.pattern})){{1,{_MAX_WORDS}}}+"
)
"""The same in a script without spaces."""
_MAX_CHARACTERS = 1000
_MINIFIED_PIECE = deferred(r"(?=\S)(?:.{1,150}\Z|.{1,150}?\},|.{1,150}(?:;|>(?=<))|.{1,150},|.[^,;]*+[,;]?)", re.DOTALL)
"""The same in minified data that is not valid JSON, such as a reply that was cut short."""


def with_line_feeds(text: str) -> str:
    """`text` with a line feed for each carriage return that ends a line alone. Offsets stay the same."""
    return re.sub(r"\r(?!\n)", "\n", text) if "\r" in text else text


def sentence_spans(text: str, rules: SentenceRules, stop_words: Words) -> list[Span]:
    """The start and end of each sentence. Together they hold everything but the white space between them."""
    spans, start = list[Span](), 0
    for end in [*_sentence_ends(with_line_feeds(text), rules, stop_words), len(text)]:
        piece = text[start:end].lstrip()
        if len(piece) > 2 * _MAX_WORDS:
            spans += _pieces(text, end - len(piece), end)
        elif piece:
            spans.append((end - len(piece), end - len(piece) + len(piece.rstrip())))
        start = end
    return spans


def _pieces(text: str, start: int, end: int) -> Iterator[Span]:
    for piece in _PIECE.finditer(text, start, end):
        if len(piece[0]) > 3 * _MAX_WORDS and _UNSPACED.search(piece[0]):
            for part in _UNSPACED_PIECE.finditer(text, *piece.span()):
                yield part.end() - len(part[0].lstrip()), part.start() + len(part[0].rstrip())
        elif len(piece[0]) > _MAX_CHARACTERS > 20 * piece[0].count(" "):
            for part in _MINIFIED_PIECE.finditer(text, *piece.span()):
                yield part.start(), part.start() + len(part[0].rstrip())
        else:
            yield piece.span()


def _sentence_ends(text: str, rules: SentenceRules, stop_words: Words) -> Iterator[int]:
    cased, line_start, opening, next_item = not text.islower(), 0, 0, ""
    for match in _BREAK.finditer(text):
        start, end = match.span()
        if match[0] == "\n":
            length, line_start = start - line_start, end
            if not length or not (_NEW_BLOCK.match(text, end) or _line_ends(text, end, length, cased, rules)):
                continue
        elif not _PLAIN_END.match(text, end) and match[0][0] not in "。！？؟۔।॥։":
            before = text[max(opening, start - 30) : start]
            previous, word = ["", "", *before.split()][-2:] if before[-1:].strip() else ("", "")
            if match[0] in (".", ".)") and _MARKER.fullmatch(word):
                at_start = start - opening < 30 and _MARKER.fullmatch(before)
                in_list = word == next_item and previous.lower() not in rules.labels and previous not in stop_words
                if at_start or in_list or (word in ("1", "a") and previous.endswith(":")):
                    next_item = str(int(word) + 1) if word.isdecimal() else chr(ord(word[-1]) + 1)
                    if in_list and not at_start:
                        yield (opening := start - len(word))
                    continue
            uses_capitals = cased and not text[opening : opening + 8].lstrip()[:1].islower()
            if not _mark_ends(text, match, previous, word.lstrip("\"'“‘([*_"), uses_capitals, rules):
                continue
        yield (opening := end)


def _following(text: str, position: int) -> tuple[str, str]:
    """The next word, and the character that touches its end."""
    match = _NEXT_WORD.match(text, position, position + 200)
    return (match[1], match[2]) if match else ("", "")


def _line_ends(text: str, end: int, length: int, cased: bool, rules: SentenceRules) -> bool:
    if length >= _WRAPPED_LINE or rules.open_line.search(text, max(0, end - 10), end):
        return False
    return not (cased and _following(text, end)[0][:1].islower())


def _mark_ends(
    text: str, match: re.Match[str], previous: str, word: str, uses_capitals: bool, rules: SentenceRules
) -> bool:
    """Whether a mark after `previous` and `word` ends a sentence."""
    mark, lower = match[0], word.lower()
    following, after = _following(text, match.end())
    opens = following[:1].isupper() and following.lower() in rules.openers and after != "."
    if not text[match.end()].isspace():  # `one port.Pro: it is light`, but not `an http.Client` or `Jane.Doe`.
        return word.isalpha() and word.islower() and (mark != "." or opens or after == ":")
    if not following and after in ("&", ",", ";", ":"):
        return False
    if mark.startswith(("..", ". .", "…")) and mark.count(".") < 4 and (following == "I" or mark.endswith("]")):
        return False
    if mark == ".":
        if lower in rules.titles or (lower in rules.before_a_number and following[:1].isdigit()):
            return False
        if len(word) == 1 and word.isalpha():
            return opens or (previous.lower() in rules.labels and not following.islower())
        if lower in rules.short_forms or _INITIALS.fullmatch(word):
            return opens
        if rules.has_ordinals and word.isdecimal() and len(word) < 3:
            return opens
        if not word or (len(word) > 4 and word.isalpha() and word.islower()):
            return True
    return not (uses_capitals and following.islower())
