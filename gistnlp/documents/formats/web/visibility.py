"""Changing a page's tree to what a browser would show, or would show after a click on an accordion or a tab."""

import re

import lxml.etree
from lxml.etree import _Element as Element

from gistnlp.documents.formats.converted.styles import symbol_text
from gistnlp.documents.formats.web.formulas import formula_text
from gistnlp.language import word_set

_NEVER_TEXT = word_set("head title script style template svg iframe img video audio canvas datalist rp rt noembed")
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|(?:left|text-indent)\s*:\s*-\d{4}", re.I)
_NO_SIZE = re.compile(r"font-size\s*:\s*0(?![.\d])")
_HIDDEN_CLASSES = frozenset(["hidden", "d-none", "is-hidden", "sr-only", "visually-hidden", "visuallyhidden"])
_HIDDEN_CLASSES |= {"screen-reader-text"}
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:d-)?(?:sm|md|lg|x+l)[-:](?:block|inline|flex|grid|table)")
_PANEL = re.compile(r"accordion|collaps|panel|\btab(?:s|\b|_|content)|faq|answer|toggle|expand|spoiler", re.I)
_FORMULA = re.compile(r"(?:^|\s)(?:katex|mwe-math-element|MathJax\w*)(?:\s|$)")
_TAGS_FOR_STYLES = {
    "del": re.compile(r"line-through"),
    "sup": re.compile(r"vertical-align\s*:\s*super|(?<![-\w])top\s*:\s*-0?\.[2-6]\d*em"),
    "sub": re.compile(r"vertical-align\s*:\s*sub"),
}
_SIMPLE_SELECTOR = re.compile(r"\w*[.#][\w-]+")
_STREAMED = re.compile(r"""\$R([CS])\(\s*["']([^"']+)["']\s*,\s*["']([^"']+)["']""")
_DROPPED = "dropped-element"


def drop(element: Element) -> None:
    """Empty an element, which then writes nothing. Removing it would mean copying its tail, again and again."""
    element.clear(keep_tail=True)
    element.tag = _DROPPED


def names(element: Element) -> str:
    """An element's classes and its id."""
    return f"{element.get('class', '')} {element.get('id', '')}"


def keep_visible(page: Element, style_sheet: str = "") -> None:
    """Drop what is hidden, and put text in place of formulas and form controls."""
    rules = _style_rules(style_sheet + "".join(one.text or "" for one in page.iter("style") if _is_for_screens(one)))
    _finish_streaming(page)
    _write_formulas(page)
    lxml.etree.strip_elements(page, *_NEVER_TEXT, with_tail=False)
    _write_controls(page)
    toggles = "//@aria-controls | //@data-target | //@data-bs-target | //*[@aria-expanded or @data-toggle]/@href"
    opened = {name.lstrip("#") for value in page.xpath(toggles) for name in value.split()}
    hidden, shown = [], lxml.etree.iterwalk(page, events=("start",))
    for _, element in shown:
        if not element.attrib:
            continue
        classes, style = element.get("class", "").split(), element.get("style", "")
        if rules:
            keys = [f"#{element.get('id')}", *(f".{name}" for name in classes)]
            style = ";".join([*(rules.get(tag + key, "") for key in keys for tag in ("", element.tag)), style])
        is_hidden = element.get("hidden") not in (None, "until-found") or (style and _is_hidden_by(style))
        is_hidden = is_hidden or (not len(element) and _NO_SIZE.search(style))
        if is_hidden or (_HIDDEN_CLASSES.intersection(classes) and not _SHOWN_WHEN_WIDE.search(" ".join(classes))):
            if element.tag not in ("html", "body", "main") and not _is_panel(element, opened):
                hidden.append(element)
                shown.skip_subtree()
        elif style:
            element.set("style", style)
            if not len(element) and re.search(r"(?i)font-family\s*:\W*symbol\b", style):
                element.text = symbol_text(element.text or "", "Symbol")
            if (tag := next((tag for tag, pattern in _TAGS_FOR_STYLES.items() if pattern.search(style)), None)) and (
                tag == "del" or not len(element)
            ):
                element.set("data-written-as", tag)
    # Some pages hide everything until a script has run.
    if sum(map(_size, hidden)) < _size(page):
        for element in hidden:
            drop(element)


def _size(element: Element) -> int:
    return sum(len(text.strip()) for text in element.itertext())


