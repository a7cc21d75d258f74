"""MathML as one line of text: `3/4`, `10^5`, `√(x+1)`."""

import re

from lxml.etree import _Element as Element

_TERM = re.compile(r"[-−]?(?:\d[\d.,]*|[^\W\d]+)|\([^()]*\)|\W")
_PATTERNS = {
    "mfrac": "{}/{}",
    "msup": "{}^{}",
    "msub": "{}_{}",
    "munder": "{}_{}",
    "msubsup": "{}_{}^{}",
    "munderover": "{}_{}^{}",
    "mroot": "{}^(1/{})",
}
_SEPARATORS = {"mtable": "; ", "mtr": ", ", "mfenced": ", ", "mmultiscripts": " "}
_DEEPEST = 100


def formula_text(element: Element, depth: int = 0) -> str:
    """The text of a `math` element, or of one of its parts."""
    tag = str(element.tag).rpartition(":")[2]
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if tag == "mspace" or depth > _DEEPEST:
        return " ".join(["", *element.itertext(), ""])
    if not len(element):
        text = re.sub("[\u2061-\u2064]", "", element.text or "")
        return text if tag == "mtext" else text.strip() or element.get("alttext", "")
    parts = [formula_text(child, depth + 1) for child in element]
    if (pattern := _PATTERNS.get(tag)) and pattern.count("{}") == len(parts):
        return pattern.format(*map(_grouped, parts))
    text = ""
    for part in filter(None, parts):  # 2 and 3/4 are not 23/4, and x^2 and y are not x^2y.
        would_join = text[-1:].isalnum() and part[0].isalnum() and re.search(r"[_^/]", text[-12:] + part[:12])
        text += (_SEPARATORS.get(tag, " " if would_join else "") if text else "") + part
    return f"√{_grouped(text)}" if tag == "msqrt" else f"({text})" if tag in ("mfenced", "mtable") else text


def _grouped(text: str) -> str:
    return text if _TERM.fullmatch(text) else f"({text})"
