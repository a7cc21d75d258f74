"""Filling a budget with the best sentences, clauses or words of scored texts."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from gistnlp.gist.scoring.content import content_mask, is_filler
from gistnlp.gist.scoring.scored_text import ScoredText
from gistnlp.gist.selection.budget import Measure, count_words
from gistnlp.gist.selection.clauses import WORD, SentenceParts, overlapping
from gistnlp.gist.selection.draft import Account, Draft
from gistnlp.gist.selection.ranking import EvidenceRanking, SentenceRanking
from gistnlp.language import Span, is_content

Unit = Literal["auto", "sentence", "word"]

_FULL_SHARE = 0.75
"""If less than this fraction of the budget is used, `auto` adds clauses of sentences that do not fit."""
_UNLIMITED = 1 << 50
_MOST_CUTS = 10
_SHORTEST_PART = 4
_HEADING_SHARE = 0.05
"""With a question, the fraction of the budget that headings may take, not counting the best sentence's heading."""
_REST_OF_LINE = re.compile(r"[^\r\n]{0,200}(?<!\s)(?!\S)|")
_START_OF_LINE = re.compile(r"(?<!\S)(?!\s)[^\r\n]*\Z")


class Compression:
    """One attempt to fill a budget. There is no limit until `set_limit`, so text that must be kept is added first."""

    def __init__(self, scored: Sequence[ScoredText], measure: Measure) -> None:
        self._scored, self._limit = scored, math.inf
        self._account = Account(measure, _UNLIMITED)
        self.drafts = [Draft(one.document, self._account) for one in scored]
        self._sentences = [(text, place) for text, one in enumerate(scored) for place in range(len(one.sentences))]
        self._evidence = [one.evidence for one in scored if one.evidence is not None]

    def set_limit(self, limit: int) -> None:
        self._limit = limit
        self._account.room += limit - _UNLIMITED

    def add_matches(self, patterns: Sequence[re.Pattern[str]], in_clauses: bool) -> None:
        """Keep each match in its clause, or else just its words with their negations."""
        for draft, pattern in itertools.product(self.drafts, patterns):
            for span in (match.span() for match in pattern.finditer(draft.text) if match[0].strip()):
                sentences = overlapping(draft.document.sentences, span)
                if not sentences:
                    draft.add_outside(_line_round(draft.text, span))
                for sentence in sentences:
                    if sentence in draft.kept and draft.kept[sentence].words is None:
                        continue
                    if not (parts := draft.parts(sentence)):
                        draft.add(sentence)
                    elif in_clauses:  # A match in a marker or a speaker's name keeps the first clause.
                        draft.add(sentence, parts.with_clauses(overlapping(parts.spans, span) or [0]))
                    else:
                        _add_words(draft, sentence, parts, overlapping(parts.spans, span) or [0])

    def add_evidence(self, threshold: float) -> None:
        for index in EvidenceRanking(self._evidence, threshold):
            text, sentence = self._sentences[index]
            self.drafts[text].add(sentence)

    def add_sentences(self, may_cut: bool) -> None:
        ranking = EvidenceRanking(self._evidence) if self._evidence else SentenceRanking(self._scored)
        for index in ranking if any(draft.kept for draft in self.drafts) else ():
            text, sentence = self._sentences[index]  # A clause to keep reads best inside its sentence.
            if sentence in self.drafts[text].kept and self.drafts[text].add(sentence):
                ranking.take(index)
        supporting = [set() if self._evidence else _supporting_blocks(draft) for draft in self.drafts]
        # Where the best sentence is too long, its clauses say more than a whole one that happens to be short.
        cut_above = self._limit * (1 - _FULL_SHARE if self._evidence else _FULL_SHARE)
        for_headings, is_best = self._limit * (_HEADING_SHARE if self._evidence else 1), True
        left_out: list[tuple[int, int]] = []
        for index in ranking:
            if self._account.room <= 0:
                break
            text, sentence = self._sentences[index]
            draft, written = self.drafts[text], self._scored[text].text[slice(*self._scored[text].sentences[sentence])]
            is_too_long = sentence not in draft.kept and count_words(written) > self._account.room
            if (is_too_long and len(left_out) == _MOST_CUTS) or not _stands_alone(draft, sentence, supporting[text]):
                continue
            is_kept = not is_too_long and draft.add(sentence)
            if not is_kept and len(left_out) < _MOST_CUTS:
                left_out.append((text, sentence))
                is_kept = may_cut and self._account.room >= cut_above and self._add_clauses(text, sentence)
            if is_kept:
                ranking.take(index)
                for_headings -= draft.add_heading(sentence, math.inf if is_best else for_headings)
                is_best = False
        for text, sentence in left_out if may_cut else ():
            if self._account.room > self._limit * (1 - _FULL_SHARE):
                self._add_clauses(text, sentence)
        for text, sentence in left_out if may_cut else ():
            if not any(draft.kept for draft in self.drafts):
                self._add_phrase(text, sentence)

    def add_words(self) -> None:
        places, values = [], []
        for text, (scored, draft) in enumerate(zip(self._scored, self.drafts, strict=True)):
            words = list(_words(draft))
            first, last = scored.token_ranges([span for _, span in words]).T
            mask = content_mask(scored)
            totals, counts = (np.concatenate([[0], one.cumsum()]) for one in (scored.scores * mask, mask))
            places += [(text, *word) for word in words]
            values.append(np.where(counts[last] > counts[first], totals[last] - totals[first], -1))
        ranked, tried = np.concatenate(values), set[tuple[int, int]]()
        for index in np.argsort(-ranked, kind="stable").tolist():
            if self._account.room <= 0 or ranked[index] < 0:
                break
            text, sentence, span = places[index]
            draft = self.drafts[text]
            if parts := draft.parts(sentence):
                _add_words(draft, sentence, parts, overlapping(parts.spans, span))
            elif (text, sentence) not in tried:
                tried.add((text, sentence))
                draft.add(sentence)

    def _add_clauses(self, text: int, sentence: int) -> bool:
        """Add the best clauses of a sentence that fit."""
        draft = self.drafts[text]
        if not (parts := draft.parts(sentence)) or len(parts.clauses) < 2:
            return False
        spans = [(parts.spans[clause[0]][0], parts.spans[clause[-1]][1]) for clause in parts.clauses]
        is_kept = False
        for index in np.argsort(-self._scored[text].totals(spans)[0], kind="stable").tolist():
            words = parts.with_clauses(parts.clauses[index])
            size = sum(count_words(draft.text[start:end]) for start, end in parts.runs(words))
            is_kept |= size >= _SHORTEST_PART and draft.add(sentence, words)
        return is_kept

    def _add_phrase(self, text: int, sentence: int) -> None:
        """Add the best run of words that fits, preferring one that starts and ends where clauses do."""
        draft = self.drafts[text]
        if not (parts := draft.parts(sentence)):
            return
        room = draft.room_for(sentence)
        sizes = [0, *itertools.accumulate(self._account.measure(f" {draft.text[a:b]}") for a, b in parts.spans)]
        scores = [0, *self._scored[text].totals(parts.spans)[0].cumsum().tolist()]
        breaks = {len(parts.spans), *(clause.start for clause in parts.clauses)}

        def value(run: range) -> float:
            ending = 1.0 if run.stop in breaks else 0.7 if any(map(is_content, parts.terms[run[-1]])) else 0.1
            size = sizes[run.stop] - sizes[run.start]
            return (scores[run.stop] - scores[run.start]) * (1.0 if run.start in breaks else 0.5) * ending * size

        pairs = itertools.combinations(range(len(sizes)), 2)
        runs = [range(first, last) for first, last in pairs if sizes[last] - sizes[first] <= room]
        for run in sorted(runs, key=value, reverse=True):
            if len(words := parts.with_negations(run)) == len(run) and draft.add(sentence, words):
                return


