"""The visible lines of one page.

Asking PDFium about a character is slow beside extracting it. So each line is measured at its ends and its middle, and
only one that shows a sign of cells, raised digits, accents or code is looked at closely.
"""

import itertools
import re
from collections import Counter

from gistnlp.documents.formats.pdf.characters import Characters, turned
from gistnlp.documents.formats.pdf.layout import HYPHEN, Line, Page
from gistnlp.documents.formats.pdf.words import ACCENT, LEADER, DrawnLine, WordReader, cleaned

UNREADABLE = "[unreadable text]"

_LINE = re.compile(rf"\S[^\r\n{HYPHEN}]*+{HYPHEN}?")
_FIGURES_AT_THE_END = re.compile(r"[\d)%—–-] [$(€£-]* ?[\d—–-][\d,.]*[)%]*$")
_DIGIT = re.compile(r"\d")
_WORD = re.compile(r"(?<![^\s(\"“])[A-Za-z]?[a-z]*[aeiouy][a-z]*(?![^\s.,;:)])")
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_FIRST_IDEOGRAPH = "\u2e80"
_WIDEST_PROSE = 0.56
"""In ems, the most that the characters of a proportional font take on average."""


def page_lines(characters: Characters, number: int, box: tuple[float, float, float, float], is_form: bool) -> Page:
    """The lines within `box`. One or two that run in another direction than most, as a stamp does, are asides."""
    reader, edges = WordReader(characters), [_turned_box(box, turns) for turns in (0, 1, 2, 3, 0)]
    drawn = _without_gibberish(characters, _measured(characters, reader, number, edges))
    _read_closely(characters.text, reader, drawn, is_form)
    turns, lengths = 0, Counter[int]()
    if any(line.turns for line in drawn):
        for line in drawn:
            lengths[max(line.turns, 0)] += line.end - line.start
        turns = lengths.most_common(1)[0][0]
    lines: list[Line] = [line for line in drawn if line.turns == turns and line.text]
    others = [line for line in drawn if line.turns != turns and line.text] if lengths else []
    for line in others:
        line.is_aside = len(others) <= 2 < len(lines)
    return Page([*lines, *others], *edges[turns])


def _turned_box(box: tuple[float, float, float, float], turns: int) -> tuple[float, float, float, float]:
    (left, bottom), (right, top) = turned(*box[:2], turns), turned(*box[2:], turns)
    return min(left, right), min(bottom, top), max(left, right), max(bottom, top)


