"""Rich Text Format."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gistnlp.documents.document import Document
from gistnlp.documents.format import RawDocument
from gistnlp.documents.formats.converted import styles
from gistnlp.documents.formats.converted.writer import Writer
from gistnlp.documents.formats.office.model import ModelWriter, finished, parse

_FONT = re.compile(r"\\f(\d{1,9})(?:\\\w+ ?|\{[^{}]*\}){0,20}+ ?([^\\{};]{1,60})(?:\{[^{}]*\})?;")
_TOKEN = re.compile(
    r"(?P<text>(?:[^\\{}\r\n]++|\\'\w\w|\\u-?\d+ ?|\\[\\{}~_-]|\\(?:tab|e[mn]dash|[lr](?:dbl)?quote|bullet)\b ?)++)"
    r"|\\(?P<word>super|sub|nosupersub|up|dn|v|deleted|f|plain|bin|shptxt)(?![a-z])(?P<value>\d{0,9}) ?"
    r"|(?P<skip>\\\*|\\(?:fonttbl|colortbl|stylesheet|info|pict|listtext|pntext)\b)|[{}]|\\[a-zA-Z]+-?\d* ?|\\?.",
    re.DOTALL,
)


class _State(NamedTuple):
    script: str = ""
    font: str = ""
    is_hidden: bool = False
    is_deleted: bool = False
    is_text: bool = True


def read_rich_text(raw: RawDocument) -> Document:
    """The body and the notes, with tracked changes accepted."""
    writer = Writer(raw)
    write_rich_text(raw.data, writer)
    return finished(writer)


def write_rich_text(data: bytes, writer: Writer) -> None:
    """Write RTF, which may be part of another file."""
    source = "".join(_rewritten(data.decode("latin-1")))
    ModelWriter(writer).write(parse(source.encode("latin-1"), "rtf", writer.raw.name))


def _escaped(text: str) -> str:
    return r"{\uc0" + "".join(rf"\u{(ord(one) + 0x8000) % 0x10000 - 0x8000}" for one in text) + " }" if text else ""


def _rewritten(source: str) -> Iterator[str]:
    """The source without hidden and deleted text, and with the marks of the styles that anydoc ignores."""
    fonts = {number: name.strip() for number, name in reversed(_FONT.findall(source, 0, 200_000))}
    state, outer, position = _State(), list[_State](), 0
    while token := _TOKEN.match(source, position):
        position, piece = token.end(), token[0]
        if token["text"] and state.is_text:
            piece = _text(piece, state)
        elif piece == "{":
            outer.append(state)
        elif piece == "}":
            state = outer.pop() if outer else state
        elif token["skip"]:
            state = state._replace(is_text=source.startswith((r"\footnote", r"\shpinst"), position))
        elif token["word"] == "shptxt":  # A text box is not part of the word before it.
            piece = r"\shptxt\par "
        elif token["word"] == "bin":
            position += int(token["value"] or 0)
            piece = ""
        elif token["word"]:
            state = _changed(state, token["word"], token["value"], fonts)
        yield piece


def _changed(state: _State, word: str, value: str, fonts: dict[str, str]) -> _State:
    is_on = value != "0"
    if word == "plain":
        return _State(is_text=state.is_text)
    if word in ("super", "sub", "nosupersub", "up", "dn"):
        script = styles.RAISED if word in ("super", "up") else styles.LOWERED
        return state._replace(script=script if is_on and word != "nosupersub" else "")
    if word == "f":
        return state._replace(font=fonts.get(value, ""))
    return (
        state._replace(is_hidden=is_on)
        if word == "v"
        else state._replace(is_deleted=is_on)
        if word == "deleted"
        else state
    )


def _text(text: str, state: _State) -> str:
    if state.is_hidden or state.is_deleted:
        return "{}"  # It still ends the control word before it.
    if styles.is_symbol_font(state.font):
        text = re.sub(r"\\u(-?\d+) ?(?:\\'\w\w|\?)?", lambda match: chr(int(match[1]) % 0x10000), text)
        text = re.sub(r"\\'([0-9a-fA-F]{2})", lambda match: chr(int(match[1], 16)), text)
        text = _escaped(styles.symbol_text(re.sub(r"\\[a-z]+ ?", " ", text), state.font))
    marks = [style for style in (styles.FIXED * bool(styles.FIXED_FONT.search(state.font)), state.script) if style]
    if styles.FIXED in marks:
        text = re.sub(r"(\\\\)|\\tab\b ?", lambda match: match[1] or "    ", text)
    return _escaped("".join(style[0] for style in marks)) + text + _escaped("".join(style[1] for style in marks[::-1]))
