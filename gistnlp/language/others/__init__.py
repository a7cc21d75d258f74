"""The built-in languages other than English. Each is an `Entry` of word lists, under its ISO 639-1 code."""

import functools

import Stemmer

from gistnlp.language.language import Language
from gistnlp.language.others import asian_and_african, eastern, western
from gistnlp.language.others.entry import Entry
from gistnlp.language.rules import SentenceRules, word_set

ENTRIES = western.ENTRIES | eastern.ENTRIES | asian_and_african.ENTRIES


@functools.cache
def _built(code: str) -> Language:
    # Imported here, so that English does not wait for them.
    from gistnlp.language.others.spaced import Korean, Spaced, Turkish, Vietnamese
    from gistnlp.language.others.unspaced import Chinese, Japanese, Thai

    bases = {"ja": Japanese, "ko": Korean, "th": Thai, "tr": Turkish, "vi": Vietnamese, "zh": Chinese}
    entry = ENTRIES[code]
    stop_words = word_set(f"{entry.stop_words} {entry.negations}")
    attributes = {
        "stemmer": entry.stemmer if entry.stemmer in Stemmer.algorithms() else None,  # Older versions lack a few.
        "stop_words": stop_words,
        "negations": word_set(entry.negations),
        "sentence_rules": SentenceRules(
            word_set(entry.titles), word_set(entry.short_forms), openers=stop_words, has_ordinals=entry.has_ordinals
        ),
        "__reduce__": lambda self: (_built, (code,)),
    }
    language: Language = type(entry.name, (bases.get(code, Spaced),), attributes)()
    return language


def _register(code: str, entry: Entry) -> None:
    @Language.register(code)
    def language() -> Language:
        return _built(code)

    language.__doc__ = f"{entry.name}."


for _code, _entry in ENTRIES.items():
    _register(_code, _entry)
