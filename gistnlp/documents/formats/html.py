"""HTML as Markdown, without a web page's navigation."""

import dataclasses
import re

import lxml.etree
import lxml.html
import markdownify
from lxml.html import HtmlElement

from gistnlp.documents.document import Document
from gistnlp.documents.formats.prose import prose_document
from gistnlp.documents.kinds import HEADING
from gistnlp.documents.places import Place
from gistnlp.errors import DataError

MAX_CHARACTERS = 20_000_000

_NEVER_TEXT = ("head", "script", "style", "template", "svg", "iframe", "img", "video", "audio", "select", "button")
_NAVIGATION_ROLES = ("navigation", "banner", "contentinfo", "search", "menu", "menubar", "dialog", "doc-backlink")
_NAVIGATION_NAME = re.compile(
    r"(?:^|\s)(?:(?:site|page|main|top|global)[-_]?)?(?:nav|navbar|navbox|navigation|menu|sidebar|footer|toc|"
    r"breadcrumbs?|pagination|cookie[-_]\w+|skip[-_][\w-]+|headerlink|hash-link|sr-only|noprint|"
    r"mw-editsection|mw-cite-backlink|catlinks|printfooter)(?:\s|$)",
    re.IGNORECASE,
)
_HIDDEN = re.compile(r"display: *none|visibility: *hidden")
_MIN_MENU_LINKS = 5


def read_web_page(source: str, name: str) -> Document:
    """The page's main content. Links keep their words and lose their targets."""
    page = parse_html(source, name)
    lxml.etree.strip_elements(page, *_NEVER_TEXT, with_tail=False)
    main = _main_content(page)
    size = _size(main)
    for element in main.xpath(".//*[not(ancestor::pre)]"):
        if _is_navigation(element) and 2 * _size(element) < size:  # Some pages wrap everything in such an element.
            element.drop_tree()
    size = _size(main)
    for element in main.xpath(f".//*[self::ul or self::div][count(.//a) >= {_MIN_MENU_LINKS}][not(ancestor::td)]"):
        if _is_menu(element) and 2 * _size(element) < size:
            element.drop_tree()
    for mark in main.xpath(".//sup[a[starts-with(@href, '#')]]"):  # The number of a footnote.
        mark.drop_tree()
    if not _size(main) and source.strip():
        raise DataError(f"{name} is a web page with no text. If scripts write its text, save it from a browser.")
    return as_document(main, name)


def parse_html(source: str, name: str) -> HtmlElement:
    """The tree of a page, or of part of one."""
    if len(source) > MAX_CHARACTERS:
        raise DataError(f"{name} is too long: its HTML may have at most {MAX_CHARACTERS:,} characters. Split it.")
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    source = re.sub(r"(?i)</(?:body|html)>", "", source)  # Browsers show what follows these, and libxml2 drops it.
    page = lxml.etree.fromstring(source.encode(errors="replace"), parser) if source.strip() else None
    if parser.error_log.filter_from_fatals():
        raise DataError(f"{name} cannot be read as HTML: {parser.error_log.last_error.message.strip()}.")
    return lxml.html.Element("div") if page is None else page


def as_document(root: HtmlElement, name: str) -> Document:
    """An element as Markdown, whose places are its sections."""
    for table in root.xpath(".//table[.//table or .//pre or .//h1 or .//h2 or .//h3 or count(.//td | .//th) < 2]"):
        for part in table.xpath(". | ./* | ./*/tr | ./tr/* | ./*/tr/*"):  # It lays out the page, and holds no data.
            part.tag = "div"
    for power in root.xpath(".//sup[not(*)]"):  # 10<sup>6</sup> is not 106.
        if re.fullmatch(r"[-−+]?\d+", power.text or ""):
            power.text = f"^{power.text}"
    lxml.etree.strip_tags(root, "a", "span", "font")
    converter = _Converter(heading_style="atx", bullets="-", escape_underscores=False, table_infer_header=True)
    try:
        text = converter.convert(lxml.html.tostring(root, encoding="unicode", with_tail=False))
    except RecursionError:
        raise DataError(f"{name} cannot be read: its elements are nested too deeply.") from None
    text = text.replace("\xa0", " ").replace("\u200b", "").replace("\xad", "").strip()
    document = prose_document(f"{text}\n" if text else "")
    headings = (block for block in document.blocks if block.kind is HEADING)
    places = ((one.start, Place(section=text[one.prefix_end : one.end].strip("* "))) for one in headings)
    return dataclasses.replace(document, places=tuple(places))


class _Converter(markdownify.MarkdownConverter):
    """Keeps text from closing the table cell or the code fence that holds it, and from being read as a tag."""

    def escape(self, text: str, parent_tags: set[str]) -> str:
        return re.sub(r"<(?=[A-Za-z/!?])|`|^#(?=#* )", r"\\\g<0>", super().escape(text, parent_tags))

    def convert_td(self, el: object, text: str, parent_tags: set[str]) -> str:
        return str(super().convert_td(el, text.replace("|", r"\|"), parent_tags))

    convert_th = convert_td

    def convert_pre(self, el: object, text: str, parent_tags: set[str]) -> str:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        code = text.strip("\n").rstrip()
        return f"\n\n{fence}\n{code}\n{fence}\n\n" if code else ""


def _size(element: HtmlElement) -> int:
    return len("".join(element.text_content().split()))


def _main_content(page: HtmlElement) -> HtmlElement:
    """What the page marks as its main content, or else its only article if that is most of it, or else all of it."""
    mains, articles = page.xpath("//main | //*[@role='main']"), page.xpath("//article")
    if mains and _size(main := max(mains, key=_size)):
        return main
    return articles[0] if len(articles) == 1 and 2 * _size(articles[0]) > _size(page) else page


def _is_navigation(element: HtmlElement) -> bool:
    if element.tag in ("nav", "noscript", "dialog") or element.get("role") in _NAVIGATION_ROLES:
        return True
    if element.tag in ("header", "footer", "aside") and not element.xpath("ancestor::main | ancestor::article | .//h1"):
        return not element.xpath("ancestor::section | ancestor::blockquote | ancestor::*[@role='main']")
    if element.get("hidden") == "" or _HIDDEN.search(element.get("style", "")):
        return element.get("role") != "tabpanel"
    # A section's id comes from its title, which may well be "Menu" or "Navigation".
    is_section = element.tag == "section" or re.fullmatch(r"h\d", element.tag)
    return bool(_NAVIGATION_NAME.search(f"{element.get('class', '')} {'' if is_section else element.get('id', '')}"))


def _is_menu(element: HtmlElement) -> bool:
    """Whether an element is nearly all links, and is not introduced by a line that ends in a colon."""
    before = element.getprevious()
    if before is not None and before.text_content().rstrip().endswith(":"):
        return False
    return sum(map(_size, element.iter("a"))) > 0.9 * _size(element)
