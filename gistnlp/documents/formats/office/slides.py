"""PowerPoint presentations. A place is a slide."""

import lxml.etree
from lxml.etree import _Element as Element

from gistnlp.documents.document import Document
from gistnlp.documents.format import RawDocument
from gistnlp.documents.formats.converted import styles
from gistnlp.documents.formats.converted.package import Package
from gistnlp.documents.formats.converted.writer import Writer
from gistnlp.documents.formats.office.model import ModelWriter, finished, parse
from gistnlp.documents.places import Place

_INDEX = "ppt/presentation.xml"
_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"


def read_slides(raw: RawDocument) -> Document:
    """Each slide that is shown, with its speaker's notes as a quotation."""
    package, writer = Package(raw, "a PPTX file"), Writer(raw)
    index, parts = package.tree(_INDEX), package.related(_INDEX)
    untitled = set()
    for number, entry in enumerate(index.findall("{*}sldIdLst/{*}sldId"), start=1):
        name = parts.get(next((value for key, value in entry.items() if key.endswith("}id")), ""), "")
        slide = package.tree(name)
        if slide.get("show") in ("0", "false"):
            entry.getparent().remove(entry)
        elif (shapes := slide.find("{*}cSld/{*}spTree")) is not None:
            _restyle(shapes)
            titles = shapes.xpath("*[*/*/*[local-name()='ph'][@type='title' or @type='ctrTitle']][normalize-space()]")
            shapes[:0] = [_signal(shapes, number), *titles[:1]]
            package.replace(name, slide)
            untitled |= set() if titles else {number}
    package.replace(_INDEX, index)

    def start_slide(number: str) -> None:
        writer.move_to(Place(slide=int(number)))
        if int(number) in untitled:  # Its text does not belong under the last slide's title.
            writer.heading(f"Slide {number}", 2)

    ModelWriter(writer, start_slide).write(parse(package.to_bytes(), "pptx", raw.name))
    return finished(writer)


def _signal(shapes: Element, number: int) -> Element:
    """A shape that holds the slide's number."""
    namespace = shapes.tag.removesuffix("spTree")
    shape = element = lxml.etree.Element(f"{namespace}sp")
    for tag in (f"{namespace}txBody", f"{_DRAWING}p", f"{_DRAWING}r", f"{_DRAWING}t"):
        element = lxml.etree.SubElement(element, tag)
    element.text = f"{styles.SIGNAL}{number}"
    return shape


def _restyle(shapes: Element) -> None:
    for properties in shapes.xpath("*//*[local-name()='cNvPr'][@hidden='1' or @hidden='true']"):
        if (shape := properties.getparent().getparent()) is not None:
            shape.clear()
    for run in shapes.iter("{*}r"):
        properties, text = run.find("{*}rPr"), run.find("{*}t")
        if properties is None or text is None or not text.text:
            continue
        fonts = {font.tag.rpartition("}")[2]: font.get("typeface", "") for font in properties}
        is_coded = any("\uf000" <= one <= "\uf0ff" for one in text.text)
        if styles.is_symbol_font(font := fonts.get("sym" if is_coded else "latin", "")):
            text.text = styles.symbol_text(text.text, font)
        if (baseline := properties.get("baseline", "0")).strip("0%"):
            text.text = styles.styled(text.text, styles.LOWERED if baseline.startswith("-") else styles.RAISED)
        if styles.FIXED_FONT.search(fonts.get("latin", "")):
            text.text = styles.styled(text.text, styles.FIXED)
