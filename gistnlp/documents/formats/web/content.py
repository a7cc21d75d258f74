"""Telling a page's article from what surrounds it. Only what is surely navigation is dropped; the rest ranks last."""

import itertools
import re
from enum import IntEnum
from typing import NamedTuple

import lxml.etree
from lxml.etree import _Element as Element

from gistnlp.documents.formats.web.visibility import drop, names

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")

_NAVIGATION_ROLES = ("navigation", "menu", "menubar", "doc-backlink")
_FRAME_ROLES = ("banner", "contentinfo", *_NAVIGATION_ROLES)
_LINK_AWAY = "(.//a | ancestor::a)[@href and not(starts-with(@href, '#'))]"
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
_TEASERS = re.compile(
    r"teaser|(?:related|recommended|popular|trending|more|recent|latest)[-_]?(?:posts|articles|stories|news|content|reads)"
    r"|read[-_]?next|more[-_]from|(?:^|\s)related(?:\s|$)",
    re.IGNORECASE,
)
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
    titles = main.xpath("(.//h1)[1]") or page.xpath("(//h1[not(.//a or ancestor::a)])[1]")
    ranks = {page: Rank.FRAME, main: Rank.CONTENT} | dict.fromkeys(titles, Rank.CONTENT)
    whole, dropped, discussed = sizes[main].characters, [], 0
    kept_whole = {main, *main.iterancestors(), *(one for title in titles for one in title.iterancestors())}
    walk, within = lxml.etree.iterwalk(page, events=("start", "end")), 0
    for event, element in walk:
        if element is main is not page or element.tag in ("article", "section", "blockquote"):
            within += 1 if event == "start" else -1
        if event == "end" or element in kept_whole:
            continue
        size = sizes[element]
        is_small = 2 * size.characters < whole  # Some pages wrap everything in an element with a misleading name.
        is_extra = len(element) > 0 and whole - size.characters > _SHORTEST_ARTICLE
        if element.tag == "pre" or not size.characters:
            walk.skip_subtree()
        elif (
            _is_control(element, size)
            or _is_navigation(element, size, whole)
            or (is_extra and _is_teasers(element, size))
        ):
            dropped.append(element)
            walk.skip_subtree()
        elif is_extra and _is_comments(element):
            ranks[element], discussed = Rank.ASIDE, discussed + size.characters
            walk.skip_subtree()
        elif element.tag in HEADINGS and _is_title_of_extras(element):
            ranks |= dict.fromkeys(_section(element), Rank.ASIDE)
        elif is_small and (rank := _rank(element, size, bool(within))):
            ranks[element] = rank
    articles = [one for one in main.iter("article") if one in kept_whole]
    rest = whole - discussed - sum(sizes[one].characters for one in dropped)
    for article in articles[:1] or main.xpath("self::*[count(.//article) = 1]//article"):
        later = [] if article in ranks else _what_follows(article, main)
        teasers = [one for one in later if _has_linked_headlines(one, least=2)]
        if 2 * sizes[article].characters > rest - sum(sizes[one].characters for one in teasers):
            ranks, dropped = dict.fromkeys(later, Rank.ASIDE) | ranks, dropped + teasers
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


def _section(heading: Element) -> list[Element]:
    """A heading, and what follows it up to another that is as high."""
    ends = HEADINGS[: int(heading.tag[1])]
    return [heading, *itertools.takewhile(lambda one: one.tag not in ends, heading.itersiblings())]


def _what_follows(article: Element, main: Element) -> list[Element]:
    """What follows the page's one article is not part of it. What precedes it may be its title or its summary."""
    inside = itertools.takewhile(lambda one: one is not main, [article, *article.iterancestors()])
    return [later for element in inside for later in element.itersiblings()]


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


def _is_navigation(element: Element, size: _Size, whole: int) -> bool:
    """`whole` is the size of the page's main part."""
    is_links, is_small, role = 2 * size.linked > size.characters, 2 * size.characters < whole, element.get("role")
    if size.characters == whole:
        return False
    if element.tag in ("dialog", "noscript") or role in ("dialog", "alertdialog", "search"):
        return is_small and element.get("open") is None
    if element.tag == "nav" or role in _NAVIGATION_ROLES:
        return is_links
    if not element.attrib:
        return False
    is_menu = size.links >= _MIN_MENU_LINKS and size.linked > 0.9 * size.characters
    patterns = [_NEVER_CONTENT] * is_small + [_NAVIGATION] * is_links + [_MENU_PART] * is_menu
    return any(pattern.search(names(element)) for pattern in patterns)


def _words(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


def _is_title_of_extras(heading: Element) -> bool:
    """A plain `Comments` may be a manual's section."""
    title = _words(heading)
    return bool(_TEASERS_TITLE.fullmatch(title) or (_COMMENTS_TITLE.fullmatch(title) and " " in title))


def _is_comments(element: Element) -> bool:
    if element.tag not in ("div", "section", "ol", "ul", "aside", "article"):
        return False
    title = _words(element[0]) if element[0].tag in HEADINGS else ""
    if title.lower() == "comments" and next(element.iter("pre", "code"), None) is not None:
        return False
    return bool(_COMMENTS.search(names(element)) or (_COMMENTS_TITLE.fullmatch(title) and title.lower() != "responses"))


def _is_teasers(element: Element, size: _Size) -> bool:
    """Whether it is named as other stories, and leads to them."""
    has_title = element[0].tag in HEADINGS and _TEASERS_TITLE.fullmatch(_words(element[0]))
    if not size.links or not (has_title or _TEASERS.search(names(element))) or element.tag in ("p", "span", "td"):
        return False
    return size.linked > 0.3 * size.characters or _has_linked_headlines(element, least=1)


def _has_linked_headlines(element: Element, least: int) -> bool:
    """Whether its headings are links to other pages, except perhaps for its own title."""
    are_links = [bool(one.xpath(_LINK_AWAY)) for one in element.iter(*HEADINGS)]
    return sum(are_links) >= least and all(are_links[1:])


def _rank(element: Element, size: _Size, is_within: bool) -> Rank:
    """`is_within` is whether it is inside an article or a section."""
    tag = element.tag
    if (tag in ("header", "footer") and not is_within) or tag == "nav" or element.get("role") in _FRAME_ROLES:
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
