"""Cutting a document into the passages that search ranks."""

import bisect
import dataclasses
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from gistnlp.documents import LINE, Block, Document, Place
from gistnlp.documents.kinds import KINDS

_FEWEST_WORDS, _ENOUGH_WORDS = 20, 90
"""A passage ends at a block's end once it has `_FEWEST_WORDS`, and at a sentence's end once it has `_ENOUGH_WORDS`."""
_FEWEST_BEFORE_A_FUNCTION = 5
_PIECE = re.compile(r"\S{1,300}+(?:\s{1,300}+\S{1,300}+){0,119}")
"""A longer sentence, such as a listing of code, is cut."""
_CONTEXT_CHARACTERS, _CONTEXT_BLOCKS = 300, 8
_LINE_END = re.compile(r"\r\n?|\n")


@dataclass(frozen=True)
class Passage:
    """A run of sentences from a file."""

    document: Document
    """The passage, preceded by its context: its headings, and its table's header or its list's introduction."""
    opening: int
    """Where the passage itself begins in `document.text`."""
    start: int
    """Where it begins in the text of the file's `Document`."""

    @property
    def file(self) -> str:
        """The name of its file."""
        return self.document.name

    @property
    def text(self) -> str:
        """The passage's text, without its context."""
        return self.document.text[self.opening :]

    @property
    def end(self) -> int:
        """Where it ends in the text of the file's `Document`."""
        return self.start + len(self.document.text) - self.opening

    def locate(self, offset: int = 0) -> Place:
        """The line, page, time or section of `text[offset]`."""
        return self.document.locate(self.opening + offset)

    def to_json(self) -> str:
        """Serialise everything except the file's name."""
        document = self.document
        blocks = [
            (one.kind.name, one.start, one.end, one.prefix, one.needs, one.heading, one.is_aside)
            for one in document.blocks
        ]
        places = [(offset, list(vars(place).values())) for offset, place in document.places or ()]
        others = {name: getattr(document, name) for name in ("title", "language", "is_prose", "decoded")}
        return json.dumps([document.text, blocks, places, others, self.opening, self.start])

    @classmethod
    def from_json(cls, stored: str, file: str) -> "Passage":
        """The inverse of `to_json`."""
        text, blocks, places, others, opening, start = json.loads(stored)
        changes = tuple((offset, Place(*place)) for offset, place in places)
        blocks = tuple(
            Block(KINDS.get(kind, LINE), start, end, prefix, tuple(needs), heading, is_aside=is_aside)
            for kind, start, end, prefix, needs, heading, is_aside in blocks
        )
        return cls(Document(text, blocks, file, changes, **others), opening, start)


class _Run(NamedTuple):
    start: int
    end: int
    first_block: int
    last_block: int


def document_passages(document: Document) -> Iterator[Passage]:
    """Passages that hold all of the document's content, in order. None goes on past a heading."""
    return (_passage(document, run) for run in _runs(document))


def _runs(document: Document) -> Iterator[_Run]:
    run, words, has_body = None, 0, False
    for (start, end), index in zip(document.sentences, document.sentence_blocks, strict=True):
        is_heading = document.blocks[index].kind.opens_window == 0
        for piece in _PIECE.finditer(document.readable, start, end):
            enough = _enough(document, run.last_block if run else index, index)
            is_far = run and piece.start() - run.end > _CONTEXT_CHARACTERS  # What lies between is not content.
            if run and (words >= enough or is_far or (is_heading and has_body)):
                yield run
                run, words, has_body = None, 0, False
            run = _Run(run.start if run else piece.start(), piece.end(), run.first_block if run else index, index)
            words, has_body = words + len(piece[0].split()), has_body or not is_heading
    if run:
        yield run


def _enough(document: Document, last: int, index: int) -> int:
    """How many words a passage that ends in the block `last` needs, for the block `index` to start another."""
    before, block = document.blocks[last], document.blocks[index]
    is_whole = isinstance(block.wants, range) and len(block.wants) > 1 and not document.is_prose
    if index == last or (is_whole and block.wants == before.wants):  # A function or a record is not cut if it is short.
        return _ENOUGH_WORDS
    return _FEWEST_BEFORE_A_FUNCTION if is_whole and not block.kind.holds else _FEWEST_WORDS


def _passage(document: Document, run: _Run) -> Passage:
    text = decoded = ""
    source = document.text if document.decoded else document.readable  # Hidden text is blank in the latter.
    blocks: list[Block] = []
    numbers: dict[int | None, int] = {}
    for index in [*_context(document, run.first_block), *range(run.first_block, run.last_block + 1)]:
        block = document.blocks[index]
        if index < run.first_block:
            start, end, shift = block.start, min(block.end, block.start + _CONTEXT_CHARACTERS), len(text) - block.start
            text, decoded = f"{text}{source[start:end]}\n\n", f"{decoded}{document.readable[start:end]}\n\n"
        else:
            start, end, shift = max(block.start, run.start), min(block.end, run.end), len(text) - run.start
        numbers[index], prefix = len(blocks), min(max(block.prefix_end - start, 0), end - start)
        needs = tuple(numbers[one] for one in block.needs if one in numbers)
        blocks.append(
            Block(
                block.kind,
                start + shift,
                end + shift,
                prefix,
                needs,
                numbers.get(block.heading),
                is_aside=block.is_aside,
            )
        )
    places = tuple((offset - run.start + len(text), place) for offset, place in _changes(document, run.start, run.end))
    own, decoded = (
        source[run.start : run.end],
        decoded + document.readable[run.start : run.end] if document.decoded else "",
    )
    passage = dataclasses.replace(
        document, text=text + own, blocks=tuple(blocks), places=places, decoded=decoded, hidden=(), warnings=()
    )
    return Passage(passage, len(text), run.start)


def _context(document: Document, index: int) -> list[int]:
    """The earlier blocks without which this one is hard to read: those that it needs, and the headings above it."""
    found, pending = set[int](), [index]
    while pending and len(found) < _CONTEXT_BLOCKS:
        block = document.blocks[pending.pop(0)]
        new = {one for one in (*block.needs, block.heading) if one is not None and one < index} - found
        found |= new
        pending += sorted(new)
    return sorted(found)


def _changes(document: Document, start: int, end: int) -> list[tuple[int, Place]]:
    """The place at `start`, and each later one that begins before `end`."""
    if document.places is None:
        offsets = [match.end() for match in _LINE_END.finditer(document.text, start, end)]
    else:
        first, last = (bisect.bisect(document.places, one, key=lambda change: change[0]) for one in (start, end))
        offsets = [offset for offset, _ in document.places[first:last]]
    return [(offset, document.locate(offset)) for offset in [start, *offsets]]
