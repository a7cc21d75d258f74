"""Joining a PDF's lines into paragraphs, across columns and pages."""

import functools
import itertools
import re
import statistics
from collections import Counter
from collections.abc import Iterator

from gistnlp.documents.formats.pdf.layout import HYPHEN, Line
from gistnlp.documents.formats.prose.plain import MARKER
from gistnlp.language import word_set

_AFTER_A_WORD = re.compile(r"[^\w-]")
_FIELD = re.compile(r"[A-Z][\w ]{1,25}: ")
_ENDS_A_CLAUSE = re.compile(r"""(?:[.!?:;]["'”’)]?\d{0,2}|[,;] (?:and|or))$""")
_RUNS_ON = re.compile(r"[a-z]++(?![.)])")
_NUMBER = re.compile(r"(?<!\S)[-−$€£]?\d[\d.,]*%?(?<![.,])(?!\S)")
_HYPHENATED_PREFIXES = word_set("self non well cross half ill ex")
_SIZE_TOLERANCE = 0.07


def paragraphs(lines: list[Line], layout: "Layout") -> Iterator[list[Line]]:
    """An aside or small print that interrupts a sentence, as footnotes do, is put after its paragraph."""
    body, notes = [lines[0]], list[list[Line]]()
    for previous, line in itertools.pairwise(lines):
        last = body[-1]
        if line.is_aside and not last.is_aside:
            notes.append([line])
        elif not layout.breaks(previous, line):
            (body if previous is last else notes[-1]).append(line)
        elif _is_smaller(line.size, last.size) and not _is_smaller(layout.size, last.size):
            notes.append([line])
        elif previous is not last and _is_cut_off(last, line) and not layout.breaks(last, line):
            body.append(line)
        else:
            yield from [body, *notes]
            body, notes = [line], []
    yield from [body, *notes]


def _is_smaller(size: float, other: float) -> bool:
    return size < (1 - _SIZE_TOLERANCE) * other


def _has_ended(line: Line) -> bool:
    return bool(_ENDS_A_CLAUSE.search(line.text[-7:]))


def _is_cut_off(before: Line, line: Line) -> bool:
    """Whether a sentence is left open at the foot of a page or a column, and `line` is in the next."""
    return not _has_ended(before) and (before.page < line.page or before.height < line.height)


def _is_row_of_numbers(line: Line) -> bool:
    return 3 * len(_NUMBER.findall(line.text)) > line.text.count(" ") + 1 > 2


class Layout:
    """The usual size, length and spacing of a document's lines, which show where a paragraph ends.

    A long document is sampled.
    """

    def __init__(self, lines: list[Line]) -> None:
        lines = [
            line
            for start in range(0, len(lines), 100 * (1 + len(lines) // 4000))
            for line in lines[start : start + 100]
        ]
        self.size = statistics.median_low(line.size for line in lines)
        steps = (round((above.height - line.height) / line.size, 1) for above, line in itertools.pairwise(lines))
        self.spacing = next((step for step, _ in Counter(steps).most_common() if 0.8 < step < 3), 1.2)
        widths = sorted(len(line.text) * line.size for line in lines)
        self.width = max(widths[len(widths) * 3 // 4], 25 * self.size)

    def breaks(self, before: Line, line: Line) -> bool:
        """Whether `line` starts a new paragraph."""
        if before.is_aside or line.is_aside or (line.split and line.is_field):
            return True
        if (
            before.size == line.size
            and before.text[-1] not in ".!?:;"
            and _RUNS_ON.match(line.text)
            and not before.text[-1].isdigit()
        ):
            return False  # Most lines: a short cut, for speed.
        smaller, larger = sorted((before.size, line.size))
        step = (before.height - line.height) / larger if before.page == line.page else None
        if step is not None and abs(step) < 0.6:  # They are one line.
            return False
        is_spaced = step is not None and step > 1.25 * self.spacing
        fill, has_ended = len(before.text) * larger / self.width, _has_ended(before)
        if _is_smaller(smaller, larger):  # A line in small capitals may also stand within a sentence.
            is_next_line = step is not None and abs(step - self.spacing) < 0.1 and not _is_smaller(self.size, larger)
            return has_ended or fill < 0.65 or not is_next_line
        if marker := MARKER.match(line.text):
            return has_ended or is_spaced or fill < 0.8 or len(marker[1]) == 1
        if line.text[0].islower() or before.text[-1] == HYPHEN:
            return is_spaced and has_ended
        if before.is_field or (_FIELD.match(line.text) and _FIELD.match(before.text)):
            return True
        if has_ended:
            return is_spaced or step is None or fill < 0.85
        is_short = fill < 0.6 and before.text[-1] not in ",-–—" and before.size <= 1.3 * self.size
        return is_spaced or is_short or (_is_row_of_numbers(line) and _is_row_of_numbers(before))


class Spelling:
    """Tells `depart-ment` from `self-employed` at the end of a line, by how the document spells words elsewhere."""

    def __init__(self, lines: list[Line]) -> None:
        self._lines = lines

    def ended(self, text: str, following: str) -> str:
        """A line's text with what joins it to the next: a space, a hyphen or nothing."""
        if text[-1].isalnum() and following[:1].isalnum():
            return text + " "
        if text[-1] == HYPHEN:
            return text[:-1] + "-" * (not following or self._keeps_hyphen(text[:-1], following))
        is_joined = not following or following[0] in ",.;)" or (text[-1] in "-–—" and text[-2:-1].strip())
        return text if is_joined else f"{text} "

    def joined(self, texts: list[str]) -> str:
        """Lines as one."""
        return "".join(map(self.ended, texts, [*texts[1:], ""]))

    @functools.cached_property
    def _words(self) -> set[str]:
        whole = " ".join([line.text for line in self._lines]).replace(f"{HYPHEN} ", HYPHEN)
        return {word.strip(".,;:!?()\"'“”") for word in map(str.lower, set(whole.split()))}

    def _keeps_hyphen(self, before: str, after: str) -> bool:
        left, right = before.rpartition(" ")[2].lstrip('("“').lower(), _AFTER_A_WORD.split(after, maxsplit=1)[0]
        if left + right.lower() in self._words:
            return False
        if f"{left}-{right.lower()}" in self._words or not left.isalpha() or not right[:1].islower():
            return not (before[-2:].isupper() and right.isupper() and right.isalpha())
        return left in _HYPHENATED_PREFIXES or (len(left) > 3 and len(right) > 3 and {left, right} <= self._words)
