"""Opening a PDF and reading its pages, within limits."""

import contextlib
import re
import threading
import zlib

import pypdfium2
from pypdfium2 import raw

from gistnlp.documents.format import MAX_CHARACTERS
from gistnlp.documents.formats.converted.writer import Writer, too_long
from gistnlp.documents.formats.pdf.characters import Characters
from gistnlp.documents.formats.pdf.forms import fill_in, typed_lines
from gistnlp.documents.formats.pdf.layout import Line, Page
from gistnlp.documents.formats.pdf.lines import UNREADABLE, page_lines
from gistnlp.errors import DataError

MAX_PAGES = 10_000
MAX_PAGE_CHARACTERS = 1_000_000
NO_TEXT = "[a page with no text, which may be a scan]"

_LOCK = threading.Lock()  # PDFium must not be called from two threads at once.
_STREAM = re.compile(rb"stream\r?\n(?=[\x08\x18(8HXhx])")
_NOT_CONTENT = re.compile(rb"/(?:Image|Length1|EmbeddedFile|ObjStm|XRef|Type1C|CIDFontType0C|N \d)")
_SHOWN = re.compile(rb"\([^()]*+\)|<[0-9A-Fa-f]++>")
_UNPACKED_SAMPLE = 8_000_000
_SAMPLED_CHARACTERS = 500_000
_SHORTEST_PAGE = 120
"""A scan may be stamped with this much text, such as a date and a number."""


def read_pages(writer: Writer) -> list[Page]:
    """The pages of `writer.raw`. What cannot be read leaves a mark and a warning."""
    name = writer.raw.name
    _refuse_a_huge_page(writer.raw.data, name)
    try:
        with _LOCK, pypdfium2.PdfDocument(writer.raw.data) as pdf:
            pages = _pages(pdf, name)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise DataError(f"{name} is a PDF that is locked with a password. Save a copy without one.") from error
        raise DataError(f"{name} is a damaged PDF, or was cut short. Download or save it again.") from error
    marks = {
        NO_TEXT: "have no text, and need OCR if they are scans",
        UNREADABLE: "have text in a font that does not say what its characters are, and need OCR",
    }
    marked = [line for page in pages for line in page.lines if line.text in marks]
    if len(marked) == sum(len(page.lines) for page in pages):
        cause = (
            "whose fonts do not say what their characters are"
            if UNREADABLE in {line.text for line in marked}
            else "with no text, probably a scan"
        )
        raise DataError(f"{name} is a PDF {cause}. Add a text layer with an OCR program.")
    for mark, cause in marks.items():
        if numbers := [str(line.page) for line in marked if line.text == mark]:
            writer.warn(f"These pages {cause}: {', '.join(numbers[:10])}{', ...' * (len(numbers) > 10)}.")
    for line in marked:
        line.is_aside = True
    return pages


def _pages(pdf: pypdfium2.PdfDocument, name: str) -> list[Page]:
    """The first pages to be read are spread through the file, so that they soon show whether it is too long."""
    count = len(pdf)
    if count > MAX_PAGES:
        raise DataError(f"{name} is too long: a PDF may have at most {MAX_PAGES:,} pages. Split it.")
    if pdf.get_formtype() != raw.FORMTYPE_NONE:
        pdf.init_forms()
    pages, characters = dict[int, Page](), 0
    for index in sorted(range(count), key=lambda index: f"{index:016b}"[::-1]):
        with contextlib.closing(pdf[index]) as page:
            text_page = page.get_textpage()
            characters += (own := text_page.count_chars())
            if own > MAX_PAGE_CHARACTERS:
                raise _huge_page(name)
            is_sampled = characters > _SAMPLED_CHARACTERS and len(pages) > 2
            if characters > MAX_CHARACTERS or (
                is_sampled and characters / (len(pages) + 1) * count > 1.2 * MAX_CHARACTERS
            ):
                raise too_long(name)
            pages[index] = _page(page, text_page, index + 1)
    return [pages[index] for index in range(count)]


def _page(source: pypdfium2.PdfPage, text_page: pypdfium2.PdfTextPage, number: int) -> Page:
    values, box = list(typed_lines(source, number)), source.get_bbox()
    page = page_lines(Characters(source, text_page), number, box, is_form=bool(values))
    for value in values:
        fill_in(page.lines, value)
    if len(page.lines) < 5 and sum(len(line.text) for line in page.lines) < _SHORTEST_PAGE:
        drawings = [one for one in source.get_objects(max_depth=0) if one.type != raw.FPDF_PAGEOBJ_TEXT]
        pictures = [one.get_bounds() for one in drawings if one.type != raw.FPDF_PAGEOBJ_PATH]
        covered = sum((right - left) * (top - bottom) for left, bottom, right, top in pictures)
        has_scan = covered > 0.7 * (box[2] - box[0]) * (box[3] - box[1])
        if drawings if not page.lines else has_scan and any(source.get_objects([raw.FPDF_PAGEOBJ_IMAGE])):
            page.lines.append(Line(NO_TEXT, page.left, page.right, (page.top + page.bottom) / 2, 10, number))
    return page


def _refuse_a_huge_page(data: bytes, name: str) -> None:
    """PDFium takes a hundred bytes for each character of a page and cannot be stopped, so look inside streams first."""
    for stream in _STREAM.finditer(data):
        start = stream.end()
        dictionary = data[max(0, start - 1000) : start].rpartition(b" obj")[2]
        if _NOT_CONTENT.search(dictionary) or data.find(b"endstream", start, start + _UNPACKED_SAMPLE // 1100) > 0:
            continue
        with contextlib.suppress(zlib.error):
            content = zlib.decompressobj().decompress(memoryview(data)[start : start + 2_000_000], _UNPACKED_SAMPLE)
            if len(content) == _UNPACKED_SAMPLE and len(content) - len(_SHOWN.sub(b"", content)) > MAX_PAGE_CHARACTERS:
                raise _huge_page(name)


def _huge_page(name: str) -> DataError:
    return DataError(f"{name} is too long: a page may have at most {MAX_PAGE_CHARACTERS:,} characters. Split it.")
