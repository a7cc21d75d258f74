"""Which words would change their meaning if a negation were dropped."""

from collections.abc import Sequence

from gistnlp.language import Language
from gistnlp.patterns import deferred

_SERIES = deferred(r":| \(?(?:[a-z]|[ivx]+|\d)\) |; n?or ")
"""In a series, a semicolon does not end a negation: `must not (a) sell it; (b) lend it`."""
_ASIDE_MARKS: tuple[str, ...] = (",", "—", "–", "--")


def negation_needs(
    words: Sequence[str], terms: Sequence[list[str]], clauses: Sequence[range], language: Language
) -> list[list[int]]:
    """For each word of a sentence, the words that must be kept with it. `terms` holds each word's lower-case parts.

    A negation needs the first content word after it, past any aside. Every later word needs both, up to a semicolon
    or a `but`: keeping `server` from `Do not restart the server` keeps `not restart`. A comma does not end that,
    since `never, ever restart` is negated too. The earlier words of the negation's clause need both as well.
    """
    needs: list[list[int]] = [[] for _ in words]
    group: list[int] = []  # The latest negations and what they negate. Every word that needs it shares this list.
    negated_from = None  # While a negation waits for its content word, the first place where that may stand.
    rules = language.clause_rules
    is_series = bool(_SERIES.search(" ".join(words)))
    for clause in clauses:
        for place in clause:
            if negated_from is None and not rules.contrasts.isdisjoint(terms[place][:1]):
                group = []
            negates = any(map(language.is_negation, terms[place]))
            if negates or not rules.exceptions.isdisjoint(terms[place]):
                group, negated_from = [*group, place], _after_aside(words, terms, place)
                for earlier in range(clause.start, place) if negates else ():
                    needs[earlier] = group
            elif negated_from is not None and place >= negated_from and any(map(language.is_content, terms[place])):
                group.append(place)
                negated_from = None
            needs[place] = group
            if words[place].endswith(";") and not is_series:
                group, negated_from = [], None
    return needs


def _after_aside(words: Sequence[str], terms: Sequence[list[str]], negation: int) -> int:
    """The place after a negation, or after the aside that follows it: `not, as it happens, elected`."""
    following = range(negation + 1, len(words) - 1)
    closers = _ASIDE_MARKS if words[negation].endswith(_ASIDE_MARKS) and terms[negation] != ["no"] else ()
    if following and words[negation + 1].startswith("("):
        closers = (")", "),")
    return 1 + next((place for place in following if words[place].endswith(closers)), negation)
