"""Where a sentence may be cut, and which of its words stay together."""

import bisect
import itertools
import re
from collections.abc import Iterable, Sequence

from gistnlp.gist.selection.negation import negation_needs
from gistnlp.language import Span, is_content, word_set

WORD = re.compile(r"[^\s，；：]++[，；：]*+|\S+")
"""Matches a word separated by white space or, in a script without spaces, the text up to a clause mark."""
_TERM = re.compile(r"\d[\d.,]*+|[^\W_]++(?:'[a-z]++)?")
_CLAUSE_END = re.compile(r"""(?:[,;:—–，；：]|--)["'”’*_]*$""")

_CONDITION = re.compile(
    r"\b(?:if|unless|except|excluding|provid(?:ed|ing)|assuming|until|when(?:ever)?|while|where|once|only|otherwise"
    r"|notwithstanding|before|after|subject to|save|long as|in case|in the event|the extent|on condition|other than"
    r"|apart from|but (?:not|for)|^should|^had)\b"
)
_CONJUNCTIONS = word_set("if unless except because although though whereas while when whenever until which but")
"""These open a clause even without a comma."""
_SUBORDINATORS = _CONJUNCTIONS - {"but"} | word_set("""
    who whom whose where since as once provided subject including such after before in on at for with without by from
    to under during despite according following upon given however therefore meanwhile moreover thus also then so
""")
"""A part that starts with one of these is not the main clause."""
_SHORTEST_CLAUSE = 4

_NUMBERS = word_set("""
    zero one two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty sixty
    seventy eighty ninety half hundred thousand million billion trillion dozen lakh crore bn mn
""")
_BETWEEN_NUMBERS = word_set("to and or - – x ×")
_WITHIN_A_UNIT = word_set("per square cubic metric nautical fluid light degrees business working calendar percentage")
_BEFORE_A_NUMBER = re.compile(
    r"(?:\b(?:(?:more|less|fewer|greater) than|at (?:least|most)|up to|over|under|about|nearly|almost|minus|half an?"
    r"|usd|eur|gbp|us\$)|(?<!\S)[$£€¥<>≤≥±~−]) $"
)


class SentenceParts:
    """The words and clauses of a sentence. A number with its unit, or an atom (such as a link), counts as one word."""

    def __init__(self, text: str, span: Span, atoms: Sequence[Span]) -> None:
        self.spans = _with_units(text, _with_atoms([match.span() for match in WORD.finditer(text, *span)], atoms))
        self._words = [text[start:end] for start, end in self.spans]
        self.terms = [_terms(word) for word in self._words]
        self.clauses = self._clauses()
        self.needs = negation_needs(self._words, self.terms, self.clauses)
        self.has_condition = bool(_CONDITION.search(" ".join(itertools.chain(*self.terms))))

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
            follows_content = any(map(is_content, self.terms[place - 1]))  # No cut in `even if` or `of which`.
            opens = follows_content and self._opener(place) in _CONJUNCTIONS and word.islower()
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
        return bool(self._words) and self._opener(first_word) in _SUBORDINATORS

    def _governing(self, index: int) -> list[int]:
        """The clauses that a clause depends on: the main one, and for a later subordinate one, also its predecessor."""
        clauses = self.clauses
        mains = (place for place, clause in enumerate(clauses) if not self._is_subordinate(clause.start))
        main = next(mains, len(clauses) - 1)
        return [main, index - 1] if index > main and self._is_subordinate(clauses[index].start) else [main]


def overlapping(spans: Sequence[Span], span: Span) -> range:
    """The indices of those of the sorted spans that overlap `span`."""
    first = bisect.bisect_right(spans, span[0], key=lambda one: one[1])
    return range(first, bisect.bisect_left(spans, span[1], key=lambda one: one[0]))


def _terms(word: str) -> list[str]:
    return _TERM.findall(word.lower().replace("’", "'"))


def _with_atoms(words: list[Span], atoms: Sequence[Span]) -> list[Span]:
    joined = words[:1]
    for start, end in words[1:]:
        if overlapping(atoms, (joined[-1][1], start)):
            start = joined.pop()[0]
        joined.append((start, end))
    return joined


def _with_units(text: str, words: list[Span]) -> list[Span]:
    """Join each number to its bound, its scale and its unit: `at least $3 billion`, `5 mg per day`."""
    joined: list[Span] = []
    waits = in_amount = False  # Whether the last word expects a scale or a unit, and whether it is part of an amount.
    for place, (start, end) in enumerate(words):
        word = text[start:end].lower()
        terms = _terms(word)
        is_number = any(term in _NUMBERS or term[0].isdigit() for term in terms)
        then = text[slice(*words[place + 1])] if place + 1 < len(words) else ""
        links = word == "per" or (word in _BETWEEN_NUMBERS and (then.lstrip("$£€")[:1].isdigit() or then in _NUMBERS))
        is_unit = any(map(is_content, terms)) or word[0] in "%°$£€" or terms == ["am"]
        is_joined = (waits and (is_number or is_unit)) or (in_amount and links)
        if is_joined:
            start = joined.pop()[0]
        elif is_number and (bound := _BEFORE_A_NUMBER.search(_words_before(text, words, place))):
            first = words[place - len(bound[0].split())][0]
            while joined and joined[-1][1] > first:
                start = joined.pop()[0]
        joined.append((start, end))
        in_amount = (is_number or is_joined) and word.rstrip("*_`")[-1:] not in ",;:.!?)，；："
        waits = in_amount and (is_number or links or word in _WITHIN_A_UNIT)
    return joined


def _words_before(text: str, words: list[Span], place: int) -> str:
    return "".join(f"{text[start:end].lower()} " for start, end in words[max(0, place - 2) : place])
