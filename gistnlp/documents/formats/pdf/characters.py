"""The characters of a page, and where and how PDFium says that each is drawn."""

import ctypes
import functools
import itertools
import math
import re
from collections.abc import Iterator
from typing import Any

import pypdfium2
from pypdfium2 import raw

from gistnlp.documents.formats.converted.styles import FIXED_FONT
from gistnlp.documents.formats.pdf.layout import HYPHEN

_LETTER = 5
"""In points, the width of a letter. A word that runs from right to left has its ends' letters outside its measures."""


def _direct(function: Any, result: Any = ctypes.c_int) -> Any:
    """The same function without the checks of its arguments, which take most of the time of a call."""
    return ctypes.cast(function, ctypes.PYFUNCTYPE(result))


_origin, _box, _matrix = map(
    _direct, (raw.FPDFText_GetCharOrigin, raw.FPDFText_GetLooseCharBox, raw.FPDFText_GetMatrix)
)
_colour, _font, _code = map(_direct, (raw.FPDFText_GetFillColor, raw.FPDFText_GetFontInfo, raw.FPDFText_GetUnicode))
_runs, _generated, _mode = map(
    _direct, (raw.FPDFText_CountRects, raw.FPDFText_IsGenerated, raw.FPDFTextObj_GetTextRenderMode)
)
_size = _direct(raw.FPDFText_GetFontSize, ctypes.c_double)
_font_of, _unmapped = _direct(raw.FPDFTextObj_GetFont, ctypes.c_void_p), _direct(raw.FPDFText_HasUnicodeMapError)
_object = _direct(raw.FPDFText_GetTextObject, raw.FPDF_PAGEOBJECT)


def turned(x: float, y: float, turns: int) -> tuple[float, float]:
    """A point, as seen by one who reads text that is turned by this many right angles."""
    return (x, y) if not turns else (y, -x) if turns == 1 else (-x, -y) if turns == 2 else (-y, x)


Measure = tuple[float, int, float, float, float, float, float, bool, bool]
"""A line's size, turns and baseline, its start and its end, whether it is one run, and whether it is invisible."""


class _Results:
    """Room for what PDFium says of many characters, so that `map` can make the calls. Fields are `width` apart."""

    def __init__(self, kind: Any, width: int) -> None:
        self.values, self.width = (kind * (width * _BATCH))(), width
        self.at = [
            [ctypes.byref(self.values, (row * width + field) * ctypes.sizeof(kind)) for row in range(_BATCH)]
            for field in range(width)
        ]

    def field(self, index: int, count: int) -> list[Any]:
        return self.values[index : count * self.width : self.width]


_BATCH = 128
_MATRICES, _BOXES = _Results(ctypes.c_float, 6), _Results(ctypes.c_float, 4)
_ORIGINS, _COLOURS = _Results(ctypes.c_double, 2), _Results(ctypes.c_uint, 4)


