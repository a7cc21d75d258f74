"""The word lists and patterns with which a `Language` refines each step. Every one may be left empty."""

import re
from dataclasses import dataclass

Words = frozenset[str]

_NOTHING = re.compile("(?!)")


def word_set(words: str) -> Words:
    """The set of the space-separated words in a string."""
    return frozenset(words.split())


@dataclass(frozen=True)
class SentenceRules:
    """Where a full stop or a line break does not end a sentence."""

    titles: Words = frozenset()
    """Abbreviations that never end a sentence."""
    short_forms: Words = frozenset()
    """Abbreviations that end a sentence only before one of the `openers`."""
    before_a_number: Words = frozenset()
    labels: Words = frozenset()
    """A letter or a number after one of these is neither an initial nor a list marker."""
    openers: Words = frozenset()
    open_line: re.Pattern[str] = _NOTHING
    """Matches the end of a line that cannot end a sentence, however short it is."""
    has_ordinals: bool = False
    """Whether a number with a full stop, as in `am 3. Mai`, ends a sentence only before one of the `openers`."""


@dataclass(frozen=True)
class ClauseRules:
    """Where a sentence may be cut, and which of its words stay together."""

    conjunctions: Words = frozenset()
    """These open a clause even without a comma."""
    subordinators: Words = frozenset()
    """A part that starts with one of these is not the main clause."""
    contrasts: Words = frozenset()
    """These end the scope of a negation."""
    exceptions: Words = frozenset()
    """These reverse what follows them, and leave what comes before as it is."""
    condition: re.Pattern[str] = _NOTHING
    numbers: Words = frozenset()
    between_numbers: Words = frozenset()
    within_a_unit: Words = frozenset()
    before_a_number: re.Pattern[str] = _NOTHING


@dataclass(frozen=True)
class AnswerKind:
    """A pattern that is found in the questions for one kind of answer, and English words that are typical of it."""

    question: re.Pattern[str]
    answers: str = ""


@dataclass(frozen=True)
class DiscourseRules:
    """How a sentence relates to the text around it."""

    fillers: Words = frozenset()
    pronoun: re.Pattern[str] = _NOTHING
    """Matches the start of a sentence whose subject is named in the one before."""
    connective: re.Pattern[str] = _NOTHING
    """Matches the start of a sentence that continues the argument of the one before."""
    qualification: re.Pattern[str] = _NOTHING
    """Matches the start of a sentence that limits the one before."""
    correction: re.Pattern[str] = _NOTHING
    """Is found in a sentence that withdraws the one before."""
    announces_the_point: re.Pattern[str] = _NOTHING
    announces_a_list: re.Pattern[str] = _NOTHING
    """Is found in a finished sentence, or a heading, that the list beneath it cannot be read without."""
    opens_conditions: re.Pattern[str] = _NOTHING
    asks_about_trouble: Words = frozenset()
    """Stems with which a question asks for whatever went wrong."""
    names_a_run: Words = frozenset()
    """Stems that, in such a question, only name what the whole log is about."""
    answer_kinds: tuple[AnswerKind, ...] = ()
    """What a question may ask for: an amount, a time, a person, a place, a reason, a way, and a yes or a no."""


@dataclass(frozen=True)
class PhraseRules:
    """Which words may be part of a key phrase."""

    never_alone: Words = frozenset()
    no_topic: Words = frozenset()
    stressed: Words = frozenset()
    """In capitals these function words are emphasis, where others, such as `WHO`, are names."""
    no_noun: re.Pattern[str] = _NOTHING
    """Matches a word that cannot end a phrase."""
