"""Web pages, and books made of them. lxml is imported only when one is read."""

import re

from gistnlp.documents.document import Document
from gistnlp.documents.format import Format, RawDocument

_HTML = re.compile(
    rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*(?:<\?xml[^>]*>\s*)?(?:<!--[^>]*>\s*)*<(?:!doctype html|html|head|body)\b",
    re.IGNORECASE,
)


@Format.register("html")
class Html(Format):
    """A web page. A string is read as one only on request, since offsets then count in the converted text."""

    suffixes, priority = (".html", ".htm", ".xhtml"), 90
    is_binary = True  # A page declares its own encoding.

    def accepts(self, raw: RawDocument) -> bool:
        is_markdown = raw.suffix in (".md", ".markdown", ".mdx")
        return self.claims(raw) or (not is_markdown and bool(_HTML.match(raw.data[:8192].replace(b"\0", b""))))

    def claims(self, raw: RawDocument) -> bool:
        return raw.suffix in self.suffixes

    def read(self, raw: RawDocument) -> Document:
        from gistnlp.documents.formats.web.page import read_web_page

        return read_web_page(raw)


@Format.register("epub")
class Epub(Format):
    """An EPUB book."""

    suffixes, is_binary = (".epub",), True

    def accepts(self, raw: RawDocument) -> bool:
        return raw.data.startswith(b"PK\x03\x04") and (raw.suffix == ".epub" or b"application/epub" in raw.data[:200])

    def read(self, raw: RawDocument) -> Document:
        from gistnlp.documents.formats.web.book import read_book

        return read_book(raw)
