"""Filling a budget with the best sentences of scored texts, and with what these need."""

import heapq
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence

from gistnlp.documents import Detail
from gistnlp.documents.document import overlapping
from gistnlp.gist.scoring.content import is_filler
from gistnlp.gist.scoring.ranking import Candidate, Ranking
from gistnlp.gist.scoring.scored_text import ScoredText
from gistnlp.gist.selection.budget import count_words
from gistnlp.gist.selection.cutting import add_clauses, add_phrase, add_single_words
from gistnlp.gist.selection.draft import Draft, Ledger
from gistnlp.language import Span

_FULL_SHARE = 0.75
"""If less than this fraction of the budget is used, `auto` adds clauses of sentences that do not fit."""
_MOST_CUTS = 10
_MOST_FAILURES = 300
"""Filling stops once this many sentences in a row, each short enough by itself, do not fit with what they need."""
_OUTLINE_SHARE = 0.1
"""Without a question, a function or a change is kept whole if it takes at most this share of the budget."""
_PART_SHARE = 0.1
"""A record or a function that scores less than this share of the best is kept whole or not at all."""
_MARK_WORDS = 6
"""A line may replace a mark, and so cost this much less than its own words."""
# Chosen on the development sets of evidence and of summaries.
_LEANING, _FOLLOWING, _FADING = 0.5, 0.2, 0.9
"""A kept sentence passes the first share of its value to a neighbour that it leans on. In a section, the best sentence
passes the second to the next one, where an answer often goes on, and that passes the third to each further one."""
_SUMMARY_LEANING, _SUMMARY_EXTRA_WORDS, _HEADING_COST = 0.7, 20, 2.5