def _add_words(draft: Draft, sentence: int, parts: SentenceParts, words: Sequence[int]) -> None:
    """Add single words. These do not read as a sentence, so gaps are marked only where a condition may be lost."""
    if not ((kept := draft.kept.get(sentence)) and (kept.words is None or kept.words.issuperset(words))):
        draft.add(sentence, parts.with_negations(words), is_marked=parts.has_condition)


def _words(draft: Draft) -> Iterator[tuple[int, Span]]:
    """Each word outside code, with its sentence."""
    for sentence in range(len(draft.document.sentences)):
        if draft.block(sentence).kind != "code":
            yield from ((sentence, match.span()) for match in WORD.finditer(draft.text, *draft.content(sentence)))


def _supporting_blocks(draft: Draft) -> set[int]:
    """The blocks that only support others: headings, table headers, and lines that introduce a list."""
    blocks = draft.document.blocks
    found = {index for index, block in enumerate(blocks) if block.kind == "heading"}
    found.update(block.parent for block in blocks if block.parent is not None)
    return found if len(found) < len(blocks) else set()


def _stands_alone(draft: Draft, sentence: int, supporting: set[int]) -> bool:
    start, end = draft.content(sentence)
    if draft.document.sentence_blocks[sentence] in supporting:
        block = draft.block(sentence)
        if block.kind in ("heading", "table") or (end == block.end and not draft.is_finished(sentence)):
            return False
    return not is_filler(draft.text[start:end]) and not draft.is_repeat(sentence)


def _line_round(text: str, span: Span) -> Span:
    """A match with the rest of its line, up to 200 characters on each side."""
    start = _START_OF_LINE.search(text, max(0, span[0] - 200), span[0] + 1)
    end = _REST_OF_LINE.match(text, span[1])
    return start.start() if start else span[0], end.end() if end else span[1]
