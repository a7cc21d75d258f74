"""A PDF as plain text, with a paragraph on each line."""

import dataclasses
import io
import itertools
import re
import statistics
import unicodedata
from collections import Counter
from collections.abc import Iterator

from gistnlp.documents.document import Document
from gistnlp.documents.format import RawDocument
from gistnlp.documents.formats.pdf_lines import HYPHEN, Line, pdf_lines
from gistnlp.documents.formats.prose import prose_document
from gistnlp.documents.formats.prose.plain import MARKER
from gistnlp.documents.places import Place, Places
from gistnlp.language import word_set

_ODD_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\xad\ufb00-\ufb06\uf0a7\uf0b7]")
_ENDS_A_CLAUSE = re.compile(r"""(?:[.!?:;]["'”’)]?\d{0,2}|[,;] (?:and|or))$""")
_RUNS_ON = re.compile(r"[a-z]++(?![.)])")
_NUMBER = re.compile(r"(?<!\S)[-−$€£]?\d[\d.,]*%?(?<![.,])(?!\S)")
_HYPHENATED_PREFIXES = word_set("self non well cross half ill ex")
_SIZE_TOLERANCE = 0.07


def read_pdf(raw: RawDocument) -> Document:
    """The paragraphs of a PDF, with words and sentences joined again across lines, columns and pages."""
    lines = [
        line if line.text.isascii() and line.text.isprintable() else _cleaned(line)
        for line in pdf_lines(raw.data, raw.name, raw.warnings)
    ]
    lines = [line for line in lines if line.text.strip()]
    text, places = _joined(list(_paragraphs(lines)) if lines else [], _Spelling(lines))
    return dataclasses.replace(prose_document(text, raw.language, markdown=False), places=places)


def _cleaned(line: Line) -> Line:
    return line._replace(text=_ODD_CHARACTER.sub(_spelt, line.text)) if _ODD_CHARACTER.search(line.text) else line


def _spelt(match: re.Match[str]) -> str:
    """A ligature as its letters, Word's bullets as bullets, and nothing for a control character."""
    character = match[0]
    return unicodedata.normalize("NFKC", character) if character >= "\ufb00" else "•" * (character >= "\uf000")


def _paragraphs(lines: list[Line]) -> Iterator[list[Line]]:
    """Small print that interrupts a sentence, as footnotes do at the foot of a page, is put after its paragraph."""
    layout = _Layout(lines)
    body, notes = [lines[0]], list[list[Line]]()
    for previous, line in itertools.pairwise(lines):
        last = body[-1]
        if not layout.breaks(previous, line):
            (body if previous is last else notes[-1]).append(line)
        elif _is_smaller(line.size, last.size) and not _is_smaller(layout.size, last.size):
            notes.append([line])
        elif previous is not last and _is_cut_off(last, line) and not layout.breaks(last, line):
            body.append(line)
        else:
            yield from [body, *notes]
            body, notes = [line], []
    yield from [body, *notes]


def _is_smaller(size: float, other: float) -> bool:
    return size < (1 - _SIZE_TOLERANCE) * other


def _has_ended(line: Line) -> bool:
    return bool(_ENDS_A_CLAUSE.search(line.text[-7:]))


def _is_cut_off(before: Line, line: Line) -> bool:
    """Whether a sentence is left open at the foot of a page or a column, and `line` is in the next."""
    return not _has_ended(before) and (before.page < line.page or before.height < line.height)


def _is_row_of_numbers(line: Line) -> bool:
    return 3 * len(_NUMBER.findall(line.text)) > line.text.count(" ") + 1 > 2


class _Layout:
    """The usual size, length and spacing of a document's lines, which show where a paragraph ends."""

    def __init__(self, lines: list[Line]) -> None:
        self.size = statistics.median_low(line.size for line in lines)
        steps = (round((above.height - line.height) / line.size, 1) for above, line in itertools.pairwise(lines))
        self.spacing = next((step for step, _ in Counter(steps).most_common() if 0.8 < step < 3), 1.2)
        widths = sorted(len(line.text) * line.size for line in lines)
        self.width = max(widths[len(widths) * 3 // 4], 25 * self.size)

    def breaks(self, before: Line, line: Line) -> bool:
        """Whether `line` starts a new paragraph."""
        if before.size == line.size and _RUNS_ON.match(line.text) and before.text[-1].isalpha():
            return False  # Most lines: a short cut, for speed.
        smaller, larger = sorted((before.size, line.size))
        step = (before.height - line.height) / larger if before.page == line.page else None
        if step is not None and abs(step) < 0.6:  # They are one line. PDFium also ends a line after a superscript.
            return False
        is_spaced = step is not None and step > 1.25 * self.spacing
        fill, has_ended = len(before.text) * larger / self.width, _has_ended(before)
        if _is_smaller(smaller, larger):  # A line in small capitals may also stand within a sentence.
            is_next_line = step is not None and abs(step - self.spacing) < 0.1 and not _is_smaller(self.size, larger)
            return has_ended or fill < 0.65 or not is_next_line
        if marker := MARKER.match(line.text):
            return has_ended or is_spaced or fill < 0.8 or len(marker[1]) == 1
        if line.text[0].islower() or before.text[-1] == HYPHEN:
            return is_spaced and has_ended
        if has_ended:
            return is_spaced or step is None or fill < 0.85
        is_short = fill < 0.6 and before.text[-1] not in ",-–—" and before.size <= 1.3 * self.size
        return is_spaced or is_short or (_is_row_of_numbers(line) and _is_row_of_numbers(before))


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