class Compression:
    """One attempt to fill a budget."""

    def __init__(self, scored: Sequence[ScoredText], drafts: list[Draft], ledger: Ledger, has_question: bool) -> None:
        self._scored, self.drafts, self._ledger, self._has_question = scored, drafts, ledger, has_question
        self._brought: list[tuple[float, int, int, float]] = []  # A heap of neighbours, with the share they pass on.

    @property
    def room(self) -> float:
        return self._ledger.room - self._ledger.spent

    def set_limit(self, limit: float) -> None:
        self._ledger.room = limit

    def add_matches(self, matches: Iterable[tuple[int, Span]], in_clauses: bool) -> None:
        """Keep each match in its clause, or else just its words with their negations."""
        for text, span in matches:
            draft = self.drafts[text]
            for sentence in overlapping(draft.document.sentences, span):
                if not (parts := draft.parts(sentence)) or not parts.spans:
                    draft.add([sentence])
                    continue
                words = overlapping(parts.spans, span) or [0]  # A match in a speaker's name keeps the first clause.
                if in_clauses:
                    draft.add_words(sentence, parts.with_clauses(words))
                else:
                    draft.add_words(sentence, parts.with_negations(words), parts.has_condition)

    def add_words(self) -> None:
        add_single_words(self._scored, self.drafts, lambda: self.room > 0)

    def group(self, candidate: Candidate) -> list[int]:
        """The sentences to keep for a candidate, or none if it cannot stand: a filler, a repeat, a bare heading."""
        draft, sentence, scored = self.drafts[candidate.text], candidate.sentence, self._scored[candidate.text]
        relations = draft.relations
        if relations.only_introduces(sentence):
            introduced = relations.introduced(sentence) if self._has_question or relations.block(sentence).wants else []
            # Where the kept text does without its headings, one heading would seem to be that of all the rest.
            own = [sentence] if relations.block(sentence).kind.split or self._ledger.detail > Detail.BARE else []
            if any(map(draft.is_whole, introduced)):
                return own if self._has_question else []
            return [max(introduced, key=scored.sentence_scores.item), *own] if introduced else []
        is_empty = relations.block(sentence).kind.split and is_filler(relations.wording(sentence), draft.document.rules)
        return [] if is_empty or draft.is_repeat(sentence) else [sentence]

    def add_sentences(
        self, ranking: Ranking, candidates: Iterable[Candidate], may_cut: bool, is_selective: bool
    ) -> None:
        """Add candidates in order. If `is_selective`, there is a threshold, and so no need to fill the budget."""
        for text, draft in enumerate(self.drafts):  # A clause to keep reads best inside its sentence.
            for sentence in sorted(draft.kept, key=self._scored[text].sentence_scores.item, reverse=True):
                if draft.add([sentence]):
                    ranking.take(text, sentence)
        limit, failures, is_best = self._ledger.room, 0, True
        # Where the best sentence is too long, its clauses say more than a whole one that happens to be short.
        cut_above = limit * (1 - _FULL_SHARE if self._has_question else _FULL_SHARE)
        left_out: list[Candidate] = []
        least_for_part = 0.0
        for candidate, passed_on in self._with_neighbours(candidates, 0 if is_selective else _FOLLOWING):
            if self.room <= 0 or failures > _MOST_FAILURES:
                break
            draft = self.drafts[candidate.text]
            is_too_long = self._is_too_long(draft, candidate.sentence)
            if (is_too_long and len(left_out) == _MOST_CUTS) or not (group := self.group(candidate)):
                continue
            if not self._has_question and left_out and draft.relations.block(group[0]).is_aside:
                continue
            is_kept = not is_too_long and self._add(draft, group, is_best, candidate.value < least_for_part)
            if not is_kept and len(left_out) < _MOST_CUTS and not draft.relations.corrections(group[0]):
                left_out.append(candidate := candidate._replace(sentence=group[0]))
                if may_cut and self.room >= cut_above:
                    is_kept = self._cut(candidate, in_phrase=is_best and self._has_question)
            if is_kept:
                least_for_part = least_for_part or candidate.value * _PART_SHARE * self._has_question
                ranking.take(candidate.text, group[0])
                self._bring(candidate._replace(sentence=group[0]), passed_on)
            failures, is_best = 0 if is_kept else failures + (not is_too_long), is_best and not is_kept
        for candidate in left_out if may_cut else ():
            if self.room > limit * (1 - _FULL_SHARE):
                self._cut(candidate, in_phrase=False)
        for candidate in left_out if may_cut else ():
            if not any(draft.kept for draft in self.drafts):
                self._cut(candidate, in_phrase=True)

    def _with_neighbours(self, candidates: Iterable[Candidate], following: float) -> Iterator[tuple[Candidate, float]]:
        """The candidates, and in their turn the neighbours that kept sentences bring."""
        following *= self._has_question
        for candidate in itertools.chain(candidates, [Candidate(-math.inf, -1, -1)]):
            if is_put_off := candidate.text >= 0 and (share := self._own_share(candidate)) < 1:
                heapq.heappush(self._brought, (-candidate.value * share, candidate.text, candidate.sentence, 0.0))
            while self._brought and -self._brought[0][0] >= candidate.value:
                value, text, sentence, passed_on = heapq.heappop(self._brought)
                yield Candidate(-value, text, sentence), passed_on
            if candidate.text >= 0 and not is_put_off:
                yield candidate, following * (self._ledger.spent <= 0)  # Only until something is kept.

    def _own_share(self, candidate: Candidate) -> float:
        """In a summary, a sentence is worth less if it opens another section, whose headings take up room."""
        draft, sentence = self.drafts[candidate.text], candidate.sentence
        if self._has_question or not draft.document.is_prose or draft.relations.block(sentence).heading is None:
            return 1
        headings = sum(count_words(draft.relations.wording(one)) + 1 for one in draft.missing_headings(sentence))
        own = count_words(draft.relations.wording(sentence)) + _SUMMARY_EXTRA_WORDS
        return own / (own + _HEADING_COST * headings)

    def _bring(self, kept: Candidate, passed_on: float) -> None:
        draft = self.drafts[kept.text]
        if not draft.relations.block(kept.sentence).kind.split:
            return
        for sentence in draft.relations.leans_on(kept.sentence):
            if not draft.is_whole(sentence):
                heapq.heappush(
                    self._brought,
                    (-kept.value * (_LEANING if self._has_question else _SUMMARY_LEANING), kept.text, sentence, 0.0),
                )
        if passed_on and (later := draft.relations.following(kept.sentence)) is not None:
            heapq.heappush(self._brought, (-kept.value * passed_on, kept.text, later, _FADING))

    def _is_too_long(self, draft: Draft, sentence: int) -> bool:
        """A quick test, which spares measuring most sentences once the budget is nearly full."""
        start, end = draft.relations.content(sentence)
        return (
            sentence not in draft.kept
            and end - start > self.room
            and (
                count_words(draft.document.shown(start, end)) > self.room + _MARK_WORDS * (not draft.document.is_prose)
            )
        )

    def _add(self, draft: Draft, group: list[int], is_best: bool, is_weak: bool) -> bool:
        """Add a sentence with whatever withdraws it, and then with what its block wants."""
        sentence, relations = group[0], draft.relations
        if draft.is_whole(sentence) and len(group) == 1:
            return True
        if (corrections := relations.corrections(sentence)) and not draft.add([*group, *corrections]):
            return draft.add(corrections) or draft.add(corrections[-1:]) or (is_best and draft.add(group))
        block, count = relations.block(sentence), len(draft.added)
        wanted = relations.wanted(sentence) if len(block.wants) <= self.room else []
        is_outline = not (self._has_question or block.kind.holds or draft.document.is_prose)
        most = self._ledger.room * _OUTLINE_SHARE if is_outline else math.inf
        if not (sentence in wanted and draft.add([*group, *wanted], most)):
            if (is_weak and isinstance(block.wants, range) and block.wants) or not draft.add(group):
                return False
            if wanted and sentence not in wanted:
                draft.add(wanted, most=self.room / 2)
        draft.bridge(draft.added[count:])
        return True

    def _cut(self, candidate: Candidate, in_phrase: bool) -> bool:
        scored, draft, sentence = self._scored[candidate.text], self.drafts[candidate.text], candidate.sentence
        if add_clauses(scored, draft, sentence):
            return True
        return in_phrase and add_phrase(
            scored, draft, sentence, self.room - draft.overhead(sentence), self._ledger.budget.measure
        )
