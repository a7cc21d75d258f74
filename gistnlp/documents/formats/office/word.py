"""Word documents, with tracked changes accepted and the notes at the end."""

import email
import re

import lxml.etree
from lxml.etree import _Element as Element

from gistnlp.documents.document import Document
from gistnlp.documents.format import RawDocument
from gistnlp.documents.formats.converted import styles
from gistnlp.documents.formats.converted.package import Package
from gistnlp.documents.formats.converted.writer import Writer
from gistnlp.documents.formats.office.model import ModelWriter, finished, parse
from gistnlp.documents.formats.office.rich_text import write_rich_text

_TEXT_PART = re.compile(r"word/(?:document\d*|footnotes|endnotes)\.xml")
_NEEDS_CHANGES = re.compile(
    rb":(?:vanish|vertAlign|position|sym|noBreakHyphen|ptab|ffData|altChunk|object|del|txbxContent)\b"
)
_NAMED = re.compile(rb""":(?:ascii|[pr]Style \w+:val)=["']([^"']*)""")
_OFF = ("0", "false", "off")
_LOST_EQUATION = "Equations in Word's old format cannot be read. Each is marked as [equation]."
_LOST_PART = "A file that is embedded in the document cannot be read. It is marked as [embedded file]."

_Look = dict[str, str]
"""Those of a run's properties that anydoc ignores: `hidden`, `script` and `font`. An empty value turns one off."""


def read_word(raw: RawDocument) -> Document:
    """The body, footnotes and endnotes. Comments, headers, footers and pictures are left out."""
    writer = Writer(raw)
    _write(Package(raw, "a DOCX file"), writer, may_embed=True)
    return finished(writer)


def _write(package: Package, writer: Writer, may_embed: bool) -> None:
    parts = list(filter(_TEXT_PART.fullmatch, package.names))
    used = {name.decode(errors="replace") for part in parts for name in set(_NAMED.findall(package.read(part)))}
    looks = _style_looks(package, used)
    for part in parts:
        if looks or _NEEDS_CHANGES.search(package.read(part)) or any(map(_font, used)):
            root = package.tree(part)
            _Part(root, looks).rewrite(package.related(part) if b":altChunk" in package.read(part) else {}, writer)
            package.replace(part, root)

    def embed(name: str) -> None:
        data = package.read(name) if name in package and may_embed else b""
        if data.startswith(b"PK"):
            _write(Package(RawDocument(data, writer.raw.name), "a DOCX file"), writer, may_embed=False)
        elif data.startswith(rb"{\rtf"):
            write_rich_text(data, writer)
        elif data:
            _write_embedded_text(data, name, writer)
        else:
            writer.warn(_LOST_PART)
            writer.paragraph("[embedded file]")

    ModelWriter(writer, embed).write(parse(package.to_bytes(), "docx", writer.raw.name))


def _write_embedded_text(data: bytes, name: str, writer: Writer) -> None:
    from gistnlp.documents.formats.web.page import write_html

    if name.endswith(".txt"):
        for line in RawDocument(data, writer.raw.name).text.splitlines():
            writer.paragraph(line)
    elif name.endswith((".mht", ".mhtml")):
        for part in email.message_from_bytes(data).walk():
            if part.get_content_type() == "text/html" and isinstance(page := part.get_payload(decode=True), bytes):
                write_html(page, writer)
    else:
        write_html(data, writer)


def _font(name: str) -> str:
    """A font's name, if it changes what its text means."""
    return name if styles.is_symbol_font(name) or styles.FIXED_FONT.search(name) else ""


def _look(properties: Element | None, w: str) -> _Look:
    look = {}
    for one in () if properties is None else properties:
        tag = one.tag
        if tag == f"{w}vanish":
            look["hidden"] = "" if one.get(f"{w}val") in _OFF else "yes"
        elif tag == f"{w}vertAlign":
            look["script"] = {"superscript": styles.RAISED, "subscript": styles.LOWERED}.get(one.get(f"{w}val"), "")
        elif tag == f"{w}position" and re.fullmatch(r"[6-9]|1\d", one.get(f"{w}val", "")):  # In half points.
            look.setdefault("script", styles.RAISED)
        elif tag == f"{w}rFonts" and (font := one.get(f"{w}ascii") or one.get(f"{w}asciiTheme")):
            look["font"] = _font(font)
    return look


def _style_looks(package: Package, used: set[str]) -> dict[str, _Look]:
    """The looks of those of the used styles that have any."""
    if "word/styles.xml" not in package:
        return {}
    before, opening, rest = package.read("word/styles.xml").partition(b"<w:latentStyles")  # Most of a short file's XML.
    _, closing, after = rest.partition(b"</w:latentStyles>")
    if opening and closing:
        package.replace("word/styles.xml", before + after)
    if not used:
        return {}
    root = package.tree("word/styles.xml")
    w = _namespace(root)
    by_id = {style.get(f"{w}styleId"): style for style in root.iterchildren(f"{w}style")}
    looks = {}
    for name in used:
        look: _Look = {}
        style = by_id.get(name)
        for _ in range(20):  # A style may be based on itself.
            if style is not None:
                look, base = _look(style.find(f"{w}rPr"), w) | look, style.find(f"{w}basedOn")
                style = None if base is None else by_id.get(base.get(f"{w}val"))
        if any(look.values()):
            looks[name] = look
    return looks


def _namespace(root: Element) -> str:
    return str(root.tag[: root.tag.find("}") + 1])


