"""Telling the `Speaker: text` lines of a chat or a meeting from other lines with a colon."""

import re

from gistnlp.language import word_set

_TIME = r"[\[(]?\d[\d/.:, -]{2,22}(?:\s?[AaPp]\.?[Mm]\.?)?[\])]?"
_NAME = r"[#@]?[^\W\d][\w.'’@#|-]{0,30}+(?: (?:(?:van|von|de|der|da|al) )?[^\sa-z:*][^\s:*]{0,30}+){0,3}"
_LABEL = re.compile(
    rf"^[ \t]*+(?:{_TIME}\s(?:- )?)?(?:>> )?[*\[]{{0,2}}({_NAME})[*\]]{{0,2}}[:：]\**[ \t]++(?=\S)", re.MULTILINE
)
_NOT_NAMES = word_set(
    "note notes nb warning caution important tip hint example examples see source sources summary abstract title "
    "author authors date subject from to cc status type version created license licence doi url ps todo error "
    "update usage default returns args step figure table background methods results conclusion conclusions"
)


def speaker_labels(text: str) -> dict[int, int]:
    """Where each turn's line starts, and where its label ends. It is empty unless the text is a conversation."""
    if text.count(":") + text.count("：") < 2:
        return {}
    labels = [label for label in _LABEL.finditer(text) if label[1].split()[0].lower() not in _NOT_NAMES]
    if len(labels) < 2:
        return {}
    speakers = len({label[1] for label in labels})
    lines = sum(1 for line in text.split("\n") if line.strip())
    is_mostly_turns = 2 * len(labels) > lines
    speakers_return = 2 <= speakers <= len(labels) / 2 and 10 * len(labels) >= lines
    return {label.start(): label.end() for label in labels} if is_mostly_turns or speakers_return else {}
