"""A closer look at one line: its raised digits, its accents, and the gaps between its cells."""

import functools
import itertools
import re
import unicodedata
from dataclasses import dataclass

from gistnlp.documents.formats.converted.styles import LOWERED, RAISED, script
from gistnlp.documents.formats.converted.tables import is_figure
from gistnlp.documents.formats.pdf.characters import Characters
from gistnlp.documents.formats.pdf.layout import Line, Piece

_ACCENTS = {"´": "\u0301", "`": "\u0300", "¨": "\u0308", "ˆ": "\u0302", "^": "\u0302", "˜": "\u0303", "~": "\u0303"}
_ACCENTS |= {"¸": "\u0327", "˚": "\u030a", "ˇ": "\u030c", "˘": "\u0306", "˙": "\u0307", "˝": "\u030b", "¯": "\u0304"}
ACCENT = re.compile(f"[{re.escape(''.join(_ACCENTS))}]")
LEADER = re.compile(r"\.(?: ?\.){4,}+|___++|……++")
"""Dots or a rule that lead the eye across a gap."""

_WORD = re.compile(r"\S+")
_MAY_BE_A_SCRIPT = re.compile(r"\d+[a-z]?|\r\n")
_FRACTION = re.compile(r"(?<![^\W\d])(\d?)\^(\d+)_(?=\d)")
_ODD_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x80-\x9f\xad\ufb00-\ufb06\uf0a7\uf0b7]|[\ud800-\udfff]+")
_WIDE_GAP, _NARROW_GAP, _NO_GAP = 0.75, 0.2, 0.15
"""In ems, the least gap between any two cells, between cells that nothing else parts, and between words."""
_SMALL = 0.92


@dataclass(slots=True, eq=False)
class DrawnLine(Line):
    """A line, with the range of its characters and the right angles by which it is turned."""

    start: int = 0
    end: int = 0
    turns: int = 0
    may_have_cells: bool = False
    is_changed: bool = False
    """Whether some of its characters are to be written differently."""


def cleaned(text: str) -> str:
    """With a ligature as its letters, Word's and TeX's bullets as bullets, and no control characters."""
    return _ODD_CHARACTER.sub(_spelt, text)


def _spelt(match: re.Match[str]) -> str:
    character = match[0]
    if "\ud800" <= character < "\ue000":
        return character.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return (
        unicodedata.normalize("NFKC", character) if character >= "\ufb00" else "•" * (character in "\x88\uf0a7\uf0b7")
    )


