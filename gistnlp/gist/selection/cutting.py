"""Keeping part of a sentence: its best clauses, one phrase, or single words."""

import itertools
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from gistnlp.documents.document import overlapping
from gistnlp.gist.scoring.content import content_mask
from gistnlp.gist.scoring.scored_text import ScoredText
from gistnlp.gist.selection.budget import count_words
from gistnlp.gist.selection.draft import Draft
from gistnlp.language import Span
from gistnlp.language.tokens import WORD

_SHORTEST_PART = 4
_MOST_PHRASES = 50


def add_clauses(scored: ScoredText, draft: Draft, sentence: int) -> bool:
    """Add the best clauses of a sentence that fit."""
    if not (parts := draft.parts(sentence)) or len(parts.clauses) < 2:
        return False
    spans = [(parts.spans[clause[0]][0], parts.spans[clause[-1]][1]) for clause in parts.clauses]
    is_kept = False
    for index in np.argsort(-scored.totals(spans)[0], kind="stable").tolist():
        words = parts.with_clauses(parts.clauses[index])
        size = sum(count_words(scored.text[start:end]) for start, end in parts.runs(words))
        is_kept |= size >= _SHORTEST_PART and draft.add_words(sentence, words)
    return is_kept


def add_phrase(scored: ScoredText, draft: Draft, sentence: int, room: float, measure: Callable[[str], int]) -> bool:
    """Add the best run of words that fits in `room`, preferring one that starts and ends where clauses do."""
    if not (parts := draft.parts(sentence)):
        return False
    document = scored.document
    sizes = [0, *itertools.accumulate(measure(f" {document.shown(*span)}") for span in parts.spans)]
    scores = [0, *scored.totals(parts.spans)[0].cumsum().tolist()]
    breaks = {len(parts.spans), *(clause.start for clause in parts.clauses)}

    def value(run: range) -> float:
        ending = (
            1.0 if run.stop in breaks else 0.7 if any(map(document.rules.is_content, parts.terms[run[-1]])) else 0.1
        )
        size = sizes[run.stop] - sizes[run.start]
        return (scores[run.stop] - scores[run.start]) * (1.0 if run.start in breaks else 0.5) * ending * size

    pairs = itertools.combinations(range(len(sizes)), 2)
    runs = sorted(
        (range(first, last) for first, last in pairs if sizes[last] - sizes[first] <= room), key=value, reverse=True
    )
    phrases = (words for run in runs if len(words := parts.with_negations(run)) == len(run))
    return any(draft.add_words(sentence, words) for words in itertools.islice(phrases, _MOST_PHRASES))


def add_single_words(scored: Sequence[ScoredText], drafts: Sequence[Draft], has_room: Callable[[], bool]) -> None:
    """Add the highest-scoring words. Gaps between them are marked only where a condition may be lost."""
    places, values = [], []
    for one, draft in zip(scored, drafts, strict=True):
        words = list(_words(draft))
        first, last = one.token_ranges([span for _, span in words]).T
        mask = content_mask(one)
        totals, counts = (np.concatenate([[0], array.cumsum()]) for array in (one.scores * mask, mask))
        places += [(draft, *word) for word in words]
        values.append(np.where(counts[last] > counts[first], totals[last] - totals[first], -1))
    ranked, tried = np.concatenate(values), set[tuple[Draft, int]]()
    for index in np.argsort(-ranked, kind="stable").tolist():
        if not has_room() or ranked[index] < 0:
            break
        draft, sentence, span = places[index]
        if parts := draft.parts(sentence):
            chosen, kept = overlapping(parts.spans, span), draft.kept.get(sentence)
            if not (kept and (kept.words is None or kept.words.issuperset(chosen))):
                draft.add_words(sentence, parts.with_negations(chosen), parts.has_condition)
        elif (draft, sentence) not in tried:
            tried.add((draft, sentence))
            draft.add([sentence])


def _words(draft: Draft) -> Iterator[tuple[int, Span]]:
    """Each word, with its sentence. Those of headings, asides and prose's code are left out."""
    relations, document = draft.relations, draft.document
    for sentence in range(relations.size):
        block = relations.block(sentence)
        is_label = block.leads and not block.kind.split
        if not (is_label or block.is_aside or (block.kind.is_verbatim and document.is_prose)):
            yield from (
                (sentence, word.span()) for word in WORD.finditer(document.readable, *relations.content(sentence))
            )
