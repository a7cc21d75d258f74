"""The lines of a PDF, from PDFium, without its running headers and page numbers."""

import ctypes
import math
import re
import threading
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from gistnlp.errors import DataError

MAX_PAGES = 10_000
HYPHEN = "\ufffe"
"""What PDFium puts for a hyphen at the end of a line."""

_LOCK = threading.Lock()  # PDFium must not be called from two threads at once.
_LINE = re.compile(rf"\S[^\r\n{HYPHEN}]*+{HYPHEN}?")
_PAGE_NUMBER = re.compile(
    r"[-–—\[( ]*(?:page )?(?:\d{1,5}|x{0,3}(?:ix|iv|v?i{0,3}))(?: ?(?:of|/) ?\d+)?[-–—\]) ]*", re.I
)
_NUMBER = re.compile(r"\d{1,9}")
_MARGIN = 0.085
"""The share of a page's height, at its top and at its bottom, where any line may be a running header."""


class Line(NamedTuple):
    """A line of text, with its font's size and its baseline's height above the foot of the page, in points."""

    text: str
    page: int
    size: float
    height: float
    in_margin: bool


def pdf_lines(data: bytes, name: str, warnings: list[str]) -> list[Line]:
    """The lines of all pages, in the order in which the file draws them."""
    pages, pictures = [], []
    try:
        with _LOCK, pypdfium2.PdfDocument(data) as pdf:
            if len(pdf) > MAX_PAGES:
                raise DataError(f"{name} is too long: a PDF may have at most {MAX_PAGES:,} pages. Split it.")
            for number, page in enumerate(pdf, start=1):
                pages.append(_page_lines(page, number))
                if not pages[-1] and raw.FPDFPage_CountObjects(page):
                    pictures.append(number)
                page.close()
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise DataError(f"{name} is a PDF that is locked with a password. Save a copy without one.") from error
        raise DataError(f"{name} is a damaged PDF, or was cut short. Download or save it again.") from error
    if not any(pages):
        raise DataError(f"{name} is a PDF with no text, probably a scan. Add a text layer with an OCR program.")
    if pictures:
        listed = ", ".join(map(str, pictures[:10])) + ", ..." * (len(pictures) > 10)
        warnings.append(f"These pages have no text, and need OCR if they are scans: {listed}.")
    running = _running_lines(pages)
    return [line for lines in pages for line in lines if line not in running]


def _page_lines(page: pypdfium2.PdfPage, number: int) -> list[Line]:
    text_page, matrix = page.get_textpage(), raw.FS_MATRIX()
    handle, pointer, text = text_page.raw, ctypes.byref(matrix), text_page.get_text_range(errors="replace")
    is_aligned = len(text) == text_page.count_chars()
    _, bottom, _, top = page.get_bbox()
    low, high = bottom + _MARGIN * (top - bottom), top - _MARGIN * (top - bottom)
    upright, sideways = [], []
    for match in _LINE.finditer(text):
        # The middle of a line is seldom a footnote's mark. Spaces may be PDFium's own, which have no font.
        index = (match.start() + match.end() - 1) // 2
        while text[index].isspace():
            index -= 1
        if not is_aligned:
            index = raw.FPDFText_GetCharIndexFromTextIndex(handle, len(text[:index].encode("utf-16-le")) // 2)
        raw.FPDFText_GetMatrix(handle, index, pointer)
        size = round(raw.FPDFText_GetFontSize(handle, index) * math.hypot(matrix.c, matrix.d), 1) or 1
        if abs(matrix.b) > abs(matrix.a):
            sideways.append(Line(match[0].rstrip(), number, size, -matrix.e * math.copysign(1, matrix.b), False))
        else:
            upright.append(Line(match[0].rstrip(), number, size, matrix.f, not low < matrix.f < high))
    is_stamp = len(sideways) <= 2 < len(upright)  # Such as arXiv's, up the side of a page.
    return upright if is_stamp else upright + sideways


def _running_lines(pages: list[list[Line]]) -> set[Line]:
    """Page numbers, and running headers and footers: lines that recur at one height but for the page number."""
    running = set()
    alike: defaultdict[object, list[Line]] = defaultdict(list)
    for line in (line for lines in pages if len(lines) > 1 for line in _at_the_edges(lines)):
        if _PAGE_NUMBER.fullmatch(line.text):
            running.add(line)
        shape = (round(line.height / 4), line.size, "".join(_NUMBER.sub("", line.text).split()))
        numbers = [int(number) for number in _NUMBER.findall(line.text)][:12]
        alike[shape, *numbers].append(line)
        for index, number in enumerate(numbers):
            alike[shape, "page", number - line.page, *numbers[:index], *numbers[index + 1 :]].append(line)
    needed = 2 if len(pages) <= 5 else 3
    recurring = (lines for lines in alike.values() if len({line.page for line in lines}) >= needed)
    return running.union(*recurring)


def _at_the_edges(lines: list[Line]) -> Iterator[Line]:
    """A page's highest and lowest lines, if they are in the margin or stand well apart from the rest."""
    ordered = sorted(lines, key=lambda line: line.height)
    largest = 1.2 * sorted(line.size for line in lines)[len(lines) // 2]  # A larger line is a title.
    for edge in (ordered[:4], ordered[:-5:-1]):
        gaps = (abs(edge[count].height - edge[count - 1].height) / edge[count].size for count in range(1, len(edge)))
        apart = next((count for count, gap in enumerate(gaps, start=1) if gap > 2), 0)
        for index, line in enumerate(edge[:3]):
            is_apart = index < apart <= 2 and (line.size < largest / 1.2 or line.text[-1] not in ".:;,")
            if line.size <= largest and (line.in_margin or is_apart):
                yield line
