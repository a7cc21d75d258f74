"""What says whose the kept text is, where several documents share a budget."""

import os
from collections import Counter
from collections.abc import Sequence

from gistnlp.documents.blocks import MARK
from gistnlp.gist.selection.relations import Relations

SEPARATOR = "\n\n"
UNLABELLED = f"{SEPARATOR}{MARK}{SEPARATOR}"
_LONGEST_LABEL = 200


def openings(documents: Sequence[Relations]) -> list[str]:
    """What is written before each document's text: its title or its file's name, unless it opens with that heading.

    Where one document has a label or a heading, all need one, or their text would stand under another's.
    """
    names = Counter(os.path.basename(one.document.name) for one in documents)
    labels = [one.document.title or _file_name(one.document.name, names) for one in documents]
    if len(documents) < 2 or not (any(labels) or any(map(_has_headings, documents))):
        return [UNLABELLED] * len(documents)
    labels = [
        " ".join(label.split())[:_LONGEST_LABEL] or f"Document {number}" for number, label in enumerate(labels, 1)
    ]
    pairs = zip(documents, labels, strict=True)
    return [SEPARATOR if one.has_root and label in one.wording(0) else f"{SEPARATOR}{label}:\n" for one, label in pairs]


def joined(openings: Sequence[str], texts: Sequence[str]) -> str:
    """The texts that are not empty, each after its opening. The first needs nothing to set it apart."""
    pairs = [(opening, text) for opening, text in zip(openings, texts, strict=True) if text]
    start = len(UNLABELLED if pairs and pairs[0][0] == UNLABELLED else SEPARATOR)
    return "".join(opening + text for opening, text in pairs)[start:]


def _file_name(name: str, counts: Counter[str]) -> str:
    return os.path.basename(name) if counts[os.path.basename(name)] == 1 else name


def _has_headings(one: Relations) -> bool:
    return one.document.is_prose and any(block.heading is not None for block in one.document.blocks)
