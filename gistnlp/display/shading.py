"""Showing word scores as shades, on a terminal or on a web page."""

import bisect
import html
import itertools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from gistnlp.display import page
from gistnlp.display.escaping import escaped, printable

Tokens = list[dict[str, Any]]

_THRESHOLDS = (1.5, 3, 5, 8)
"""The scores at which each deeper shade begins. They are fixed, so shades are comparable between texts."""
_QUESTION_THRESHOLDS = (0.1, 0.25, 0.5, 0.75)
"""The same with a question, where a sentence's score is the probability that it is evidence."""
_TERMINAL_COLORS = (230, 229, 221, 214)

_STYLE = """
body { max-width: 46rem; margin: 2rem auto; padding: 0 1rem; font: 17px/1.6 Georgia, serif; color: #222 }
h2, header { font: 14px system-ui, sans-serif; color: #555 }
h2 { margin-top: 1.5rem; font-weight: 600 }
p { white-space: pre-wrap; overflow-wrap: anywhere }
mark { color: inherit; border-radius: 3px }
.s1 { background: #fff6cc } .s2 { background: #ffe88f } .s3 { background: #ffd04d } .s4 { background: #ffab2e }
"""
PAGE_START = page.start("Gist", _STYLE)


class _Piece(NamedTuple):
    """Text that is safe to show, with its shade, its score, and whether it is likely to be the answer."""

    text: str
    shade: int = 0
    score: float = 0.0
    is_answer: bool = False


def _pieces(text: str, tokens: Tokens, sentences: Tokens | None) -> Iterator[_Piece]:
    """The whole text. Given `sentences`, these are shaded in place of the tokens."""
    position, text = 0, text if "\n" in text else text.replace("\r", "\n")
    for span in tokens if sentences is None else sentences:
        if shade := bisect.bisect(_THRESHOLDS if sentences is None else _QUESTION_THRESHOLDS, span["score"]):
            yield _Piece(printable(text[position : span["start"]]))
            edges = [span["start"], *([] if sentences is None else _answer_edges(text, tokens, span)), span["end"]]
            for number, (start, end) in enumerate(itertools.pairwise(edges)):
                if start < end:
                    yield _Piece(printable(text[start:end]), shade, span["score"], number % 2 == 1)
            position = span["end"]
    yield _Piece(printable(text[position:]))


def _answer_edges(text: str, tokens: Tokens, sentence: dict[str, Any]) -> list[int]:
    """The start and end of each run of tokens with half their sentence's score, unless that is most of them."""
    first, last = (bisect.bisect_left(tokens, sentence[key], key=lambda one: one["start"]) for key in ("start", "end"))
    strong = [token for token in tokens[first:last] if 2 * token["score"] >= sentence["score"]]
    edges: list[int] = []
    for token in strong if 2 * len(strong) <= last - first else ():
        end = min(token["end"], sentence["end"])
        if edges and not text[edges[-1] : token["start"]].strip():
            edges[-1] = end
        else:
            edges += [token["start"], end]
    return edges


def for_terminal(text: str, tokens: Tokens, sentences: Tokens | None = None) -> str:
    """The text in black on shades of yellow, which can be read on a dark or a light background.

    Pass `sentences` where there was a question. They are then shaded whole, with the likely answer in bold.
    """

    def shown(piece: _Piece) -> str:  # Line by line: a colour that is open at a line's end fills the rest of it.
        codes = f"{'1;4;' * piece.is_answer}38;5;16;48;5;{_TERMINAL_COLORS[piece.shade - 1]}"
        return re.sub(r"[^\r\n]+", lambda line: f"\x1b[{codes}m{line[0]}\x1b[0m", piece.text)

    return "".join(shown(piece) if piece.shade else piece.text for piece in _pieces(text, tokens, sentences))


def for_page(name: str, text: str, tokens: Tokens, sentences: Tokens | None = None, question: str | None = None) -> str:
    """One document's part of the page, with its legend. Pass `sentences` with the `question` they were scored for."""

    def shown(piece: _Piece) -> str:
        words = f"<b>{html.escape(piece.text)}</b>" if piece.is_answer else html.escape(piece.text)
        score = format(piece.score, ".0%" if question else ".1f")
        return f'<mark class="s{piece.shade}" title="{score}">{words}</mark>' if piece.shade else words

    body = "".join(map(shown, _pieces(text, tokens, sentences)))
    return f"<h2>{escaped(name)}</h2>\n<header>{_legend(question)}</header>\n<p>{body}</p>"


def is_shaded(sentences: Tokens) -> bool:
    """Whether any sentence is likely enough to be evidence that it gets a shade."""
    return any(sentence["score"] >= _QUESTION_THRESHOLDS[0] for sentence in sentences)


def _legend(question: str | None) -> str:
    if question:
        meaning, steps = f"Chance of answering “{escaped(question)}”", [f"{one:.0%}" for one in _QUESTION_THRESHOLDS]
    else:
        meaning, steps = "Times the average word's importance", [str(one) for one in _THRESHOLDS]
    marks = (f'<mark class="s{shade}">&nbsp;{step}+&nbsp;</mark>' for shade, step in enumerate(steps, start=1))
    return f"{meaning}:\n{' '.join(marks)}"
