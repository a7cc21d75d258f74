"""Word documents as Markdown, with tracked changes accepted and the notes at the end."""

import io
import zipfile

import lxml.etree
import mammoth

from gistnlp.documents.document import Document
from gistnlp.documents.formats.html import as_document, parse_html
from gistnlp.errors import DataError

MAX_XML_BYTES = 30_000_000

_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='Quote'] => blockquote > p:fresh
p[style-name='Source Code'] => pre:separator('\\n')
p[style-name='HTML Preformatted'] => pre:separator('\\n')
"""


def read_docx(data: bytes, name: str) -> Document:
    """The body, footnotes and endnotes. Comments, headers, footers and pictures are left out."""
    try:
        html = mammoth.convert_to_html(_xml_parts(data, name), style_map=_STYLES, convert_image=lambda image: []).value
    except DataError:
        raise
    except Exception as error:  # mammoth lets through whatever zipfile, expat or a missing part raises.
        raise DataError(f"{name} is damaged, or is not a DOCX file ({error}). Save it again from Word.") from error
    body = parse_html(html, name)
    for link in body.xpath("//a[starts-with(@href, '#footnote-ref-') or starts-with(@href, '#endnote-ref-')]"):
        link.drop_tree()
    notes = body.xpath("//li[starts-with(@id, 'footnote-') or starts-with(@id, 'endnote-')]")
    for number, note in enumerate(notes, start=1):  # As `[1] The note`, to match its mark in the text.
        note.tag = note.getparent().tag = "div"
        opening = note[0] if len(note) else note
        opening.text = f"[{number}] {(opening.text or '').lstrip()}"
    if notes:
        heading = lxml.etree.Element("h1")
        heading.text = "Notes"
        notes[0].getparent().addprevious(heading)
    return as_document(body, name)


def _xml_parts(data: bytes, name: str) -> io.BytesIO:
    """A copy with only the XML parts, each read no further than its stated size, so that no part can be a zip bomb."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as archive, zipfile.ZipFile(copy, "w") as written:
        parts = [part for part in archive.infolist() if part.filename.endswith((".xml", ".rels"))]
        if sum(part.file_size for part in parts) > MAX_XML_BYTES:
            raise DataError(
                f"{name} is too large: it unpacks to more than {MAX_XML_BYTES // 10**6} MB of XML. Split it."
            )
        for part in parts:
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile("it is not compressed as Word compresses")
            with archive.open(part) as file:
                written.writestr(part.filename, file.read(part.file_size))
    return copy