class Characters:
    """Each is named by its index in `text`. Lines end in `\\r\\n`, or in `HYPHEN`."""

    def __init__(self, page: pypdfium2.PdfPage, text_page: pypdfium2.PdfTextPage) -> None:
        self._page, self._text_page, self._handle = page, text_page, ctypes.byref(text_page.raw.contents)
        count = text_page.count_chars()
        self.text: str = text_page.get_text_range(errors="replace")
        if len(self.text) != count:  # It left some out, or joined surrogates.
            codes = map(_code, itertools.repeat(self._handle), range(count))
            self.text = "".join([chr(code) if 0 < code < 0x110000 else "\x01" for code in codes])
            self.text = re.sub(r"(?<=[^\W\d_])\x02", HYPHEN, self.text)
        self._x, self._y, self._rect, self._matrix = (
            ctypes.c_double(),
            ctypes.c_double(),
            raw.FS_RECTF(),
            raw.FS_MATRIX(),
        )
        self._x_at, self._y_at, self._rect_at, self._matrix_at = map(
            ctypes.byref, (self._x, self._y, self._rect, self._matrix)
        )
        self._rgba = (ctypes.c_uint * 4)()
        self._rgba_at = [ctypes.byref(self._rgba, 4 * index) for index in range(4)]
        self._name, self._flags = ctypes.create_string_buffer(128), ctypes.c_int()

    def measure(self, lines: list[tuple[int, str]]) -> Iterator[Measure]:
        """What the methods below say of the ends and the middle of each line, given its index and its text."""
        handles, text = itertools.repeat(self._handle), self.text
        for batch in (lines[first : first + _BATCH] for first in range(0, len(lines), _BATCH)):
            starts, lengths, count = [start for start, _ in batch], [len(line) for _, line in batch], len(batch)
            lasts = [start + len(line) - 1 for start, line in batch]
            middles = [(start + last) // 2 for start, last in zip(starts, lasts, strict=True)]
            middles = [at - (text[at] == " ") for at in middles]  # A space may be PDFium's own, which has no font.
            list(map(_matrix, handles, middles, _MATRICES.at[0]))
            list(map(_origin, handles, starts, *_ORIGINS.at))
            list(map(_box, handles, lasts, _BOXES.at[0]))
            list(map(_colour, handles, middles, *_COLOURS.at))
            sizes, runs = map(_size, handles, middles), map(_runs, handles, starts, lengths)
            modes = map(_mode, map(_object, handles, middles))
            fields = [_MATRICES.field(at, count) for at in (0, 1, 3, 5)] + [_COLOURS.field(at, count) for at in (2, 3)]
            fields += [
                _ORIGINS.field(0, count),
                _ORIGINS.field(1, count),
                _BOXES.field(2, count),
                _BOXES.field(3, count),
            ]
            for start, middle, last, size, run, mode, a, b, d, height, blue, alpha, x, y, right, bottom in zip(
                starts, middles, lasts, sizes, runs, modes, *fields, strict=True
            ):
                is_unseen = (mode or blue > 250 or not alpha) and self.is_invisible(middle)
                if not b and a > 0 < size:
                    yield _rounded(size * d), 0, height, x, y, right, bottom, run <= 1, is_unseen
                else:
                    turns = max((font := self.font(middle))[1], 0)
                    yield *font, *self.origin(start, turns), *self.end(last, turns), run <= 1, is_unseen

    def origin(self, index: int, turns: int) -> tuple[float, float]:
        """Where a character starts, on its baseline."""
        _origin(self._handle, index, self._x_at, self._y_at)
        return turned(self._x.value, self._y.value, turns) if turns else (self._x.value, self._y.value)

    def end(self, index: int, turns: int) -> tuple[float, float]:
        """The lower right corner of the room that a character takes."""
        _box(self._handle, index, self._rect_at)
        box = self._rect
        if not turns:
            return box.right, box.bottom
        return (box.top, -box.right) if turns == 1 else (-box.left, -box.top) if turns == 2 else (-box.bottom, box.left)

    def words(self, spans: list[tuple[int, int]], turns: int) -> list[tuple[float, float, float]]:
        """The left edge, the right edge and the baseline of each range of characters."""
        words = []
        for start, end in spans:
            (left, height), (right, _) = self.origin(start, turns), self.end(end - 1, turns)
            words.append((left, right, height) if left <= right else (right - _LETTER, left + _LETTER, height))
        return words

    def font(self, index: int) -> tuple[float, int, float]:
        """A character's size, by how many right angles it is turned, and its baseline. -1 turns is any other angle."""
        _matrix(self._handle, index, self._matrix_at)
        matrix, size = self._matrix, _size(self._handle, index)
        a, b = matrix.a, matrix.b
        if not b and a > 0 < size:
            return _rounded(size * matrix.d), 0, matrix.f
        angle = math.atan2(b * size, a * size) / (math.pi / 2)
        turns = round(angle) % 4 if abs(angle - round(angle)) < 0.15 else -1
        height = turned(matrix.e, matrix.f, max(turns, 0))[1]
        return _rounded(size * math.hypot(matrix.c, matrix.d)), turns, height

    def is_inferred(self, index: int) -> bool:
        """Whether a space is not in the file, but is PDFium's reading of a gap."""
        return bool(_generated(self._handle, index) == 1)

    def is_unmapped(self, index: int) -> bool:
        """Whether the font does not say which character this is."""
        return bool(_unmapped(self._handle, index) == 1)

    def font_of(self, index: int) -> int | None:
        """What tells a character's font from the page's others."""
        return _font_of(_object(self._handle, index))

    def has_fixed_width(self, index: int) -> bool:
        """Whether a character is in a font such as Courier."""
        self._name[0] = b"\0"
        _font(self._handle, index, self._name, ctypes.c_ulong(128), ctypes.byref(self._flags))
        return _is_fixed(self._name.value)

    def is_invisible(self, index: int) -> bool:
        """Whether it is white or not painted, with nothing behind it. The text layer of a scan has a picture there."""
        red, green, blue, alpha = self._rgba_at
        has_colour, rgba = _colour(self._handle, index, red, green, blue, alpha), self._rgba
        is_white = has_colour and ((rgba[0] > 250 and rgba[1] > 250 and rgba[2] > 250) or not rgba[3])
        mode = _mode(_object(self._handle, index))
        if mode != raw.FPDF_TEXTRENDERMODE_INVISIBLE and not (is_white and mode == raw.FPDF_TEXTRENDERMODE_FILL):
            return False
        x, y = self.origin(index, 0)
        return not any(
            left - 3 <= x <= right + 3 and low - 3 <= y <= high + 3 for left, low, right, high in self._painted
        )

    @functools.cached_property
    def _painted(self) -> list[tuple[float, float, float, float]]:
        """The bounds of the pictures and the coloured shapes. A page with very many counts as all painted."""
        bounds = []
        for one in self._page.get_objects(max_depth=0):
            if one.type == raw.FPDF_PAGEOBJ_PATH:
                _direct(raw.FPDFPageObj_GetFillColor)(one.raw, *self._rgba_at)
            if one.type != raw.FPDF_PAGEOBJ_TEXT and (one.type != raw.FPDF_PAGEOBJ_PATH or min(self._rgba[:3]) <= 250):
                bounds.append(one.get_bounds())
            if len(bounds) > 500:
                return [(-math.inf, -math.inf, math.inf, math.inf)]
        return bounds


@functools.lru_cache(256)
def _rounded(size: float) -> float:
    return round(abs(size), 1) or 0.1


@functools.lru_cache(256)
def _is_fixed(name: bytes) -> bool:
    return bool(FIXED_FONT.search(name.decode("latin-1")))
