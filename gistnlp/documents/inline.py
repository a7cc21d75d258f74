"""Markup within a block: inline code, links, emphasis and HTML tags.

markdown-it gives no offsets for these, so they are found with regular expressions that limit backtracking.
"""

from collections.abc import Iterable

from gistnlp.language import Span
from gistnlp.patterns import deferred

_COMMENT = r"<!--(?:[^<-]++|-(?!->)|<(?!!--))*+-->"
HTML_TAG = deferred(rf"{_COMMENT}|</?[A-Za-z][\w-]*+(?:\s[^<>]*+)?/?>")

_CODE = r"(?<![`\\])(?P<ticks>`{1,3}+)(?!`)(?s:.{1,500}?)(?<!`)(?P=ticks)(?!`)"
_LABEL = r"\[(?:[^\[\]]++|\[[^\[\]]*+\])*+\]"
_TARGET = r"\((?:[^()\n]++|\([^()\n]*+\))*+\)|\[[^\[\]\n]*+\]"
_ADDRESS = r"<(?:https?|ftp|mailto):[^<>\s]++>|\b(?:https?://|www\.)[^\s<>()\[\]]*[\w/]"
_STARS = r"(?<![\w*\\])(?P<stars>\*{1,3}+)(?=[^\s*])(?:[^*]{1,400}+|\*[^*\s][^*]{0,80}+\*){1,5}?(?<=\S)(?P=stars)(?!\*)"
_LINES = r"(?<![\w\\])(?P<lines>_{1,3}+|~~)(?=[^\s_~])[^_~]{1,500}+(?<=\S)(?P=lines)(?!\w)"
_ATOMS = (
    deferred(rf"(?=[`!\[<])(?:{_CODE}|!?(?<!\\){_LABEL}(?:{_TARGET})|{HTML_TAG.pattern})"),
    deferred(rf"(?=[*_~])(?:{_STARS}|{_LINES})"),
)
_CODE_OR_COMMENT = deferred(rf"(?=[`<])(?:{_CODE}|(?<!\\)(?P<comment>{_COMMENT}))")
_ANY_ATOM = deferred(r"[`\[<*_~]")
_MARKUP = deferred(
    rf"(?=[`\]<hw&\n])(?:(?P<code>{_CODE})|\](?:{_TARGET})|{_ADDRESS}|{HTML_TAG.pattern}|&#?\w{{2,8}};"
    r"|\n[ \t]*+(?:>[ >]*+|[-=~^|:][-=~^|: ]{2,}+(?![^\r\n])))"
)


def atoms(text: str, start: int, end: int) -> list[Span]:
    """The inline code, links, emphasis and tags of `text[start:end]`. Those that overlap are joined."""
    if not _ANY_ATOM.search(text, start, end):
        return []
    return joined(match.span() for pattern in _ATOMS for match in pattern.finditer(text, start, end))


def markup(text: str, start: int, end: int) -> list[Span]:
    """The link targets, addresses, tags and rules of `text[start:end]`."""
    if not any(text.find(sign, start, end) >= 0 for sign in ("]", "<", "://", "www.", "&", "\n")):
        return []
    return [match.span() for match in _MARKUP.finditer(text, start, end) if not match["code"]]


def comments(text: str, start: int, end: int) -> list[Span]:
    """The HTML comments of `text[start:end]`, outside inline code."""
    matches = _CODE_OR_COMMENT.finditer(text, start, end) if text.find("<!--", start, end) >= 0 else ()
    return [match.span() for match in matches if match["comment"]]


def joined(spans: Iterable[Span]) -> list[Span]:
    """The spans in order, with those that overlap made one."""
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start < result[-1][1]:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        else:
            result.append((start, end))
    return result
