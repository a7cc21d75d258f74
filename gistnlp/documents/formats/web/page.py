"""From a web page's bytes to its document."""

import codecs
import contextlib
import re

import lxml.etree
from lxml.etree import _Element as Element

from gistnlp.documents.document import Document
from gistnlp.documents.format import RawDocument
from gistnlp.documents.formats.converted.writer import Writer
from gistnlp.documents.formats.web.content import rank_content
from gistnlp.documents.formats.web.elements import write_element
from gistnlp.documents.formats.web.visibility import keep_visible
from gistnlp.errors import DataError

MAX_CHARACTERS = 20_000_000
MAX_TAGS = 1_000_000

_DECLARED = re.compile(rb"""<(?:meta\b[^<>]*?charset|\?xml\b[^<>]*?encoding)\s*=\s*["']?\s*([\w-]+)""", re.IGNORECASE)
_SUPERSETS = {"iso8859-1": "cp1252", "ascii": "cp1252", "gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932"}
_SUPERSETS |= {"euc_kr": "cp949", "iso8859-9": "cp1254", "big5": "cp950"}
"""Browsers read a page that declares the first as the second."""


def read_web_page(raw: RawDocument) -> Document:
    """The page without its navigation. Links keep their words and lose their targets."""
    writer, source = Writer(raw), page_source(raw)
    page = parse_html(source, raw.name)
    keep_visible(page)
    write_element(page, writer, rank_content(page))
    if not writer and source.strip():
        raise DataError(f"{raw.name} is a web page with no text. If scripts write its text, save it from a browser.")
    return writer.document()


def write_html(data: bytes, writer: Writer, style_sheet: str = "") -> None:
    """Write all that is visible of HTML that is part of another file, and so has no navigation."""
    page = parse_html(page_source(RawDocument(data, writer.raw.name)), writer.raw.name)
    keep_visible(page, style_sheet)
    write_element(page, writer, {})


def page_source(raw: RawDocument) -> str:
    """The text in its declared encoding. A page that was saved again as UTF-8 often still declares its old one."""
    if declared := _DECLARED.search(raw.data, 0, 65536):
        with contextlib.suppress(LookupError, UnicodeError):
            encoding = codecs.lookup(declared[1].decode().lower().removeprefix("x-")).name
            is_utf8 = not raw.data.isascii() and "\ufffd" not in raw.data.decode(errors="replace")
            if not is_utf8 and not encoding.startswith("utf"):
                return raw.data.decode(_SUPERSETS.get(encoding, encoding), errors="replace")
    return raw.text


def parse_html(source: str, name: str) -> Element:
    """The tree of a page, or of part of one."""
    if len(source) > MAX_CHARACTERS or source.count("<") > MAX_TAGS:
        limits = f"{MAX_CHARACTERS:,} characters and {MAX_TAGS:,} tags"
        raise DataError(f"{name} is too long: its HTML may have at most {limits}. Split it.")
    parser = lxml.etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    source = re.sub(r"(?i)</(?:body|html)>", "", source)  # Browsers show what follows these, and libxml2 drops it.
    source = re.sub(r"<(title|script|textarea|iframe)\b[^<>]*/>", "", source)  # In XHTML, these are empty.
    page = lxml.etree.fromstring(source.encode(errors="replace"), parser) if source.strip() else None
    if parser.error_log.filter_from_fatals():
        raise DataError(f"{name} cannot be read as HTML: {parser.error_log.last_error.message.strip()}.")
    return lxml.etree.Element("div") if page is None else page
