"""The kinds of block that several formats share."""

from gistnlp.documents import inline
from gistnlp.documents.blocks import MARK, Detail, Edge, Gap, Kind
from gistnlp.documents.places import Lines
from gistnlp.language import Language, Span


class RowGap(Gap):
    """A line that holds only the mark. In a Markdown table it reads as a row."""

    def between(self, lines: Lines, before: Edge, after: Edge, detail: Detail) -> str:
        return f"{lines.newline}{lines.indentation(after.block.start)}{MARK}{lines.newline}"


class LineGap(Gap):
    """A line that names the omitted lines, so that a reader can ask for them."""

    def between(self, lines: Lines, before: Edge, after: Edge, detail: Detail) -> str:
        mark = _mark(lines.number(before.offset) + 1, lines.number(after.offset) - 1, detail)
        return f"{lines.newline}{mark}{lines.newline}"

    def opening(self, lines: Lines, after: Edge, detail: Detail) -> str:
        is_marked = after.number and detail > Detail.BARE
        return _mark(1, lines.number(after.offset) - 1, detail) + lines.newline if is_marked else ""

    def closing(self, lines: Lines, before: Edge, detail: Detail) -> str:
        first = lines.number(before.offset) + 1
        return lines.newline + _mark(first, lines.last, detail) if first <= lines.last and detail > Detail.BARE else ""


class _FenceGap(LineGap):
    """The fence that closes a listing has prose after it, which needs no mark."""

    def closing(self, lines: Lines, before: Edge, detail: Detail) -> str:
        return ""


def _mark(first: int, last: int, detail: Detail) -> str:
    if detail < Detail.FULL or first > last:
        return MARK
    return f"{MARK} line {first} {MARK}" if first == last else f"{MARK} lines {first}-{last} {MARK}"


def sentences(text: str, language: Language) -> list[Span]:
    """A language's sentences, none of which ends inside a link, inline code or emphasis."""
    spans = language.sentences(text)
    atoms = inline.atoms(text, 0, len(text)) if len(spans) > 1 else []
    return inline.joined(spans + atoms) if atoms else spans


PARAGRAPH = Kind("prose", Gap(), sentences, opens_window=0.5)
ITEM = Kind("item", Gap(), sentences)
TURN = Kind("turn", Gap(), sentences)
HEADING = Kind("heading", Gap(), opens_window=0.0)
HEADER = Kind("header", Gap())
ROW = Kind("row", RowGap())
CODE = Kind("code", Gap(), is_verbatim=True)
LINE = Kind("line", LineGap(), is_verbatim=True, holds="events")
RECORD = Kind("record", RowGap(), is_verbatim=True, holds="data")
SOURCE = Kind("source", LineGap(), is_verbatim=True)
FENCE = Kind("fence", _FenceGap(), is_verbatim=True)

KINDS = {kind.name: kind for kind in (PARAGRAPH, ITEM, TURN, HEADING, HEADER, ROW, CODE, LINE, RECORD, SOURCE, FENCE)}
