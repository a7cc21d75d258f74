"""The built-in dataset readers. Importing this package registers them."""

from gistnlp.data.readers import _dialogues, _labelled, _questions, _salience, _styles, _summaries, _tagged  # noqa: F401
from gistnlp.data.readers._evidence import EvidenceReader
from gistnlp.data.readers._salience import SOFT_TARGETS_VERSION
from gistnlp.data.readers._styles import read_one_style, read_rows, read_styles, style_file
from gistnlp.data.readers._summaries import close_sentence
from gistnlp.data.readers._typed_text import TypedTexts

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
