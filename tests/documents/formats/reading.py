"""What the tests of the formats share."""

import pytest

from gistnlp.documents import document_from_bytes


def read(data, name="file"):
    for module in ("pypdfium2", "anydoc", "lxml"):
        pytest.importorskip(module)
    return document_from_bytes(data if isinstance(data, bytes) else data.encode(), name)


def contents(document):
    return [document.text[block.start : block.end] for block in document.blocks]


def asides(document):
    return [text for text, block in zip(contents(document), document.blocks, strict=True) if block.is_aside]


def place_of(document, words):
    return document.locate(document.text.index(words))


def needed_by(document, words):
    """The text of the blocks that the block with these words needs."""
    texts = contents(document)
    block = next(block for block, text in zip(document.blocks, texts, strict=True) if words in text)
    return [texts[index] for index in block.needs]


def cells(document):
    """The rows of its tables."""
    lines = (line for line in document.text.splitlines() if line.startswith("| "))
    return [[cell.strip() for cell in line[1:-1].split("|")] for line in lines]
