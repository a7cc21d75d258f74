"""JSON as a tree of blocks: one for each value, and one for the key and the bracket that open a list or an object."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from gistnlp.documents.blocks import MARK, Block, Detail, Edge, Gap, Kind
from gistnlp.documents.document import Document
from gistnlp.documents.formats.json.syntax import short_value_end, string_sentences, unescaped, walk
from gistnlp.documents.places import Lines
from gistnlp.language import word_set
from gistnlp.patterns import deferred

_NAME_KEYS = word_set(
    "id _id @id uuid key name title number role username hostname filename full_name displayName sku path"
)
_NAMES = {f'"{spelling}"' for name in _NAME_KEYS for spelling in (name, name.title(), name.upper())}
_SPACE = deferred(r"\s*")
_LONGEST_VALUE = 200
"""A longer string is split into sentences."""
_SMALL_RECORD = 500
"""A value brings the rest of an object of so many characters."""
_LARGE_TEXT, _GRAIN = 1_000_000, 400
"""In a large text, a list or an object within the grain is one block, and so is a run of short values."""


@dataclass(slots=True)
class _Container:
    """A list or an object."""

    parent: "_Container | None"
    place: int
    """Its index among its parent's members."""
    opener: int
    indentation: str
    closer: str = ""
    size: int = 0
    members: list[int] = field(default_factory=list)
    """The first block of each of its members."""
    names: list[int] = field(default_factory=list)
    """The blocks that say which record it is, such as its `id`."""


class _TreeGap(Gap):
    """Closes the containers that are left, with a mark for the members that each of them loses."""

    def __init__(self) -> None:
        self.nodes: list[_Node] = []

    def between(self, lines: Lines, before: Edge, after: Edge, detail: Detail) -> str:
        if before.number == after.number:
            return f" {MARK} "
        container, first = self.nodes[after.number].container, self.nodes[after.number].first
        text, done = self._leave(before, container, detail)
        return f"{text}{_omitted(container, done, first, detail)}{',' * bool(first)}{container.indentation}"

    def closing(self, lines: Lines, before: Edge, detail: Detail) -> str:
        return self._leave(before, self.nodes[0].container, detail)[0]

    def _leave(self, before: Edge, until: _Container, detail: Detail) -> tuple[str, int]:
        """What ends the containers inside `until`, and how many of that one's members are then accounted for."""
        node = self.nodes[before.number]
        container, done = (node.opens, 0) if node.opens else (node.container, node.stop)
        text = f' {MARK}"' if before.offset < before.block.end else '"' * bool(before.block.kind.split)
        while container is not until and container.parent:
            text += _omitted(container, done, container.size, detail) + container.closer
            container, done = container.parent, container.place + 1
        return text, done


def _omitted(container: _Container, first: int, stop: int, detail: Detail) -> str:
    if first == stop:
        return ""
    if container.closer.endswith("]"):
        mark = f'"{MARK} {stop - first} item{"s" * (stop - first > 1)}"' if detail is Detail.FULL else f'"{MARK}"'
    else:  # Numbered, so that two marks in one object are different keys.
        keys = f"key {stop}" if stop - first == 1 else f"keys {first + 1}-{stop}"
        mark = f'"{MARK} {keys}":"{MARK}"' if detail is Detail.FULL else f'"{MARK}{first + 1}":"{MARK}"'
    return f"{',' * bool(first)}{container.indentation}{mark}"


@dataclass(slots=True)
class _Node:
    """A block whose relations are not all known yet, and which of its container's members it holds."""

    kind: Kind
    start: int
    end: int
    container: _Container
    first: int
    stop: int
    prefix: int = 0
    heading: int | None = None
    wants: Sequence[int] = ()
    opens: _Container | None = None


class _Tree:
    def __init__(self, text: str) -> None:
        self._text, self._gap, self._grain = text, _TreeGap(), _GRAIN * (len(text) > _LARGE_TEXT)
        self._value = Kind("value", self._gap, is_verbatim=True, holds="data")
        self._string = Kind("string", self._gap, string_sentences, holds="data")
        self._nodes, start = self._gap.nodes, len(text) - len(text.lstrip())
        self._add(_Container(None, 0, -1, ""), "", start, start, 0)

    def blocks(self) -> Iterator[Block]:
        for node in self._nodes:
            needs = (node.container.opener,) if node.container.parent else ()
            leads = node.opens is not None and node.opens.size > 0
            yield Block(node.kind, node.start, node.end, node.prefix, needs, node.heading, node.wants, leads)

    def _add(self, container: _Container, key: str, start: int, value_start: int, end: int) -> int:
        """Add a member, and return its end. That is given already, unless it is a list or an object."""
        text, nodes, place = self._text, self._nodes, container.size
        container.size += 1
        if not end and self._grain and container.parent:
            end = short_value_end(text, value_start, self._grain)
        is_long = end - value_start > _LONGEST_VALUE + self._grain and text[value_start] == '"'
        last = nodes[-1] if place else None
        if end and not is_long and last and last.container is container and 4 * (last.end - last.start) < self._grain:
            last.end, last.stop = end, place + 1
        else:
            container.members.append(len(nodes))
            if is_long:
                nodes.append(_Node(self._string, start, end - 1, container, place, place + 1, value_start + 1 - start))
            else:
                nodes.append(_Node(self._value, start, end or value_start + 1, container, place, place + 1))
        if key in _NAMES and end and not is_long and len(container.names) < 2 and len(nodes) - 1 not in container.names:
            container.names.append(len(nodes) - 1)
        return end or self._open(container, place, value_start)

    def _open(self, parent: _Container, place: int, start: int) -> int:
        text, nodes, space = self._text, self._nodes, _SPACE.match(self._text, start + 1)
        own = nodes[-1].opens = _Container(parent, place, len(nodes) - 1, space[0] if space else "")
        last, end = walk(text, start, functools.partial(self._add, own))
        own.closer, whole = text[last:end], range(own.opener, len(nodes))
        for node in nodes[own.opener :] if end - start <= _SMALL_RECORD else ():
            node.wants = whole
        if own.names and parent.parent and text[nodes[parent.opener].end - 1] == "[":
            for index in own.members:
                if index != own.names[0]:
                    nodes[index].heading = own.names[0] if index == own.names[-1] else own.names[-1]
        elif text[start] == "{" and len(parent.members) <= 3 and not parent.names:
            parent.names = own.names[:1]  # A record may have its name one level down, as in `metadata`.
        own.members = own.names = []
        return end


def tree_document(text: str) -> Document:
    """The document of a text that is valid JSON."""
    return Document(text, tuple(_Tree(text).blocks()), is_prose=False, decoded=unescaped(text) if "\\" in text else "")
