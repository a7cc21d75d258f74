"""Telling a page's article from what surrounds it. Only what is surely navigation is dropped; the rest ranks last."""

import re
from enum import IntEnum
from typing import NamedTuple

import lxml.etree
from lxml.etree import _Element as Element

from gistnlp.documents.formats.web.visibility import drop, names

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")

_NAVIGATION_ROLES = ("navigation", "search", "menu", "menubar", "dialog", "alertdialog", "doc-backlink")
_NEVER_CONTENT = re.compile(
    r"(?:^|\s)(?:cookies?[-_]?(?:banner|consent|notice|bar|popup|law)[\w-]*|skip[-_](?:link|to|nav)[\w-]*|headerlink|"
    r"hash-link|mw-editsection|mw-cite-backlink|mw-jump-link|catlinks|printfooter|navbox)(?:\s|$)",
    re.IGNORECASE,
)
_NAVIGATION = re.compile(
    r"(?:^|\s)(?:(?:site|page|main|top|global)[-_]?)?(?:nav|navbar|navigation|menu|toc|breadcrumbs?|pagination|"
    r"noprint|share|social|(?P<edge>sidebar|footer))(?:\s|$)",
    re.IGNORECASE,
)
_MENU_PART = re.compile(r"(?<![a-z])(?:nav|menu|dropdown|toc|share|social|breadcrumbs?)(?![a-z])", re.IGNORECASE)
_COMMENTS = re.compile(
    r"(?:^|\s)(?:(?:user|reader|post|article)[-_]?)?(?:comment|disqus|respond\b|replies)(?!ary)", re.I
)
_COMMENTS_TITLE = re.compile(r"(?:\d+ |readers?'?s?’? )?(?:comments|responses|replies)(?: \(\d+\))?|leave a \w+", re.I)
_TEASERS = re.compile(r"related|recommend|teaser|more-(?:stories|from|news)|read-(?:next|more)|popular|trending", re.I)
_TEASERS_TITLE = re.compile(
    r"related (?:stories|posts|articles|news)|more (?:stories|from|news)\b.*|read (?:next|more)|most (?:read|popular)"
    r"|you (?:may|might) also \w+|recommended(?: for you)?|trending(?: now)?",
    re.IGNORECASE,
)
_NOTICE = re.compile(r"warn|note|notice|tip|caution|danger|important|alert|admonition|callout|info", re.IGNORECASE)
_MIN_MENU_LINKS = 5
_SHORTEST_ARTICLE = 80


class Rank(IntEnum):
    """How an element and all that it holds are read."""

    CONTENT = 0
    ASIDE = 1
    """It ranks last."""
    FRAME = 2
    """It is the site's, not the page's. Its sentences and figures rank last, and its links and labels are left out."""


class _Size(NamedTuple):
    characters: int
    linked: int
    links: int


def rank_content(page: Element) -> dict[Element, Rank]:
    """Drop the navigation, and return the ranks of the elements at which the rank changes."""
    sizes = _sizes(page)
    mains = [one for one in page.xpath("//main | //*[@role='main']") if sizes[one].characters]
    main = max(mains, key=lambda one: sizes[one].characters, default=page)
    ranks = {page: Rank.FRAME, main: Rank.CONTENT}
    whole, dropped, discussed = sizes[main].characters, [], 0
    kept_whole = {main, *main.iterancestors(), *(up for one in main.xpath("(.//h1)[1]") for up in one.iterancestors())}
    walk, within = lxml.etree.iterwalk(page, events=("start", "end")), 0
    for event, element in walk:
        if element is main is not page or element.tag in ("article", "section", "blockquote"):
            within += 1 if event == "start" else -1
        if event == "end" or element in kept_whole:
            continue
        size = sizes[element]
        is_small = 2 * size.characters < whole  # Some pages wrap everything in an element with a misleading name.
        if element.tag == "pre" or not size.characters:
            walk.skip_subtree()
        elif _is_control(element, size) or (size.characters < whole and _is_navigation(element, size, is_small)):
            dropped.append(element)
            walk.skip_subtree()
        elif len(element) and whole - size.characters > _SHORTEST_ARTICLE and _is_comments(element):
            ranks[element], discussed = Rank.ASIDE, discussed + size.characters
            walk.skip_subtree()
        elif len(element) > 0 and whole - size.characters > _SHORTEST_ARTICLE and _is_teasers(element, size):
            dropped.append(element)
            walk.skip_subtree()
        elif is_small and (rank := _rank(element, size, bool(within))):
            ranks[element] = rank
    articles = [one for one in main.iter("article") if one in kept_whole] or main.xpath(
        "self::*[count(.//article)=1]//article"
    )
    if articles and articles[0] not in ranks:
        share = sizes[articles[0]].characters / max(
            1, whole - discussed - sum(sizes[one].characters for one in dropped)
        )
        if share > 0.5:
            _rank_outside(articles[0], main, ranks)
    for element in dropped:
        drop(element)
    return ranks


