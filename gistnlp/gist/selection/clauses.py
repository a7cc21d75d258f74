"""Where a sentence may be cut, and which of its words stay together."""

import itertools
import re
from collections.abc import Iterable

from gistnlp.documents.document import Document, overlapping
from gistnlp.gist.selection.negation import negation_needs
from gistnlp.language import Language, Span
from gistnlp.language.tokens import WORD
from gistnlp.patterns import deferred

_TERM = deferred(r"\d[\d.,]*+|[^\W_]++(?:'[a-z]++)?")
_CLAUSE_END = deferred(r"""(?:[,;:—–，；：]|--)["'”’*_]*$""")

_SHORTEST_CLAUSE = 4
_SIGNS_BETWEEN = frozenset("-–x×")
_SIGN_BEFORE = deferred(r"(?<!\S)[$£€¥<>≤≥±~−] $")


class SentenceParts:
    """The words and clauses of a sentence. A number with its unit, or an atom (such as a link), counts as one word."""

    def __init__(self, document: Document, span: Span) -> None:
        text, self._language, self._rules = document.readable, document.rules, document.rules.clause_rules
        words = _with_atoms([match.span() for match in WORD.finditer(text, *span)], document.atoms(*span))
        self.spans = _with_units(text, words, self._language)
        self._words = [text[start:end] for start, end in self.spans]
        self.terms = [_terms(word) for word in self._words]
        self.clauses = self._clauses()
        self.needs = negation_needs(self._words, self.terms, self.clauses, self._language)
        self.has_condition = bool(self._rules.condition.search(" ".join(itertools.chain(*self.terms))))

    def with_negations(self, words: Iterable[int]) -> set[int]:
        """The given words, plus the negations and other words that they cannot be kept without."""
        found: set[int] = set()
        new = set(words)
        while new:
            found |= new
            new = {needed for word in new for needed in self.needs[word]} - found
        return found

    def with_clauses(self, words: Iterable[int]) -> set[int]:
        """The whole clauses of the words, with the clauses that these depend on."""
        found = set(words)
        while True:
            touched = [index for index, clause in enumerate(self.clauses) if not found.isdisjoint(clause)]
            clauses = {other for index in touched for other in (index, *self._governing(index))}
            grown = self.with_negations(word for index in clauses for word in self.clauses[index])
            if grown == found:
                return found
            found = grown

    def runs(self, words: Iterable[int]) -> list[Span]:
        """The character spans of consecutive runs of these words, in order."""
        groups = itertools.groupby(enumerate(sorted(words)), lambda pair: pair[1] - pair[0])
        runs = [[word for _, word in group] for _, group in groups]
        return [(self.spans[run[0]][0], self.spans[run[-1]][1]) for run in runs]

    def _opener(self, word: int) -> str:
        return self.terms[word][0] if self.terms[word] else ""

    def _clauses(self) -> list[range]:
        starts, depth = [0], 0
        for place, (previous, word) in enumerate(itertools.pairwise(self._words), 1):
            depth = max(0, depth + previous.count("(") - previous.count(")"))
            follows_content = any(
                map(self._language.is_content, self.terms[place - 1])
            )  # No cut in `even if` or `of which`.
            opens = follows_content and self._opener(place) in self._rules.conjunctions and word.islower()
            if not depth and (opens or _CLAUSE_END.search(previous[-4:])):
                starts.append(place)
        clauses: list[range] = []
        for start, stop in itertools.pairwise([*starts, len(self._words)]):
            is_short = stop - start < _SHORTEST_CLAUSE and self._words[start - 1].endswith(",")
            if clauses and is_short and not self._is_subordinate(start) and not self._is_subordinate(clauses[-1].start):
                start = clauses.pop().start  # One more of a series: `claims, losses, costs`.
            clauses.append(range(start, stop))
        return clauses

    def _is_subordinate(self, first_word: int) -> bool:
        return bool(self._words) and self._opener(first_word) in self._rules.subordinators

    def _governing(self, index: int) -> list[int]:
        """The clauses that a clause depends on: the main one, and for a later subordinate one, also its predecessor."""
        clauses = self.clauses
        mains = (place for place, clause in enumerate(clauses) if not self._is_subordinate(clause.start))
        main = next(mains, len(clauses) - 1)
        return [main, index - 1] if index > main and self._is_subordinate(clauses[index].start) else [main]


def _terms(word: str) -> list[str]:
    return _TERM.findall(word.lower().replace("’", "'"))


def _with_atoms(words: list[Span], atoms: list[Span]) -> list[Span]:
    joined = words[:1]
    for start, end in words[1:]:
        if overlapping(atoms, (joined[-1][1], start)):
            start = joined.pop()[0]
        joined.append((start, end))
    return joined


def _with_units(text: str, words: list[Span], language: Language) -> list[Span]:
    """Join each number to its bound, its scale and its unit: `at least $3 billion`, `5 mg per day`."""
    joined: list[Span] = []
    rules = language.clause_rules
    waits = in_amount = False  # Whether the last word expects a scale or a unit, and whether it is part of an amount.
    for place, (start, end) in enumerate(words):
        word = text[start:end].lower()
        terms = _terms(word)
        is_number = any(term in rules.numbers or term[0].isdigit() for term in terms)
        then = text[slice(*words[place + 1])] if place + 1 < len(words) else ""
        links = word == "per" or (
            (word in _SIGNS_BETWEEN or word in rules.between_numbers)
            and (then.lstrip("$£€")[:1].isdigit() or then in rules.numbers)
        )
        is_unit = any(map(language.is_content, terms)) or word[0] in "%°$£€" or terms == ["am"]
        is_joined = (waits and (is_number or is_unit)) or (in_amount and links)
        if is_joined:
            start = joined.pop()[0]
        elif is_number and (bound := _bound(text, words, place, language)):
            first = words[place - len(bound[0].split())][0]
            while joined and joined[-1][1] > first:
                start = joined.pop()[0]
        joined.append((start, end))
        in_amount = (is_number or is_joined) and word.rstrip("*_`")[-1:] not in ",;:.!?)，；："
        waits = in_amount and (is_number or links or word in rules.within_a_unit)
    return joined


def _bound(text: str, words: list[Span], place: int, language: Language) -> re.Match[str] | None:
    """The words or the sign before a number that belong to it."""
    before = "".join(f"{text[start:end].lower()} " for start, end in words[max(0, place - 2) : place])
    return language.clause_rules.before_a_number.search(before) or _SIGN_BEFORE.search(before)