def _measured(
    characters: Characters, reader: WordReader, number: int, edges: list[tuple[float, float, float, float]]
) -> list[DrawnLine]:
    """The lines that are on the page. `edges` are the page's for each of a line's possible turns."""
    text, is_invisible, has_fixed_width = characters.text, characters.is_invisible, characters.has_fixed_width
    drawn: list[DrawnLine] = []
    mixed: dict[DrawnLine, list[int]] = {}  # The lines in several fonts, with their ends that are off the baseline.
    last = None
    found = [(match.start(), match[0].rstrip()) for match in _LINE.finditer(text)]
    pending = list(zip(found, characters.measure(found), strict=True))[::-1]
    while pending:
        (start, words), (size, turns, height, left, first_height, right, bottom, is_one_run, may_hide) = pending.pop()
        end = start + len(words)
        if (
            not -size < first_height - bottom < size
            and len(parts := _by_baseline(characters, start, end, turns, size)) > 1
        ):
            pending += list(zip(parts, characters.measure(parts), strict=True))[::-1]
            continue
        if left > right:
            left, right = right, left
        page_left, page_bottom, page_right, page_top = edges[turns]
        if not (page_bottom - size / 2 < height < page_top and right > page_left and left < page_right and size > 0.5):
            last = None
            continue
        if not ((own := words.removesuffix(HYPHEN)).isascii() and own.isprintable()):
            words = cleaned(words).strip()
        line = DrawnLine(words, left, right, height, size, number, (), "", False, start, end, turns)
        may_hide = may_hide or left < page_left - size or right > page_right + size
        suspects = None
        if not is_one_run:
            may_hide = may_hide or is_invisible(end - 1) or is_invisible(start)
            suspects = [] if -0.15 * size < height - bottom < 0.55 * size else [end - 1]
            if abs(first_height - height) > 0.1 * size:
                suspects += (start, (start + end - 1) // 2)
                first_size = characters.font(start)[0]
                if (size, first_height) < (first_size, height) and first_size < 2 * size and text[start].isalnum():
                    line.size, line.height = first_size, first_height
        if right - left > 0.49 * size * (end - start) and has_fixed_width(start) and has_fixed_width(end - 1):
            line.spaced = (
                words if is_one_run or has_fixed_width(text.rfind(" ", start, (start + end) // 2) + 1 or start) else ""
            )
        if last and -size < last.height - height < size and _extended(last, line):
            mixed.setdefault(line := last, []).extend(suspects or ())
        else:
            drawn.append(last := line)
            if suspects or (suspects is not None and _DIGIT.search(words)):
                mixed[line] = suspects
        if may_hide:
            reader.hide(line, page_left, page_right)
    for line in drawn if ACCENT.search(text) else ():
        reader.place_accents(line)
    for line, suspects in mixed.items():
        reader.mark_scripts(line, suspects)
    return drawn


def _by_baseline(characters: Characters, start: int, end: int, turns: int, size: float) -> list[tuple[int, str]]:
    """PDFium may take a narrow column of figures for vertical writing, and join 2020 and the 4 beneath it."""
    text = characters.text
    letters = [at for at in range(start, end) if not text[at].isspace()]
    heights = [characters.origin(at, max(turns, 0))[1] for at in letters]
    steps = zip(letters[1:], itertools.pairwise(heights), strict=True)
    cuts = [
        at for at, (above, own) in steps if abs(above - own) > 0.9 * size and text[at] < _FIRST_IDEOGRAPH and turns >= 0
    ]
    return [(first, text[first:stop].rstrip()) for first, stop in itertools.pairwise([start, *cuts, end])]


def _extended(whole: DrawnLine, line: DrawnLine) -> bool:
    """Add a line to the last, if they are one. PDFium ends a line after a raised or lowered character."""
    gap = (line.left - whole.right) / max(whole.size, line.size)
    is_level = abs(whole.height - line.height) < 0.6 * max(whole.size, line.size)
    if not is_level or gap < -1 or whole.turns != line.turns or whole.text.endswith(HYPHEN):
        return False
    if line.size > whole.size and len(line.text) >= min(len(whole.text), 3):
        whole.size, whole.height = line.size, line.height
    whole.text, whole.spaced = f"{whole.text} {line.text}", whole.spaced and line.spaced
    whole.right, whole.end, whole.may_have_cells = line.right, line.end, whole.may_have_cells or gap > 0.6
    return True


def _read_closely(text: str, reader: WordReader, drawn: list[DrawnLine], is_form: bool) -> None:
    """Find the cells of the lines that may have some, and of those near a line that proves to."""
    densities = [(line.right - line.left) / line.size / (line.end - line.start) for line in drawn]
    long = sorted(density for density, line in zip(densities, drawn, strict=True) if line.end - line.start > 30)
    usual = min(1.15 * long[len(long) // 2], _WIDEST_PROSE) if len(long) > 4 and not is_form else 0
    has_leaders = any(sign in text for sign in (".....", ". . . .", "___", "……"))
    pending = [
        index
        for index, (line, density, following) in enumerate(
            zip(drawn, densities, [*drawn[1:], *drawn[-1:]], strict=True)
        )
        if (density - usual) * (line.end - line.start) > 0.8
        or line.may_have_cells
        or line.spaced
        or following.height > line.height
        or 2 * line.size < following.left - line.left < line.right - line.left  # The next line of a cell may follow.
        or (line.text[:1].isdigit() and line.text.partition(" ")[0].isdigit())
        or (not line.text[-1:].isalpha() and _FIGURES_AT_THE_END.search(line.text[-24:]))
        or (has_leaders and LEADER.search(line.text))
    ]
    done = set(pending)
    while pending:
        line = drawn[index := pending.pop()]
        if line.text != UNREADABLE:
            reader.find_cells(line)
        if len(line.split) > 2 or (line.split and any(map(str.isalpha, line.split[0].text))):
            near = set(range(max(0, index - 3), min(index + 3, len(drawn)))) - done
            pending += near
            done |= near
    for index, line in enumerate(drawn):
        if line.is_changed and index not in done and line.text != UNREADABLE:
            reader.finish(line)


def _without_gibberish(characters: Characters, drawn: list[DrawnLine]) -> list[DrawnLine]:
    """One mark stands for the text of a font with no Unicode map, unless its codes happen to spell words."""
    text, font_of = characters.text, characters.font_of
    has_codes = (
        _CONTROL.search(text)
        if not text.replace("\r\n", "").replace(HYPHEN, "").isprintable() or "\ufffd" in text
        else None
    )
    if not has_codes and (" the " in text or _is_worded(text[:600])):
        return drawn
    fonts = {
        font_of(line.start)
        for line in drawn
        if characters.is_unmapped(line.start)
        or 4 * len(_CONTROL.findall(text, line.start, line.end)) > line.end - line.start > 3
    }
    lost = [line for line in drawn if fonts and font_of(line.start) in fonts and font_of(line.end - 1) in fonts]
    gibberish = " ".join(text[line.start : line.end] for line in lost)
    are_figures = 2 * sum(map(str.isdigit, gibberish)) > len(gibberish.replace(" ", "")) and gibberish.isprintable()
    if not lost or max(line.end - line.start for line in lost) < 6 or are_figures or _is_worded(gibberish):
        return drawn
    lost[0].text, lost[0].spaced, others = UNREADABLE, "", set(lost[1:])
    return [line for line in drawn if line not in others]


def _is_worded(text: str) -> bool:
    return 4 * sum(len(word) for word in _WORD.findall(text[:2000]) if len(word) > 2) > len(text[:2000])
