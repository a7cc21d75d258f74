"""An EPUB book, whose chapters are read as web pages are."""

import dataclasses
from urllib.parse import unquote

from gistnlp.documents.document import Document
from gistnlp.documents.format import RawDocument
from gistnlp.documents.formats.converted.package import Package, part_name
from gistnlp.documents.formats.converted.writer import Writer
from gistnlp.documents.formats.web.page import write_html
from gistnlp.errors import DataError


def read_book(raw: RawDocument) -> Document:
    """The chapters in reading order, without the table of contents."""
    package, writer = Package(raw, "an EPUB book"), Writer(raw)
    index = next(iter(package.tree("META-INF/container.xml").xpath("//@full-path")), "")
    contents = package.tree(index)
    parts = {item.get("id"): item for item in contents.iter("{*}item") if "nav" not in item.get("properties", "")}
    items = [parts[one.get("idref")] for one in contents.iter("{*}itemref") if one.get("idref") in parts]
    chapters = [
        part_name(index, unquote(item.get("href", ""))) for item in items if "html" in item.get("media-type", "")
    ]
    if "META-INF/encryption.xml" in package and {*chapters} & {
        *package.tree("META-INF/encryption.xml").xpath("//@URI")
    }:
        raise DataError(f"{raw.name} is locked by its seller (DRM). Use a copy that is not.")
    styles = "".join(package.read(name).decode(errors="replace") for name in package.names if name.endswith(".css"))
    for chapter in dict.fromkeys(chapters):
        write_html(package.read(chapter), writer, styles)
    if not writer:
        raise DataError(f"{raw.name} has no text. If its pages are pictures, they need an OCR program.")
    return dataclasses.replace(writer.document(), title=contents.findtext(".//{*}title", "").strip())
