"""From a file or a string to a `Document`: its text, and the blocks that give it structure."""

from gistnlp.documents import formats  # noqa: F401
from gistnlp.documents.blocks import Block, Detail, Edge, Gap, Kind
from gistnlp.documents.document import Document
from gistnlp.documents.format import Format, RawDocument, document_suffixes
from gistnlp.documents.kinds import CODE, HEADER, HEADING, ITEM, LINE, PARAGRAPH, ROW, TURN
from gistnlp.documents.places import Place
from gistnlp.documents.reading import document_from_bytes, read_document

__all__ = [
    "CODE",
    "HEADER",
    "HEADING",
    "ITEM",
    "LINE",
    "PARAGRAPH",
    "ROW",
    "TURN",
    "Block",
    "Detail",
    "Document",
    "Edge",
    "Format",
    "Gap",
    "Kind",
    "Place",
    "RawDocument",
    "document_from_bytes",
    "document_suffixes",
    "read_document",
]
