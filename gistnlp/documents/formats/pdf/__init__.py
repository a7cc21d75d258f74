"""PDF. PDFium is imported only when one is read."""

import re

from gistnlp.documents.document import Document
from gistnlp.documents.format import Format, RawDocument

_PDF = re.compile(rb"(?:\xef\xbb\xbf|\s)*%PDF-\d")


@Format.register("pdf")
class Pdf(Format):
    """A PDF with a text layer."""

    suffixes, is_binary = (".pdf",), True

    def accepts(self, raw: RawDocument) -> bool:
        return bool(_PDF.match(raw.data)) or (raw.suffix == ".pdf" and b"%PDF-" in raw.data[:1024])

    def read(self, raw: RawDocument) -> Document:
        from gistnlp.documents.formats.pdf.assembly import read_pdf

        return read_pdf(raw)
