"""Inline styles that change what text means, and how they are written.

A reader wraps styled text in a pair of Unicode noncharacters. These pass through a library that knows nothing of the
style, and `written` resolves them once the whole paragraph is known.
"""

import re

STRUCK, BOLD, ITALIC, FIXED, RAISED, LOWERED = (chr(code) + chr(code + 1) for code in range(0xFDD0, 0xFDDC, 2))
SIGNAL = "\ufddc"
"""Opens text that a reader has put into a file for itself, such as the number of a slide."""

FIXED_FONT = re.compile(
    r"mono(?!type|ton)|courier|consol|menlo|monaco|typewriter|(?:source|fira|cascadia) ?code|lettergothic|nimbusmon"
    r"|\b(?:cm(?:sl|i)?tt|[es][cf]tt|txtt|t1xtt)",
    re.IGNORECASE,
)

_MARKS = re.compile("[\ufdd0-\ufddc]")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\xad\u200b\ufeff\ufdd0-\ufddc]")
_SPACES = re.compile(r"[^\S\n]{2,}|[^\S\n ]")
_RUNS = {
    style: (re.compile(rf"{style[1]}(\s*+){style[0]}"), re.compile(rf"{style[0]}([^{style}]*+){style[1]}"))
    for style in (STRUCK, BOLD, ITALIC, FIXED, RAISED, LOWERED)
}
_FRACTION = re.compile(rf"(?<![^\W\d])(\d?){RAISED[0]}(\d+){RAISED[1]}[/⁄]?{LOWERED[0]}(\d+){LOWERED[1]}")
_NEEDS_NO_CARET = re.compile(r"st|nd|rd|th|er|re|ème|e|TM|SM|[ºª]|\W+|\[.*\]")
_ONE_TERM = re.compile(r"[-−–+]?[\w.,]+[-−+]?|\([^()]*\)")
_SENTENCE_GAP = re.compile(r"(?<=[.!?])\s+|\n")
_LOOKS_LIKE_MARKUP = re.compile(r"<(?=[A-Za-z/!?])|^(?:#(?=#* )|`(?=``)|~(?=~~))", re.MULTILINE)
_SYMBOL = dict(zip("abcdefghijklmnopqrstuvwxyz", "αβχδεφγηιϕκλμνοπθρστυϖωξψζ", strict=True))
_SYMBOL |= dict(zip("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", strict=True))
_SYMBOL |= dict(zip('-"$@~¢£¥«¬®¯°±²³´µ¶·¸¹º»ÆÇÈÎÒÓÔÕÖ×Þåò', "−∀∃≅∼′≤∞↔←→↓°±″≥×∝∂•÷≠≡≈∅∩∪∈®©™∏√⋅⇒∑∫", strict=True))
_WINGDINGS = dict(zip("oq¨xýþüû§lnØàèß", "☐☐☐☒☒☑✓✗••••→→←", strict=True))


def styled(text: str, style: str) -> str:
    """`text`, marked as having a style."""
    return f"{style[0]}{text}{style[1]}"


def unstyled(text: str) -> str:
    """`text` without its marks, and with its spacing unchanged."""
    return text if text.isascii() else _INVISIBLE.sub("", text).replace("\xa0", " ")


def has_style(text: str, style: str) -> bool:
    """Whether all the words of `text` have this style."""
    return style[0] in text and not unstyled(_RUNS[style][1].sub("", text)).strip()


def symbol_text(text: str, font: str) -> str:
    """What a reader sees of text in the Symbol or Wingdings font, in which `m` is μ."""
    codes = (chr(ord(one) & 0xFF) if "\uf000" <= one <= "\uf0ff" else one for one in text)
    if font.lower().startswith("symbol"):
        return "".join(_SYMBOL.get(one, one) for one in codes)
    return "".join(one if one.isspace() or one > "\xff" else _WINGDINGS.get(one, "\ufffd") for one in codes)


def is_symbol_font(font: str) -> bool:
    """Whether a font draws other characters than those that the file holds."""
    return font.lower() in ("symbol", "symbolmt", "wingdings")


def written(text: str, *, emphasis: bool = True) -> str:
    """Marked text as Markdown, with single spaces: `10^4`, `~~30~~ 60`. Text that would read as markup is escaped."""
    if "<" in text or "#" in text or "```" in text or "~~~" in text:
        text = _escaped(text.strip())
    if not text.isascii():
        text = unstyled(_resolved(text, emphasis) if _MARKS.search(text) else text)
    if "\n" not in text:
        return " ".join(text.split())
    return "\n".join(filter(None, map(str.strip, _SPACES.sub(" ", text).split("\n"))))


def script(text: str, style: str, before: str, after: str) -> str:
    """How raised or lowered text is written between two characters, so that it does not change a number."""
    if style == LOWERED:
        return f"_{text}" if before.isdigit() else text
    if _NEEDS_NO_CARET.fullmatch(text):
        return text
    return f"^{text}" if _ONE_TERM.fullmatch(text) and not after.isdigit() else f"^({text})"


def _escaped(text: str) -> str:
    parts = re.split(f"({FIXED[0]}[^{FIXED}`\n]*+{FIXED[1]})", text)  # Backticks will protect inline code.
    parts[::2] = [_LOOKS_LIKE_MARKUP.sub(r"\\\g<0>", part) for part in parts[::2]]
    return "".join(parts)


def _resolved(text: str, emphasis: bool) -> str:
    present = [style for style in _RUNS if style[0] in text]
    for style in present:
        is_script = style in (RAISED, LOWERED)
        text = text.replace(style[::-1], "") if is_script else _RUNS[style][0].sub(r"\1", text)
    if RAISED in present:
        text = _FRACTION.sub(lambda match: f"{match[1]}{' ' * bool(match[1])}{match[2]}/{match[3]}", text)
    for style in reversed(present):
        if emphasis or style not in (BOLD, ITALIC):
            for _ in range(3 if style == RAISED else 1):  # An exponent may have an exponent.
                text = _RUNS[style][1].sub(_run, text)
    return text


def _run(match: re.Match[str]) -> str:
    style, content, whole = match[0][0] + match[0][-1], match[1], match.string
    words = content.strip()
    if not unstyled(words):
        return content
    before = unstyled(whole[max(0, match.start() - 6) : match.start()] + content[: content.index(words)])[-1:]
    after = unstyled(content[len(content.rstrip()) :] + whole[match.end() : match.end() + 6])[:1]
    if style in (RAISED, LOWERED):
        new = script(words, style, before, after)
    elif style == STRUCK:  # Each sentence has its own marks, since it may be kept alone.
        new = "~~" + _SENTENCE_GAP.sub(r"~~\g<0>~~", words) + "~~"
    elif style == FIXED:
        new = words if "`" in words or "\n" in words or len(words) > 200 else f"`{words}`"
    else:  # Emphasis is worth its asterisks only around a few whole words.
        is_phrase = len(words) < 80 and words[-1].isalnum() and not _SENTENCE_GAP.search(words)
        stars = ("**" if style == BOLD else "*") * (is_phrase and not before.isalnum() and not after.isalnum())
        new = f"{stars}{words}{stars}"
    return content.replace(words, new, 1)
