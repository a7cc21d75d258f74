"""From a file of any format to a `Document`."""

import os

from gistnlp.documents.document import Document
from gistnlp.documents.format import RawDocument, read_raw
from gistnlp.errors import DataError
from gistnlp.files import display_name, input_path, read_bytes
from gistnlp.paths import StrPath

MAX_BYTES = 200_000_000

_EXTRA_MODULES = ("pypdfium2", "anydoc", "lxml")


def read_document(path: StrPath, input_format: str | None = None, language: str | None = None) -> Document:
    """Read a file, a URL, or standard input for `-`. Its format and language are detected, unless they are named."""
    data = read_bytes(input_path(path), MAX_BYTES)
    return document_from_bytes(data, display_name(os.fspath(path)), input_format, language)


def document_from_bytes(
    data: bytes, name: str, input_format: str | None = None, language: str | None = None
) -> Document:
    """The same for a file's bytes and its name."""
    try:
        return read_raw(RawDocument(data, name, language), input_format)
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in _EXTRA_MODULES:
            raise
        raise DataError(
            f"{name}: reading this format needs the extra `documents`: "
            "pip install 'gistnlp[documents]', or 'gistnlp-lite[documents]' for the light install."
        ) from error