class WordReader:
    """Looks at the lines of one page. It notes which characters to write differently, and `finish` writes them."""

    def __init__(self, characters: Characters) -> None:
        self._characters, self._text = characters, characters.text
        self._replaced: dict[int, str] = {}

    def hide(self, line: DrawnLine, left: float, right: float) -> None:
        """Leave out the words that are invisible, or are beyond the page's edges."""
        characters, turns = self._characters, max(line.turns, 0)
        for word in _WORD.finditer(self._text, line.start, line.end):
            first, stop = word.span()
            is_outside = characters.end(stop - 1, turns)[0] < left or characters.origin(first, turns)[0] > right
            if is_outside or characters.is_invisible(first):
                self._replaced |= dict.fromkeys(range(first, stop), "")
                line.is_changed = line.may_have_cells = True

    def place_accents(self, line: DrawnLine) -> None:
        """TeX draws an accent as a character of its own, over or under a letter that is near it in the text."""
        origin, end, turns = self._characters.origin, self._characters.end, max(line.turns, 0)
        for accent in ACCENT.finditer(self._text, line.start, line.end):
            at = accent.start()
            middle = (origin(at, turns)[0] + end(at, turns)[0]) / 2
            for other in (at + 1, *range(at - 1, at - (2 if accent[0].isascii() else 80), -1)):
                letter = self._replaced.get(other, self._text[other]) if line.start <= other < line.end else ""
                if (
                    letter.isalpha()
                    and letter not in _ACCENTS
                    and origin(other, turns)[0] < middle < end(other, turns)[0]
                ):
                    letter = unicodedata.normalize("NFC", letter.replace("ı", "i") + _ACCENTS[accent[0]])
                    self._replaced |= {other: letter, at: ""}
                    line.is_changed = True
                    break

    def mark_scripts(self, line: DrawnLine, suspects: list[int]) -> None:
        """Mark what is raised or lowered in the words that hold the `suspects`, a number, or a break of PDFium's."""
        origin, text, turns, tolerance = self._characters.origin, self._text, max(line.turns, 0), 0.1 * line.size
        for match in _MAY_BE_A_SCRIPT.finditer(text, line.start, line.end):
            first, stop = match.span()
            if text[first] != "\r":
                suspects += (first, stop - 1) if stop - first > 1 else (first,)
                continue
            suspects += (first - 1, stop)
            gap = origin(stop, turns)[0] - self._characters.end(first - 1, turns)[0]
            self._replaced |= {first: "", first + 1: " " * (gap > _NO_GAP * line.size)}
            line.is_changed = True
        done = line.start
        for index in sorted(suspects):
            height = origin(index, turns)[1] if index >= done and not text[index].isspace() else line.height
            if abs(height - line.height) > tolerance and text[index] not in _ACCENTS:
                start, stop = index, index + 1
                while (
                    start > done and not text[start - 1].isspace() and abs(origin(start - 1, turns)[1] - height) < 0.3
                ):
                    start -= 1
                while stop < line.end and not text[stop].isspace() and abs(origin(stop, turns)[1] - height) < 0.3:
                    stop += 1
                self._mark(line, start, done := stop, height)

    def _mark(self, line: DrawnLine, start: int, end: int, height: float) -> None:
        """Mark characters that share a baseline other than the line's, unless they are a cell of their own."""
        characters, text, turns, replaced = self._characters, self._text, max(line.turns, 0), self._replaced
        before = start - 1 - 2 * text.startswith("\r\n", start - 2)
        is_attached = before >= line.start and not text[before].isspace() and replaced.get(start - 1) != " "
        size, base, base_size = characters.font(start)[0], line.height, line.size
        if is_attached and before not in replaced:
            base_size, base = characters.font(before)[0], characters.origin(before, turns)[1]
        rise, is_small = (height - base) / base_size, size < _SMALL * base_size
        style = RAISED if rise > (0.15 if is_small else 0.25) else LOWERED if rise < -0.08 and is_small else ""
        if not style or abs(rise) > 0.8 or not (is_small or is_attached):
            line.may_have_cells = True
            return
        if style == RAISED and not is_attached and start > line.start + 1 and text[start - 1] == " ":
            gap = characters.origin(start, turns)[0] - characters.end(start - 2, turns)[0]
            replaced[start - 1] = " " * (gap > _NARROW_GAP * line.size)
        own = "".join(map(replaced.get, range(start, end), text[start:end]))
        replaced |= dict.fromkeys(range(start, end), "")
        replaced[start] = own and script(own, style, text[before] * is_attached, text[end : end + 1])
        line.is_changed = True

    def finish(self, line: DrawnLine) -> None:
        """Write the text of a line that has no cells."""
        line.text = self._written(line, line.start, line.end)

    def find_cells(self, line: DrawnLine) -> None:
        """Write the text of a line, and part it at its gaps."""
        text, size, turns = self._text, line.size, max(line.turns, 0)
        source = text[line.start : line.end]
        has_leader = bool(LEADER.search(source))
        blanked = LEADER.sub(lambda leader: " " * len(leader[0]), source) if has_leader else source
        spans = [(line.start + word.start(), line.start + word.end()) for word in _WORD.finditer(blanked)]
        if line.is_changed:
            spans = [span for span in spans if any(self._replaced.get(at) != "" for at in range(*span))]
        words = self._characters.words(spans, turns)
        gaps = [max(b[0] - a[1], a[0] - b[1]) / size for a, b in itertools.pairwise(words)]
        if max(gaps, default=0) > _WIDE_GAP and not line.spaced:
            _close_stretched_spaces(gaps, [text[first:stop] for first, stop in spans])
        cuts = [0]
        for index, gap in enumerate(gaps, start=1):
            stop, first = spans[index - 1][1], spans[index][0]
            if gap <= _NARROW_GAP:
                continue
            if first - stop > 1 and not text[stop:first].isspace():  # A leader, or invisible words.
                is_apart = has_leader
            elif gap > _WIDE_GAP:
                is_apart = True
            elif abs(words[index][2] - words[index - 1][2]) > 0.45 * size:
                is_apart = first not in self._replaced and spans[index - 1][0] not in self._replaced
            else:
                may_part = self._has_real_spaces or text[stop - 1] in "0123456789)%"
                is_apart = may_part and self._parts_cells(spans[index - 1], spans[index])
            cuts += [index] * is_apart
        pieces = []
        for first, stop in itertools.pairwise([*cuts, len(spans)] if spans else ()):
            (left, right, height), last = words[first], words[stop - 1]
            own = self._written(line, spans[first][0], spans[stop - 1][1])
            if own.strip(".") or len(cuts) == 1:
                height = line.height if spans[first][0] in self._replaced else height
                pieces.append(Piece(own, min(left, last[0]), max(right, last[1]), height, size))
        if any(one.left < two.left for one, two in itertools.pairwise(pieces)):  # Values are drawn after their blanks.
            pieces.sort(key=lambda piece: piece.left)
        line.set_pieces([piece for piece in pieces if piece.text])
        if line.spaced and spans:
            width = sum(right - left for left, right, _ in words) / sum(stop - first for first, stop in spans) or size
            spaces = ["", *(" " * min(200, max(1, round(gap * size / width))) for gap in gaps)]
            line.spaced = "".join(space + self._written(line, *span) for space, span in zip(spaces, spans, strict=True))
            line.spaced = cleaned(source) if has_leader else line.spaced

    def _parts_cells(self, before: tuple[int, int], after: tuple[int, int]) -> bool:
        """Whether a gap as narrow as a space is between cells. It is not if the file has a space there."""
        last, word = self._text[slice(*before)], self._text[slice(*after)]
        if word == "$" and is_figure(last):
            return True
        if after[0] - before[1] > 1 or not self._characters.is_inferred(before[1]) or before[1] - 1 in self._replaced:
            return False
        are_figures = last[-1] in "0123456789)%" and (is_figure(word) or word in "$£")
        return after[0] not in self._replaced and (
            are_figures or (self._has_real_spaces and not (last + word).isupper())
        )

    @functools.cached_property
    def _has_real_spaces(self) -> bool:
        """Whether the file has spaces between its words, as TeX's do not."""
        spaces = itertools.islice(re.finditer(r"[a-z,] [a-z]", self._text), 15)
        inferred = [self._characters.is_inferred(space.start() + 1) for space in spaces]
        return 4 * sum(inferred) < len(inferred)

    def _written(self, line: DrawnLine, start: int, end: int) -> str:
        text = self._text[start:end]
        if line.is_changed:
            text = "".join(map(self._replaced.get, range(start, end), text))
            text = " ".join(text.split())
            text = _FRACTION.sub(lambda match: f"{match[1]} {match[2]}/".lstrip(), text) if "_" in text else text
        return text if text.isascii() and text.isprintable() else cleaned(text).strip()


def _close_stretched_spaces(gaps: list[float], words: list[str]) -> None:
    """Justified text has several equal gaps in a row, and some of its words are in lower case."""
    start = 0
    for stop in range(1, len(gaps) + 1):
        if stop == len(gaps) or abs(gaps[stop] - gaps[start]) > 0.04 * gaps[start]:
            is_whole = min(gaps[max(0, start - 1) : stop + 1]) > 0.5  # Otherwise they are the paddings of cells.
            is_wide = _WIDE_GAP < gaps[start] < 3 and stop - start > 1
            if is_wide and is_whole and any(map(str.islower, words[start : stop + 1])):
                gaps[start:stop] = [_NARROW_GAP] * (stop - start)
            start = stop
