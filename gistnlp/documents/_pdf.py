"""A PDF as plain text, with a paragraph on each line."""

import io
import itertools
import re
import statistics
import unicodedata
from collections import Counter
from collections.abc import Iterator

from gistnlp.documents._blocks import Outline
from gistnlp.documents._document import Document
from gistnlp.documents._papers import without_apparatus
from gistnlp.documents._pdf_lines import HYPHEN, Line, pdf_lines
from gistnlp.documents._places import Place, Places
from gistnlp.documents._plain import MARKER, add_plain
from gistnlp.documents._speakers import speaker_labels
from gistnlp.text import word_set

_ODD_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\xad\ufb00-\ufb06\uf0a7\uf0b7]")
_ENDS_A_CLAUSE = re.compile(r"""(?:[.!?:;]["'”’)]?\d{0,2}|[,;] (?:and|or))$""")
_HYPHENATED_PREFIXES = word_set("self non well cross half ill ex")
_SIZE_TOLERANCE = 0.07


def read_pdf(data: bytes, name: str) -> Document:
    """The paragraphs of a PDF, with words and sentences joined again across lines, columns and pages."""
    lines = [
        line._replace(text=text) if (text := _ODD_CHARACTER.sub(_spelt, line.text)) is not line.text else line
        for line in pdf_lines(data, name)
    ]
    lines = [line for line in lines if line.text.strip()]
    text, places = _joined(list(_paragraphs(lines)) if lines else [], _Spelling(lines))
    outline = Outline(text)
    add_plain(outline, 0, len(text), speaker_labels(text))
    return Document(text, without_apparatus(text, outline.blocks), name, places)


def _spelt(match: re.Match[str]) -> str:
    """A ligature as its letters, Word's bullets as bullets, and nothing for a control character."""
    character = match[0]
    return unicodedata.normalize("NFKC", character) if character >= "\ufb00" else "•" * (character >= "\uf000")


def _paragraphs(lines: list[Line]) -> Iterator[list[Line]]:
    """Small print that interrupts a sentence, as footnotes do at the foot of a page, is put after its paragraph."""
    layout = _Layout(lines)
    body: list[Line] = []
    notes: list[list[Line]] = []
    for line in lines:
        if body and line.size < (1 - _SIZE_TOLERANCE) * body[-1].size and not layout.is_beside(body[-1], line):
            if not notes or layout.breaks(notes[-1][-1], line):
                notes.append([])
            notes[-1].append(line)
        elif body and not layout.breaks(body[-1], line) and not (notes and not layout.is_cut_off(body[-1], line)):
            body.append(line)
        else:
            yield from filter(None, [body, *notes])
            body, notes = [line], []
        if len(body) == 1 and notes and body[0].size > (1 + _SIZE_TOLERANCE) * layout.size:  # A title, then its text.
            yield body
            body, notes = notes[0], []
    yield from [body, *notes]


class _Layout:
    """The usual size, length and spacing of a document's lines, which show where a paragraph ends."""

    def __init__(self, lines: list[Line]) -> None:
        self.size = statistics.median_low(line.size for line in lines)
        steps = (round((above.height - line.height) / line.size, 1) for above, line in itertools.pairwise(lines))
        self.spacing = next((step for step, _ in Counter(steps).most_common() if 0.8 < step < 3), 1.2)
        widths = sorted(len(line.text) * line.size for line in lines)
        self.width = max(widths[len(widths) * 3 // 4], 25 * self.size)

    def is_beside(self, before: Line, line: Line) -> bool:
        """Whether two pieces are on one line. PDFium also ends a line after a superscript."""
        return before.page == line.page and abs(before.height - line.height) < 0.6 * max(before.size, line.size)

    def is_cut_off(self, before: Line, line: Line) -> bool:
        """Whether a sentence goes on from one line to the other, whatever stands between them."""
        return not _ENDS_A_CLAUSE.search(before.text[-7:]) and (before.page < line.page or before.height < line.height)

    def breaks(self, before: Line, line: Line) -> bool:
        """Whether `line` starts a new paragraph."""
        if self.is_beside(before, line):
            return False
        if abs(before.size - line.size) > _SIZE_TOLERANCE * line.size:
            return True
        fill = len(before.text) * before.size / self.width
        is_spaced = before.page == line.page and before.height - line.height > 1.25 * self.spacing * line.size
        has_ended = _ENDS_A_CLAUSE.search(before.text[-7:])
        if marker := MARKER.match(line.text):
            return bool(has_ended or is_spaced or fill < 0.8 or len(marker[1]) == 1)
        if line.text[0].islower() or before.text[-1] == HYPHEN:
            return bool(is_spaced and has_ended)
        if has_ended:
            return is_spaced or fill < 0.85
        return is_spaced or (fill < 0.6 and before.text[-1] not in ",-–—" and before.size <= 1.3 * self.size)


class _Spelling:
    """Tells `depart-ment` from `self-employed` at the end of a line, by how the document spells words elsewhere."""

    def __init__(self, lines: list[Line]) -> None:
        whole = "".join(line.text if line.text[-1] == HYPHEN else f"{line.text} " for line in lines)
        self.words = {word.strip(".,;:!?()\"'“”") for word in set(whole.lower().split())} if HYPHEN in whole else set()

    def keeps_hyphen(self, before: str, after: str) -> bool:
        left, right = before.rpartition(" ")[2].lstrip('("“').lower(), re.split(r"[^\w-]", after, maxsplit=1)[0]
        if left + right.lower() in self.words:
            return False
        if f"{left}-{right.lower()}" in self.words or not left.isalpha() or not right[:1].islower():
            return not (before[-2:].isupper() and right.isupper() and right.isalpha())
        return left in _HYPHENATED_PREFIXES or (len(left) > 3 and len(right) > 3 and {left, right} <= self.words)


def _joined(paragraphs: list[list[Line]], spelling: _Spelling) -> tuple[str, Places]:
    text, places = io.StringIO(), []
    page = 0
    for lines in paragraphs:
        for line, following in zip(lines, [*lines[1:], None], strict=True):
            if line.page != page:
                page = line.page
                places.append((text.tell(), Place(page=page)))
            words = line.text.removesuffix(HYPHEN)
            if line.text[-1] == HYPHEN:
                text.write(words + "-" * (not following or spelling.keeps_hyphen(words, following.text)))
            else:
                is_joined = not following or following.text[0] in ",.;)" or (words[-1] in "-–—" and words[-2:-1] != " ")
                text.write(words if is_joined else f"{words} ")
        text.write("\n" if lines is paragraphs[-1] else "\n\n")
    return text.getvalue(), tuple(places)
