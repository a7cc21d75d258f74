"""Recognising binary formats that are given by mistake in place of text."""

import re

from gistnlp.errors import DataError

_AS_TEXT = "Save its text as a .txt file"
_AS_TABLE = "Save the table as CSV"
_ZIP = rb"PK\x03\x04"

# Each format's signature, its name, and the remedy. A zip file's member names are not compressed, so they can be
# matched.
_FORMATS = [
    (rb"\s*%PDF-\d", "a PDF file", _AS_TEXT),
    (_ZIP + rb".*word/", "a Word document (DOCX)", _AS_TEXT),
    (_ZIP + rb".*xl/", "an Excel workbook (XLSX)", _AS_TABLE),
    (_ZIP + rb".*ppt/", "a PowerPoint presentation (PPTX)", _AS_TEXT),
    (_ZIP + rb".*opendocument\.spreadsheet", "an OpenDocument spreadsheet (ODS)", _AS_TABLE),
    (_ZIP + rb".*opendocument", "an OpenDocument file", _AS_TEXT),
    (_ZIP + rb".*application/epub", "an EPUB book", _AS_TEXT),
    (_ZIP, "a zip archive", "Unpack it, or name one of its files as ARCHIVE.zip!FILE"),
    (rb"\xd0\xcf\x11\xe0", "a Microsoft Office file (DOC, XLS or PPT)", "Save it as plain text or CSV"),
    (rb"\{\\rtf", "an RTF document", _AS_TEXT),
    (rb"PAR1\x15", "a Parquet file", _AS_TABLE),
    (rb"SQLite format 3\0", "an SQLite database", _AS_TABLE),
    (rb"\x28\xb5\x2f\xfd", "a Zstandard archive", "Unpack it"),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a", "an image", "Extract its text with an OCR program"),
    (rb"ID3[\x02-\x04]|RIFF.{4}WAVE|OggS\0|\0.{3}ftyp", "a sound or video recording", "Transcribe it first"),
    (rb"(?:[^\0]\0){4}|(?:\0[^\0]){4}", "UTF-16 without a byte-order mark", "Save it as UTF-8"),
]
_OPENING_BYTES = 1 << 16


def require_text(data: bytes, name: str) -> None:
    """Refuse a file whose opening bytes are those of a known format other than text."""
    for signature, kind, remedy in _FORMATS:
        if re.match(signature, data[:_OPENING_BYTES], re.DOTALL):
            raise DataError(f"{name} is {kind}, and plain text is wanted here. {remedy}.")