class _Part:
    """Rewrites the XML of the body or of the notes, so that anydoc reads what Word shows."""

    def __init__(self, root: Element, looks: dict[str, _Look]) -> None:
        self.root, self.looks, self.w = root, looks, _namespace(root)

    def rewrite(self, related: dict[str, str], writer: Writer) -> None:
        w = self.w
        tags = [w + tag for tag in ("sym", "noBreakHyphen", "ptab", "ffData", "object", "altChunk")]
        for element in list(self.root.iter(*tags)):
            tag = element.tag.removeprefix(w)
            if tag == "sym" and re.fullmatch("[0-9A-Fa-f]{2,4}", code := element.get(f"{w}char", "")):
                font, character = element.get(f"{w}font", ""), chr(max(int(code, 16), 32))
                is_coded = styles.is_symbol_font(font) or not character.isprintable()
                self._make_text(element, styles.symbol_text(character, font) if is_coded else character)
            elif tag in ("noBreakHyphen", "ptab"):
                self._make_text(element, "-" if tag == "noBreakHyphen" else " ")
            elif tag == "ffData":
                self._write_field(element)
            elif tag == "object" and re.search("Equation|MathType", " ".join(element.xpath(".//@ProgID"))):
                writer.warn(_LOST_EQUATION)
                self._make_text(element, "[equation]")
            elif tag == "altChunk":
                name = related.get(next(iter(element.attrib.values()), ""), "")
                element.clear()
                element.tag = f"{w}p"
                element.append(self._run(styles.SIGNAL + name))
        for row in [mark.getparent().getparent() for mark in self.root.iterfind(f".//{w}trPr/{w}del")]:
            row.getparent().remove(row)
        for box in list(self.root.iter(f"{w}txbxContent")):  # It would split the sentence in which it is anchored.
            if (run := next(box.iterancestors(f"{w}r"), None)) is not None and run.find(f"{w}t") is None:
                run.getparent().append(run)
        for paragraph in self._styled_paragraphs():
            self._restyle(paragraph)

    def _styled_paragraphs(self) -> list[Element]:
        w, found = self.w, {}
        for one in self.root.iter(
            *(w + tag for tag in ("vanish", "vertAlign", "position", "rFonts", "pStyle", "rStyle"))
        ):
            if one.tag.endswith("Style") and one.get(f"{w}val") not in self.looks:
                continue
            if not one.tag.endswith("rFonts") or _font(one.get(f"{w}ascii", "")):
                found[next(one.iterancestors(f"{w}p"), None)] = True
        return [paragraph for paragraph in found if paragraph is not None]

    def _named_look(self, element: Element, path: str) -> _Look:
        style = element.find(path)
        return {} if style is None else self.looks.get(style.get(f"{self.w}val"), {})

    def _restyle(self, paragraph: Element) -> None:
        w = self.w
        inherited = self._named_look(paragraph, f"{w}pPr/{w}pStyle")
        for run in list(paragraph.iter(f"{w}r")):
            if next(run.iterancestors(f"{w}p"), None) is not paragraph:  # It is in a text box, or in hidden text.
                continue
            look = inherited | self._named_look(run, f"{w}rPr/{w}rStyle") | _look(run.find(f"{w}rPr"), w)
            if look.get("hidden"):
                run[:] = run.findall(f"{w}fldChar")
                continue
            font = look.get("font", "")
            is_fixed = bool(font) and not styles.is_symbol_font(font)
            for tab in run.findall(f"{w}tab") if is_fixed else ():
                self._make_text(tab, "    ")
            for text in run.iterchildren(f"{w}t") if font or look.get("script") else ():
                words = text.text or ""
                words = styles.symbol_text(words, font) if font and not is_fixed else words
                words = styles.styled(words, look["script"]) if look.get("script") else words
                self._make_text(text, styles.styled(words, styles.FIXED) if is_fixed else words)
        own = inherited | _look(paragraph.find(f"{w}pPr/{w}rPr"), w)
        if next(paragraph.iter(f"{w}t"), None) is None:
            if own.get("hidden"):  # It takes no number.
                paragraph[:] = [child for child in paragraph if child.tag != f"{w}pPr"]
            elif not own.get("hidden") and paragraph.find(f"{w}pPr/{w}numPr") is None:
                paragraph.append(self._run(styles.FIXED))  # An empty line of a listing.

    def _write_field(self, field: Element) -> None:
        """A legacy drop-down or tick box holds its state, and no text."""
        w, run = self.w, field.getparent().getparent()
        if (choices := field.find(f"{w}ddList")) is not None:
            entries = [entry.get(f"{w}val", "") for entry in choices.iterchildren(f"{w}listEntry")]
            chosen = [one.get(f"{w}val", "") for tag in ("result", "default") for one in choices.iterchildren(w + tag)]
            text = {str(index): entry for index, entry in enumerate(entries)}.get([*chosen, "0"][0], "")
        elif (box := field.find(f"{w}checkBox")) is not None:
            states = [one.get(f"{w}val") for tag in ("checked", "default") for one in box.iterchildren(w + tag)]
            text = "☐" if [*states, "0"][0] in _OFF else "☒"
        else:
            return
        if run is not None and run.getparent() is not None:
            field.clear()
            run.addprevious(self._run(text))

    def _run(self, text: str) -> Element:
        run = lxml.etree.Element(f"{self.w}r")
        self._make_text(lxml.etree.SubElement(run, "t"), text)
        return run

    def _make_text(self, element: Element, text: str) -> None:
        element.clear()
        element.tag, element.text = f"{self.w}t", text
        element.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
