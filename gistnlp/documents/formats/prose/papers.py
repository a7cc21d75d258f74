"""The parts of a paper that are not its content: the authors' addresses and the bibliography."""

import re
from collections.abc import Iterator

from gistnlp.documents.blocks import Block
from gistnlp.documents.kinds import HEADING, ITEM, PARAGRAPH
from gistnlp.patterns import deferred

_ABSTRACT = deferred(r"[*_]*(?:abstract|a b s t r a c t)[*_]*(?:\s*[.:—–\n]|$)", re.IGNORECASE)
_ADDRESS = deferred(r"[\w}]@[\w-]+\.\w|\b(?:Universit|Institut|Department|Laborator|College)")
_BIBLIOGRAPHY = deferred(
    r"[*_\d. ]*(?:references(?: and notes)?|bibliography|works cited|literature cited)[*_: ]*(?:[\r\n]|$)",
    re.IGNORECASE,
)
_YEAR = deferred(r"\b(?:1[6-9]|20)\d\d[a-z]?\b")
_FRONT_BLOCKS = 40
_MIN_CITATIONS = 3
_MAX_BLOCKS_BETWEEN_CITATIONS = 4
_WORDED = (HEADING, PARAGRAPH, ITEM)


def with_asides(text: str, blocks: list[Block]) -> tuple[Block, ...]:
    """The blocks, with authors' addresses and bibliographies ranked last."""
    asides = {*_addresses(text, blocks), *_bibliographies(text, blocks)}
    return tuple(block._replace(is_aside=True) if index in asides else block for index, block in enumerate(blocks))


def _share_of_names(content: str) -> float:
    words = content.split()
    return sum(not word[0].islower() for word in words) / max(len(words), 1)


def _addresses(text: str, blocks: list[Block]) -> list[int]:
    """The blocks between the title and the abstract, other than prose, if they include an address."""
    front = enumerate(blocks[:_FRONT_BLOCKS])
    abstract = next((index for index, block in front if _ABSTRACT.match(text, block.prefix_end, block.end)), 0)
    if abstract < 2 or not _ADDRESS.search(text, blocks[0].end, blocks[abstract].start):
        return []
    return [
        index
        for index, block in enumerate(blocks[1:abstract], start=1)
        if block.kind in _WORDED
        and (_share_of_names(content := text[block.start : block.end]) > 0.5 or _is_short_address(content))
    ]


def _is_short_address(content: str) -> bool:
    return len(content.split()) < 20 and bool(_ADDRESS.search(content))


def _bibliographies(text: str, blocks: list[Block]) -> Iterator[int]:
    """From each title such as `References` to the last of the citations beneath it."""
    last = 0
    for first, title in enumerate(blocks):
        if first <= last or not _BIBLIOGRAPHY.match(text, title.prefix_end, title.end):
            continue
        last, years = first, 0
        for index in range(first, len(blocks)):
            block = blocks[index]
            content = text[block.start : block.end]
            found = len(_YEAR.findall(content))
            is_next_section = index > first and block.kind is HEADING and block.heading != first and not found
            if is_next_section or block.kind not in _WORDED or index - last > _MAX_BLOCKS_BETWEEN_CITATIONS:
                break
            if found and _share_of_names(content) > 0.4:
                last, years = index, years + found
        if years >= _MIN_CITATIONS:
            yield from range(first, last + 1)
