"""YAML, by its indentation, so that comments and line numbers stay as they are."""

import itertools
from collections import Counter

from gistnlp.documents.blocks import Block
from gistnlp.documents.document import Document
from gistnlp.documents.format import Format, RawDocument
from gistnlp.documents.formats.indentation import Line, enclosing, text_lines
from gistnlp.documents.formats.signs import signs_of
from gistnlp.documents.kinds import SOURCE
from gistnlp.patterns import deferred

_ENTRY = deferred(r"""\s*(?:- )?["']?[\w./@${}-]+["']?:(?: |$)""")
_OTHER = deferred(r"\s*(?:#|---$)|\s+\S|- ")
_NAMES_A_DOCUMENT = deferred(r"(?:kind|name):\s+\S")
_OF_JSON = deferred(r".*[,{]$")
_SMALL_ENTRY = 8


@Format.register("yaml")
class Yaml(Format):
    """YAML. A line needs its keys, and brings the rest of a small entry."""

    suffixes, priority = (".yaml", ".yml"), 40

    def accepts(self, raw: RawDocument) -> bool:
        signs = signs_of(raw)
        entries = [line for line in signs.lines if _ENTRY.match(line)]
        others = sum(bool(_OTHER.match(line)) for line in signs.lines if not _ENTRY.match(line))
        if (
            signs.share(_OF_JSON) > 0.3
            or len(entries) < max(4, 0.4 * len(signs.lines))
            or len(entries) + others < 0.95 * len(signs.lines)
        ):
            return False
        keys = Counter(line.partition(":")[0] for line in entries if line[0] not in " -")
        are_speakers = 2 * len(keys) <= keys.total() and "\n---" not in signs.text
        is_nested = any(line[0] in " -" for line in entries)
        is_flat = (
            all(key[0].islower() for key in keys) and max(keys.values(), default=0) == 1 and signs.prose_share < 0.5
        )
        return not (signs.is_log or are_speakers) and (is_nested or is_flat)

    def read(self, raw: RawDocument) -> Document:
        lines = text_lines(raw.text)
        parents, stops = enclosing(_depths(lines))
        names, blocks, entry = _document_names(lines), [], range(0)
        for index, (line, parent) in enumerate(zip(lines, parents, strict=True)):
            has_children = stops[index] > index + 1
            if index >= entry.stop and has_children and stops[index] - index <= _SMALL_ENTRY:
                entry = range(index, stops[index])
            is_commented = index and lines[index - 1].content[0] == "#" != line.content[0] and not line.follows_blank
            is_comment = line.content[0] == "#" and index + 1 < len(lines) and not lines[index + 1].follows_blank
            pair = range(index - 1, index + 1) if is_commented else range(index, index + 2) if is_comment else ()
            needs, leads = (
                () if parent is None else (parent,),
                has_children and line.content.endswith((":", "|", ">", "-")),
            )
            wants = entry if index in entry else pair
            blocks.append(Block(SOURCE, line.start, line.end, 0, needs, names.get(index), wants, leads))
        return Document(raw.text, tuple(blocks), is_prose=False)


def _depths(lines: list[Line]) -> list[float]:
    """A list's items may be as far left as its key, and a comment stands with the next line."""
    depths: list[float] = []
    for line in reversed(lines):
        is_item = line.content == "-" or line.content.startswith("- ")
        depths.append(depths[-1] if depths and line.content[0] == "#" else line.indent + 0.5 * is_item)
    return depths[::-1]


def _document_names(lines: list[Line]) -> dict[int, int]:
    """In a file of several documents, the line that says which document each line is in, such as a resource's name."""
    starts = [index for index, line in enumerate(lines) if line.content == "---" and not line.indent and index]
    found: dict[int, int] = {}
    for own in map(range, [0, *starts], [*starts, len(lines)]) if starts else ():
        named = (index for index in own if lines[index].indent <= 2 and _NAMES_A_DOCUMENT.match(lines[index].content))
        if names := list(itertools.islice(named, 2)):
            found |= {index: names[-1] for index in own if index not in names} | dict.fromkeys(names[1:], names[0])
    return found
