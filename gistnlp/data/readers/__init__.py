"""The built-in dataset readers. Importing this package registers them."""

from gistnlp.data.readers import (
    dialogues,  # noqa: F401
    labelled,  # noqa: F401
    questions,  # noqa: F401
    salience,  # noqa: F401
    styles,  # noqa: F401
    summaries,  # noqa: F401
    tagged,  # noqa: F401
)
from gistnlp.data.readers.evidence import EvidenceReader
from gistnlp.data.readers.salience import SOFT_TARGETS_VERSION
from gistnlp.data.readers.styles import read_one_style, read_rows, read_styles, style_file
from gistnlp.data.readers.summaries import close_sentence
from gistnlp.data.readers.typed_text import TypedTexts

__all__ = [
    "SOFT_TARGETS_VERSION",
    "EvidenceReader",
    "TypedTexts",
    "close_sentence",
    "read_one_style",
    "read_rows",
    "read_styles",
    "style_file",
]