def _sizes(page: Element) -> dict[Element, _Size]:
    sizes: dict[Element, _Size] = {}
    for _, element in lxml.etree.iterwalk(page):  # Children come first.
        characters, linked, links = len((element.text or "").strip()), 0, 0
        for child in element:
            own = sizes[child]
            characters += own.characters + len((child.tail or "").strip())
            linked, links = linked + own.linked, links + own.links
        is_link = element.tag == "a" and element.get("href") is not None
        sizes[element] = _Size(characters, characters, 1) if is_link else _Size(characters, linked, links)
    return sizes


def _rank_outside(article: Element, main: Element, ranks: dict[Element, Rank]) -> None:
    """What follows the page's one article ranks last. What precedes it may be its title or its summary."""
    for element in [article, *article.iterancestors()]:
        if element is main:
            return
        for later in element.itersiblings():
            ranks.setdefault(later, Rank.ASIDE)


def _is_control(element: Element, size: _Size) -> bool:
    """Whether it is a footnote's number, or a button other than an accordion's question."""
    if element.tag == "sup":
        return size.linked == size.characters and bool(element.xpath("a[starts-with(@href, '#')]"))
    if element.tag != "button":
        return False
    text = "".join(element.itertext()).strip()
    is_title = element.getparent().tag in (*HEADINGS, "dt", "th", "summary") or element.get("role") == "tab"
    is_toggle = element.get("aria-expanded") or re.search("accordion|collaps|faq", names(element))
    return not (is_title or text.endswith("?") or (is_toggle and not re.search(r"(?i)menu|toggle|more|search", text)))


def _is_navigation(element: Element, size: _Size, is_small: bool) -> bool:
    is_links = size.linked > 0.5 * size.characters
    if element.tag in ("nav", "dialog", "noscript") or element.get("role") in _NAVIGATION_ROLES:
        return (is_small or is_links) and element.get("open") is None
    if not element.attrib:
        return False
    if size.links >= _MIN_MENU_LINKS and size.linked > 0.9 * size.characters and _MENU_PART.search(names(element)):
        return True
    return bool(
        (is_small and _NEVER_CONTENT.search(names(element))) or (is_links and _NAVIGATION.search(names(element)))
    )


def _title(element: Element) -> str:
    return " ".join("".join(element[0].itertext()).split()) if element[0].tag in HEADINGS else ""


def _is_comments(element: Element) -> bool:
    if element.tag not in ("div", "section", "ol", "ul", "aside", "article"):
        return False
    title = _title(element)
    return bool(_COMMENTS.search(names(element)) or (_COMMENTS_TITLE.fullmatch(title) and title.lower() != "responses"))


def _is_teasers(element: Element, size: _Size) -> bool:
    """Whether it is named as other stories, and each of its headlines is a link."""
    if not size.links or not (_TEASERS.search(names(element)) or _TEASERS_TITLE.fullmatch(_title(element))):
        return False
    headlines = [one for one in element.iter(*HEADINGS) if one is not element[0]]
    are_links = bool(headlines) and all(
        one.xpath("(.//a | ancestor::a)[not(starts-with(@href, '#'))]") for one in headlines
    )
    return are_links or (size.linked > 0.3 * size.characters and element.tag not in ("p", "span", "li", "ul", "td"))


def _rank(element: Element, size: _Size, is_within: bool) -> Rank:
    """`is_within` is whether it is inside an article or a section."""
    tag = element.tag
    if (tag in ("header", "footer") and not is_within) or element.get("role") in ("banner", "contentinfo"):
        return Rank.FRAME
    if tag == "aside":
        return Rank.CONTENT if _NOTICE.search(names(element)) else Rank.ASIDE
    if element.attrib and tag not in ("section", *HEADINGS) and (named := _NAVIGATION.search(names(element))):
        return Rank.ASIDE if named["edge"] else Rank.CONTENT
    if tag in ("ul", "div") and size.links >= _MIN_MENU_LINKS and size.linked > 0.9 * size.characters:
        before, parent = element.getprevious(), element.getparent()
        is_introduced = before is not None and (before.tag in HEADINGS or before.tag == "p")
        if not is_introduced and parent.tag not in ("td", "li", "dd"):
            return Rank.ASIDE if is_within else Rank.FRAME
    return Rank.CONTENT
