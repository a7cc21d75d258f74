"""The formats of the extra `documents`. Each imports its library only when it reads a file."""

import re

from overrides import override

from gistnlp.documents.document import Document
from gistnlp.documents.format import Format, RawDocument
from gistnlp.errors import DataError

_PDF = re.compile(rb"(?:\xef\xbb\xbf|\s)*%PDF-\d")
_HTML = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--[^>]*>\s*)*<(?:!doctype html|html|head|body)\b", re.IGNORECASE)
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


@Format.register("pdf")
class Pdf(Format):
    """A PDF with a text layer."""

    suffixes, is_binary = (".pdf",), True

    @override
    def accepts(self, raw: RawDocument) -> bool:
        return bool(_PDF.match(raw.data)) or (raw.suffix == ".pdf" and b"%PDF-" in raw.data[:1024])

    @override
    def read(self, raw: RawDocument) -> Document:
        from gistnlp.documents.formats.pdf import read_pdf

        return read_pdf(raw)


@Format.register("docx")
class Docx(Format):
    """A Word document."""

    suffixes, is_binary = (".docx",), True

    @override
    def accepts(self, raw: RawDocument) -> bool:
        if raw.suffix == ".docx":
            return raw.data.startswith((b"PK\x03\x04", _OLD_OFFICE))
        return raw.data.startswith(b"PK\x03\x04") and b"word/document" in raw.data

    @override
    def read(self, raw: RawDocument) -> Document:
        if raw.data.startswith(_OLD_OFFICE):
            raise DataError(
                f"{raw.name} has a password, or is in Word's old format. Save it as DOCX without a password."
            )
        from gistnlp.documents.formats.docx import read_docx

        return read_docx(raw.data, raw.name)


@Format.register("html")
class Html(Format):
    """A web page. A string is read as one only on request, since offsets then count in the converted text."""

    suffixes, priority = (".html", ".htm"), 90

    @override
    def accepts(self, raw: RawDocument) -> bool:
        return bool(raw.data and _HTML.match(raw.opening))

    @override
    def read(self, raw: RawDocument) -> Document:
        from gistnlp.documents.formats.html import read_web_page

        return read_web_page(raw.text, raw.name)
