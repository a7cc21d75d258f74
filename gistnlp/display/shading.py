"""Showing word scores as shades, on a terminal or on a web page."""

import bisect
import html
from collections.abc import Iterator
from typing import Any

from gistnlp.display import page
from gistnlp.display._text import escaped, printable

Tokens = list[dict[str, Any]]

_THRESHOLDS = (1.5, 3, 5, 8)
"""The scores at which each deeper shade begins. They are fixed, so shades compare between texts."""
_QUESTION_THRESHOLDS = (0.1, 0.25, 0.5, 0.75)
"""The same with a question, where scores are probabilities."""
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


def _pieces(text: str, tokens: Tokens, question: str | None) -> Iterator[tuple[str, int, float]]:
    """The whole text, in pieces that are safe to show, each with its shade and score."""
    position, text = 0, text if "\n" in text else text.replace("\r", "\n")
    for token in tokens:
        if shade := bisect.bisect(_QUESTION_THRESHOLDS if question else _THRESHOLDS, token["score"]):
            yield printable(text[position : token["start"]]), 0, 0.0
            yield printable(token["text"]), shade, token["score"]
            position = token["end"]
    yield printable(text[position:]), 0, 0.0


def for_terminal(text: str, tokens: Tokens, question: str | None = None) -> str:
    """The text in black on shades of yellow, which can be read on a dark or a light background."""
    return "".join(
        f"\x1b[38;5;16;48;5;{_TERMINAL_COLORS[shade - 1]}m{piece}\x1b[0m" if shade else piece
        for piece, shade, _ in _pieces(text, tokens, question)
    )


def for_page(name: str, text: str, tokens: Tokens, question: str | None = None) -> str:
    """One document's part of the page, with its legend. `question` is the one that the tokens were scored for."""
    spelling = ".0%" if question else ".1f"
    body = "".join(
        f'<mark class="s{shade}" title="{score:{spelling}}">{html.escape(piece)}</mark>'
        if shade
        else html.escape(piece)
        for piece, shade, score in _pieces(text, tokens, question)
    )
    return f"<h2>{escaped(name)}</h2>\n<header>{_legend(question)}</header>\n<p>{body}</p>"


def _legend(question: str | None) -> str:
    if question:
        meaning, steps = f"Chance of answering “{escaped(question)}”", [f"{one:.0%}" for one in _QUESTION_THRESHOLDS]
    else:
        meaning, steps = "Times the average word's importance", [str(one) for one in _THRESHOLDS]
    marks = (f'<mark class="s{shade}">&nbsp;{step}+&nbsp;</mark>' for shade, step in enumerate(steps, start=1))
    return f"{meaning}:\n{' '.join(marks)}"
