"""What a sentence stands under, which a second stage reads with it."""

from gistnlp.documents import Document

_CHARACTERS = 200
"""How much is read of a title, a heading or a table's header."""


def lines_above(document: Document, sentence: int) -> list[str]:
    """The document's title, the sentence's heading, and its table's header or its list's introduction."""
    block = document.blocks[document.sentence_blocks[sentence]]
    above = [document.blocks[index] for index in (block.heading, *block.needs[:2]) if index is not None]
    lines = [document.readable[one.start : min(one.end, one.start + 2 * _CHARACTERS)] for one in above]
    distinct = dict.fromkeys([document.title, *(line.strip("#=-\r\n ") for line in lines)])
    return [line[:_CHARACTERS] for line in distinct if line]
