"""From a file of any format to a `Document`."""

import os
import re

from gistnlp.documents.conversations import is_subtitles
from gistnlp.documents.document import Document
from gistnlp.documents.formats.subtitles import read_speech
from gistnlp.errors import DataError
from gistnlp.files import decode_text, display_name, format_suffix, input_path, read_bytes
from gistnlp.paths import StrPath

DOCUMENT_SUFFIXES = (".txt", ".md", ".markdown", ".mdx", ".rst", ".html", ".htm", ".pdf", ".docx", ".vtt", ".srt")
MAX_BYTES = 200_000_000
MAX_TEXT_CHARACTERS = 50_000_000

_PDF = re.compile(rb"(?:\xef\xbb\xbf|\s)*%PDF-\d")
_HTML = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--[^>]*>\s*)*<(?:!doctype html|html|head|body)\b", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_OPENING = 4096
_EXTRA_MODULES = ("pypdfium2", "mammoth", "markdownify", "lxml")


def read_document(path: StrPath) -> Document:
    """Read text, Markdown, HTML, PDF, DOCX, WebVTT or SRT from a file, a URL, or standard input for `-`."""
    return document_from_bytes(read_bytes(input_path(path), MAX_BYTES), display_name(os.fspath(path)))


def document_from_bytes(data: bytes, name: str) -> Document:
    """Parse a file's bytes. The format is detected from the content, but an HTML fragment needs `.html` in `name`."""
    try:
        return _converted(data, name)
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in _EXTRA_MODULES:
            raise
        raise DataError(
            f"{name}: reading PDF, DOCX and HTML needs the extra `documents`: "
            "pip install 'gistnlp[documents]', or 'gistnlp-lite[documents]' for the light install."
        ) from error


def _converted(data: bytes, name: str) -> Document:
    suffix = format_suffix(name)
    if _PDF.match(data) or (suffix == ".pdf" and b"%PDF-" in data[:1024]):
        from gistnlp.documents.formats.pdf import read_pdf

        return read_pdf(data, name)
    if data.startswith(b"PK\x03\x04") and (suffix == ".docx" or b"word/document" in data):
        from gistnlp.documents.formats.docx import read_docx

        return read_docx(data, name)
    if suffix == ".docx" and data.startswith(b"\xd0\xcf\x11\xe0"):
        raise DataError(f"{name} has a password, or is in Word's old format. Save it as DOCX without a password.")
    if len(text := decode_text(data, name)) > MAX_TEXT_CHARACTERS:
        raise DataError(f"{name} is too long: a text may have at most {MAX_TEXT_CHARACTERS:,} characters. Split it.")
    if len(_CONTROL.findall(text, 0, _OPENING)) > max(8, min(len(text), _OPENING) / 20):
        raise DataError(f"{name} is a binary file of an unknown format. Give text, HTML, PDF, DOCX or subtitles.")
    if suffix in (".html", ".htm") or _HTML.match(text, 0, _OPENING):
        from gistnlp.documents.formats.html import read_web_page

        return read_web_page(text, name)
    return read_speech(text, name) if is_subtitles(text) else Document.from_text(text, name)
