"""Writing anydoc's model of a document."""

import itertools
import re
from collections.abc import Callable, Iterable

import anydoc

from gistnlp.documents.document import Document
from gistnlp.documents.formats.converted.styles import BOLD, FIXED, ITALIC, SIGNAL, STRUCK, has_style, styled, unstyled
from gistnlp.documents.formats.converted.tables import Cell
from gistnlp.documents.formats.converted.writer import Writer, cell_text, list_marker, reads_as_code
from gistnlp.errors import DataError

_LIST_STYLES = {"decimal": "1", "lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}
_LONGEST_LONE_CELL = 200


def parse(data: bytes, kind: "anydoc.Format", name: str) -> anydoc.Document:
    """The model of a file. Nothing leaves this machine: anydoc uploads only PDFs, and only on request."""
    try:
        return anydoc.to_document(data, kind)
    except anydoc.EncryptedError as error:
        raise DataError(f"{name} has a password. Save a copy without one.") from error
    except anydoc.ResourceLimitError as error:
        raise DataError(f"{name} is too large: {error}. Split it.") from error
    except anydoc.ConvertError as error:
        raise DataError(f"{name} is damaged, or is not in {kind.upper()} format ({error}). Save it again.") from error


def finished(writer: Writer) -> Document:
    """The document, which must have some text."""
    if not writer:
        raise DataError(f"{writer.raw.name} has no text. If it holds pictures of text, they need an OCR program.")
    return writer.document()


class ModelWriter:
    """Writes a model's blocks. A paragraph that opens with `SIGNAL` is not written, but passed to `on_signal`."""

    def __init__(self, writer: Writer, on_signal: Callable[[str], None] = lambda _: None) -> None:
        self._writer, self._on_signal = writer, on_signal
        self._notes: dict[str | None, int] = {}

    def write(self, model: anydoc.Document) -> None:
        """The body, and then the notes that it refers to."""
        self.blocks(model.blocks)
        notes = sorted(
            (self._notes[note.id], self._flat(note.blocks)) for note in model.notes if note.id in self._notes
        )
        if notes:
            self._writer.heading("Notes", 1)
        for number, text in notes:
            self._writer.paragraph(f"[{number}] {text}")

    def blocks(self, blocks: Iterable[anydoc.Block], is_quoted: bool = False) -> None:
        """Some of the body. Consecutive paragraphs in a fixed-width font are one listing."""
        writer = self._writer
        listing: list[str] = []
        for block in blocks:
            kind = block.kind
            text = self._inline(block.content or ()) if kind in ("paragraph", "heading") else block.text or ""
            if kind == "paragraph" and ((listing and not text.strip()) or has_style(text, FIXED)):
                listing.append(text)
                continue
            if listing:
                self._listing(listing)
                listing = []
            if SIGNAL in text:
                self._on_signal(unstyled(text))
            elif kind == "paragraph":
                writer.paragraph(text, is_quoted=is_quoted)
            elif kind == "heading":
                writer.heading(text.replace(FIXED[0], ""), min(block.level or 1, 6))
            elif kind == "code_block":
                writer.code(text)
            elif kind == "math":
                writer.paragraph(f"$${text}$$")
            elif items := block.list:
                writer.set_depth(writer.depth + 1)
                for marker, item in _items(items):
                    writer.open_item(marker)
                    self.blocks(item.blocks)
                writer.open_item("")
                writer.set_depth(writer.depth - 1)
            elif table := block.table:
                self._table(table)
            else:
                self.blocks(block.blocks or (), is_quoted=True)
        self._listing(listing)

    def cells(self, table: anydoc.Table) -> list[list[Cell]]:
        """A table's rows, as `Writer.table` takes them."""
        rows = ((slot.cell for slot in row) for row in table.grid)
        return [[self._cell(cell) for cell in row if cell is not None] for row in rows]

    def _cell(self, cell: anydoc.Cell) -> Cell:
        blocks = cell.blocks
        return Cell(cell_text(self._flat(blocks).replace(FIXED[0], "")) if blocks else "", cell.col_span, cell.row_span)

    def _listing(self, lines: list[str]) -> None:
        if lines and not self._writer.depth and reads_as_code(unstyled("\n".join(lines))):
            self._writer.code("\n".join(lines))
            return
        for line in lines:
            self._writer.paragraph(line.replace(FIXED[0], ""))

    def _table(self, table: anydoc.Table) -> None:
        grid = table.grid
        is_layout = table.kind == "layout" or len(grid[0] if grid else ()) < 2
        rows = [] if is_layout else self.cells(table)
        if is_layout or (len(rows) == 1 and any(len(cell.text) > _LONGEST_LONE_CELL for cell in rows[0])):
            for slot in itertools.chain.from_iterable(grid):
                self.blocks(slot.cell.blocks if slot.cell else ())
        else:
            self._writer.table(rows, table.header_rows)

    def _flat(self, blocks: Iterable[anydoc.Block]) -> str:
        """Blocks as one line."""
        texts = []
        for block in blocks:
            if (content := block.content) is not None:
                texts.append(self._inline(content))
            elif items := block.list:
                texts += [f"{marker} {self._flat(item.blocks)}" for marker, item in _items(items)]
            elif table := block.table:
                rows = (", ".join(self._flat(slot.cell.blocks) for slot in row if slot.cell) for row in table.grid)
                texts.append("; ".join(rows))
            else:
                texts.append(block.text or self._flat(block.blocks or ()))
        return " ".join(texts)

    def _inline(self, content: Iterable[anydoc.Inline]) -> str:
        texts = []
        for inline in content:
            kind = inline.kind
            if kind == "text":
                text = inline.text or ""
                if style := inline.style:
                    text = styled(text, FIXED) if style.code and FIXED[0] not in text else text
                    text = styled(text, ITALIC) if style.italic else text
                    text = styled(text, BOLD) if style.bold else text
                    text = styled(text, STRUCK) if style.strike else text
                texts.append(text)
            elif kind == "link":
                texts.append(self._inline(inline.content or ()))
            elif kind == "line_break":
                texts.append("\n")
            elif kind == "math":
                texts.append(f"${inline.text}$")
            elif kind == "checkbox":
                texts.append("☒ " if inline.checked else "☐ ")
            elif kind == "note_ref":
                texts.append(f"[{self._notes.setdefault(inline.note_id, len(self._notes) + 1)}]")
        return "".join(texts)


def _items(items: anydoc.List) -> Iterable[tuple[str, anydoc.ListItem]]:
    style = _LIST_STYLES.get(items.marker)
    for number, item in enumerate(items.items, start=items.start):
        label = unstyled(item.marker_label or "").strip()
        yield label if re.search(r"\w", label) else list_marker(number, style) if style else "-", item
