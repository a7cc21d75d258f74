"""OpenDocument text."""

import re

from lxml.etree import _Element as Element

from gistnlp.documents.document import Document
from gistnlp.documents.format import RawDocument
from gistnlp.documents.formats.converted import styles
from gistnlp.documents.formats.converted.package import Package
from gistnlp.documents.formats.converted.writer import Writer
from gistnlp.documents.formats.office.model import ModelWriter, finished, parse
from gistnlp.errors import DataError

_TEXT, _STYLE = (f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("text", "style"))
_COMMENT = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}annotation"
_DRAWING = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"
_PROPERTIES = {"display": f"{_TEXT}display", "position": f"{_STYLE}text-position", "font": f"{_STYLE}font-name"}

_Look = dict[str, str]


def read_open_document(raw: RawDocument) -> Document:
    """The body and the notes, without hidden text."""
    package, writer = Package(raw, "an ODT file"), Writer(raw)
    if "META-INF/manifest.xml" in package and b"encryption-data" in package.read("META-INF/manifest.xml"):
        raise DataError(f"{raw.name} has a password. Save a copy without one.")
    content = package.tree("content.xml")
    _move_text_boxes(content)
    _restyle(content, {}, _looks([package.tree("styles.xml"), content] if "styles.xml" in package else [content]))
    package.replace("content.xml", content)
    ModelWriter(writer).write(parse(package.to_bytes(), "odt", raw.name))
    return finished(writer)


def _move_text_boxes(content: Element) -> None:
    """Put the text of each shape after the paragraph in which it is anchored, so that it splits no sentence."""
    for shape in reversed(list(content.iter(f"{_DRAWING}text-box", f"{_DRAWING}custom-shape", f"{_DRAWING}rect"))):
        if (anchor := next(shape.iterancestors(f"{_TEXT}p", f"{_TEXT}h"), None)) is not None:
            for block in reversed([child for child in shape if not child.tag.startswith(_DRAWING)]):
                anchor.addnext(block)


def _looks(roots: list[Element]) -> dict[str, _Look]:
    """For each style, those of its properties that anydoc ignores."""
    by_name = {style.get(f"{_STYLE}name"): style for root in roots for style in root.iter(f"{_STYLE}style")}
    looks: dict[str, _Look] = {}
    for name, style in by_name.items():
        looks[name] = {}
        for _ in range(20):  # A style may be its own parent.
            for own in style.iterchildren(f"{_STYLE}text-properties"):
                looks[name] = {key: own.get(one) for key, one in _PROPERTIES.items() if own.get(one)} | looks[name]
            if (style := by_name.get(style.get(f"{_STYLE}parent-style-name"))) is None:
                break
    return looks


def _restyle(element: Element, look: _Look, looks: dict[str, _Look]) -> None:
    tag = element.tag
    is_paragraph = tag in (f"{_TEXT}p", f"{_TEXT}h")
    look = ({} if is_paragraph else look) | looks.get(element.get(f"{_TEXT}style-name"), {})
    if tag == _COMMENT or element.get(f"{_TEXT}display") == "none" or element.get(f"{_TEXT}is-hidden") == "true":
        if tag == f"{_TEXT}hidden-paragraph":
            element.getparent().clear(keep_tail=True)
        element.clear(keep_tail=True)
        return
    holds_text = is_paragraph or tag in (f"{_TEXT}span", f"{_TEXT}a")
    if element.text and (holds_text or look.get("display") == "none"):
        element.text = _shown(element.text, look)
    for child in list(element):
        _restyle(child, look, looks)
        if child.tail and holds_text:
            child.tail = _shown(child.tail, look)
        if child.tag == f"{_TEXT}tab" and styles.FIXED_FONT.search(look.get("font", "")):
            child.tag = f"{_TEXT}s"
            child.set(f"{_TEXT}c", "4")


def _shown(text: str, look: _Look) -> str:
    if look.get("display") == "none":
        return ""
    font, position = look.get("font", "").rstrip("0123456789"), look.get("position", "0")
    text = styles.symbol_text(text, font) if styles.is_symbol_font(font) else text
    if not re.match(r"-?0\b", position):
        text = styles.styled(text, styles.LOWERED if position.startswith(("sub", "-")) else styles.RAISED)
    return styles.styled(text, styles.FIXED) if styles.FIXED_FONT.search(font) else text
