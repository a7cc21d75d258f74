"""The form in which a language is listed."""

from typing import NamedTuple


class Entry(NamedTuple):
    """The words of each list are separated by spaces, and are split only when the language is first used."""

    name: str
    stemmer: str | None
    """The name of its Snowball algorithm."""
    negations: str
    stop_words: str
    titles: str = ""
    """Abbreviations that never end a sentence."""
    short_forms: str = ""
    """Abbreviations that end a sentence only before a function word in capitals."""
    has_ordinals: bool = False
    """Whether a full stop after a number can make it an ordinal."""