def _is_for_screens(style: Element) -> bool:
    return style.get("media", "all") in ("all", "screen", "") and style.getparent().tag != "noscript"


def _is_hidden_by(style: str) -> bool:
    displays = re.findall(r"display\s*:\s*(\w+)", style)
    return bool(_HIDDEN.search(style)) and (len(displays) < 2 or displays[-1] == "none")


def _style_rules(sheet: str) -> dict[str, str]:
    """The declarations for each selector of one class or id. One that any other rule may show again is not hidden."""
    rules: dict[str, str] = {}
    shown: set[str] = set()
    headers: list[str] = []
    for text, brace in re.findall(r"([^{}]*+)([{}]|$)", re.sub(r"(?s)/\*.*?(?:\*/|$)", "", sheet)):
        if brace == "{":
            headers.append(text.rpartition(";")[2])
        elif headers:
            for selector in map(str.strip, headers.pop().split(",")):
                if re.search(r"display\s*:\s*+(?!none)|visibility\s*:\s*visible", text):
                    shown.update(re.findall(r"[.#][\w-]+", selector.rpartition(" ")[2]))
                if not headers and _SIMPLE_SELECTOR.fullmatch(selector):
                    rules[selector] = f"{rules.get(selector, '')[-500:]};{text[:500]}"
    return {key: _HIDDEN.sub("", text) if re.sub(r"^\w+", "", key) in shown else text for key, text in rules.items()}


def _is_panel(element: Element, opened: set[str]) -> bool:
    """Whether a click shows it."""
    if element.get("id") in opened or element.get("role") in ("tabpanel", "region"):
        return True
    before, parent = element.getprevious(), element.getparent()
    if element.tag in ("span", "a") or parent is None:
        return False
    if before is not None and (before.get("aria-expanded") or before.find("*[@aria-expanded]") is not None):
        return True
    follows_a_question = before is not None and "".join(before.itertext()).rstrip().endswith("?")
    return bool(_PANEL.search(names(element)) or (follows_a_question and _PANEL.search(names(parent) + names(before))))


def _finish_streaming(page: Element) -> None:
    """React sends late parts in hidden elements, with a script that puts each in place of its loading message."""
    calls = [call for script in page.iter("script") for call in _STREAMED.findall(script.text or "")]
    by_id = {element.get("id"): element for element in page.xpath("//*[@id]")} if calls else {}
    for function, first, second in calls:
        slot, part = (by_id.pop(name, None) for name in ((first, second) if function == "C" else (second, first)))
        if slot is None or part is None or part in slot.iterancestors():
            continue
        if function == "C" and (message := slot.getnext()) is not None and _size(message) < 100:
            drop(message)
        slot.tag, slot.tail = "div", None if function == "C" else slot.tail
        part.attrib.clear()
        slot.append(part)


def _write_formulas(page: Element) -> None:
    """KaTeX, MathJax and Wikipedia draw a formula in one element, and hide its MathML or its TeX in another."""
    for formula in page.xpath("//math | //script[starts-with(@type, 'math/tex')] | //img[@alt][@class]"):
        if formula.tag == "img" and not re.search(r"\b(?:math|latex|tex|equation)\b", formula.get("class")):
            continue
        text = formula_text(formula) if formula.tag == "math" else formula.get("alt") or formula.text
        near = zip(range(3), formula.iterancestors(), strict=False)
        wrappers = [one for _, one in near if one.tag == "mjx-container" or _FORMULA.search(one.get("class", ""))]
        if formula.getparent() is not None:
            _replace(wrappers[-1] if wrappers else formula, text or "")


def _write_controls(page: Element) -> None:
    for control in list(page.iter("input", "select")):
        kind = control.get("type", "text").lower()
        if control.tag == "select":
            chosen = control.xpath(".//option[@selected]/text()")
        elif kind in ("checkbox", "radio"):
            is_labelled = control.get("role") != "button" and not _PANEL.search(names(control))
            chosen = ["☐" if control.get("checked") is None else "☒"] * is_labelled
        else:
            chosen = [control.get("value", "")] * (kind in ("text", "number", "date", "email", "tel"))
        if control.get("hidden") is None and not _HIDDEN.search(control.get("style", "")):
            _replace(control, f" {', '.join(chosen)} ")


def _replace(element: Element, text: str) -> None:
    drop(element)
    element.tag, element.text = "span", re.sub("[\x00-\x1f\ufffe\uffff]", " ", text)
