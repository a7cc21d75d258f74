"""What is kept of one or more documents."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from gistnlp.documents import Detail, Document
from gistnlp.errors import ConfigurationError
from gistnlp.gist.scoring.ranking import Candidate, Ranking
from gistnlp.gist.scoring.scored_text import ScoredText
from gistnlp.gist.selection import labels
from gistnlp.gist.selection.budget import Budget
from gistnlp.gist.selection.compression import Compression
from gistnlp.gist.selection.draft import Draft, Ledger
from gistnlp.gist.selection.relations import Relations
from gistnlp.options import CutOptions


@dataclass(frozen=True)
class KeptSpan:
    """A kept span: `text[start:end]` of the document with this index, and its score."""

    document: int
    start: int
    end: int
    score: float


@dataclass(frozen=True)
class Selection:
    """The result of `Gist.select`. Sizes are in tokens if the budget was in tokens, and otherwise in words."""

    text: str
    """The kept text of all the documents, ready to put in a prompt. Of several, each is labelled with its title."""
    spans: list[KeptSpan]
    documents: list[str]
    """The kept text of each document, which is empty where nothing of it was kept."""
    size: int
    warnings: list[str]
    """What could not be read or trusted, and why the text is empty if it is."""
    _measure_original: Callable[[], int] = field(repr=False, compare=False)

    @functools.cached_property
    def original_size(self) -> int:
        """The size of all the documents. It is measured when it is first asked for."""
        return self._measure_original()


def select(scored: Sequence[ScoredText], options: CutOptions) -> Selection:
    """The best part of the documents that fits in one budget, with every match of the `keep` patterns."""
    return _Selector(scored, options).selection()


class _Selector:
    def __init__(self, scored: Sequence[ScoredText], options: CutOptions) -> None:
        self._scored, self._options, self._budget = scored, options, Budget(options)
        self._whole = [_whole_text(one.document) for one in scored]
        self._limit = self._budget.limit(self._whole)
        self._relations = [Relations(one.document) for one in scored]
        self._openings = labels.openings(self._relations)
        self._warnings = [_named(one, warning, len(scored)) for one in scored for warning in one.warnings]

    def selection(self) -> Selection:
        options, budget, limit = self._options, self._budget, self._limit
        if not any(self._whole) or (options.threshold is None and budget.total(self._whole, limit) <= limit):
            spans = [span for index, one in enumerate(self._scored) for span in _all_spans(index, one)]
            text = labels.joined(self._openings, self._whole)
            if self._openings[:1] == [labels.UNLABELLED] or budget.measure(text) > limit:
                text = labels.SEPARATOR.join(filter(None, self._whole))
            return self._result(text, spans, self._whole, [] if text else ["There is no text to shorten."])
        patterns = options.patterns()
        self._matches = [
            (index, match.span())
            for (index, one), pattern in itertools.product(enumerate(self._scored), patterns)
            for match in pattern.finditer(one.document.text)
            if match[0].strip()
        ]
        margin = 0.0
        while (selection := self._attempt(margin)).size > limit:
            # Tokens can merge or split where two parts meet, so the whole may cost more than its parts did.
            margin = 2 * margin + selection.size - limit
        return selection

    def _attempt(self, margin: float) -> Selection:
        options, ranking = self._options, Ranking(self._scored)
        probe = self._start(Detail.BARE)
        best = next((one for one in self._candidates(ranking) if probe.group(one)), None)
        compression = self._with_matches(margin) if self._matches else self._with_room_for(best, margin)
        if options.unit == "word" and options.threshold is None:
            compression.add_words()
        else:
            candidates = self._candidates(ranking)
            compression.add_sentences(ranking, candidates, options.unit == "auto", options.threshold is not None)
        return self._written(compression, self._shortfalls(compression, best))

    def _candidates(self, ranking: Ranking) -> Iterator[Candidate]:
        if (threshold := self._options.threshold) is None:
            return iter(ranking)
        probe = self._start(Detail.BARE)
        best = list(itertools.islice(filter(probe.group, ranking), int(self._options.at_least or 0)))
        count = sum(int((one.sentence_scores >= threshold).sum()) for one in self._scored)
        likely = (one for one in ranking if self._scored[one.text].sentence_scores[one.sentence] >= threshold)
        return itertools.chain(best, itertools.islice(likely, count))

    def _start(self, detail: Detail, room: float = math.inf) -> Compression:
        ledger = Ledger(self._budget, detail, self._options.unit == "word", room)
        openings = self._openings if detail > Detail.BARE else [labels.UNLABELLED] * len(self._scored)
        # Each document pays for what sets it apart, and the first does not write that.
        ledger.spent -= self._budget.measure(labels.UNLABELLED if labels.UNLABELLED in openings else labels.SEPARATOR)
        is_alone = len(self._scored) == 1
        drafts = [Draft(one, ledger, text, is_alone) for one, text in zip(self._relations, openings, strict=True)]
        return Compression(self._scored, drafts, ledger, self._options.question is not None)

    def _with_room_for(self, best: Candidate | None, margin: float) -> Compression:
        """Start with the most detail that leaves room for the best sentence, and if possible for its record."""
        full, brief, bare = (self._start(detail, self._limit - margin) for detail in reversed(Detail))
        if best is None:
            return full
        group, relations = bare.group(best), self._relations[best.text]
        wanted = relations.wanted(group[0]) if len(relations.block(group[0]).wants) <= self._limit else []
        whole = [*group, *wanted] if group[0] in wanted else group
        for one, sentences in [(full, whole), (brief, whole), (full, group), (brief, group), (bare, group)]:
            if one.drafts[best.text].price(sentences) <= one.room:
                return one
        return full if full.drafts[best.text].overhead(group[0]) <= self._limit / 3 else bare

    def _with_matches(self, margin: float) -> Compression:
        """Start with the clause around each match. The unit `word` may fall back to the matching words."""
        is_dense = self._options.unit == "word"
        for in_clauses, detail in itertools.product((True, False) if is_dense else (True,), reversed(Detail)):
            compression = self._start(detail)
            compression.add_matches(self._matches, in_clauses)
            if (size := self._written(compression, []).size) <= self._limit:
                compression.set_limit(self._limit - margin)
                return compression
        raise ConfigurationError(
            f"The spans to keep take {size} {self._budget.unit}, with their "
            f"{'negations and units' if is_dense else 'clauses'}, which exceeds the budget of {self._limit}. "
            f"Raise the budget{' or keep less' if is_dense else ', keep less, or use the unit `word`'}."
        )

    def _shortfalls(self, compression: Compression, best: Candidate | None) -> list[str]:
        """Why nothing was kept, or why the best answer was not."""
        options, budget = self._options, f"a budget of {self._limit} {self._budget.unit}"
        is_empty = not any(draft.kept for draft in compression.drafts)
        if best is None and is_empty and options.threshold is not None:
            top = max(one.sentence_scores.max(initial=0) for one in self._scored)
            return [
                f"Nothing seems to answer the question: the best score is {top:.2g}, and the threshold is "
                f"{options.threshold:g}. Lower it, or set at_least to keep the best anyway."
            ]
        if best is None or options.unit == "word":
            return [f"Nothing fits in {budget}."] * is_empty
        alone, draft = self._start(Detail.BARE), compression.drafts[best.text]
        sentence = alone.group(best)[0]
        if not is_empty and (options.question is None or draft.parts(sentence) or sentence in draft.kept):
            return []
        alone.drafts[best.text].add([sentence])
        place, size = draft.document.locate(draft.document.sentences[sentence][0]), self._written(alone, []).size
        remedy = "Raise the budget, or use the unit `auto`." if options.unit == "sentence" else "Raise the budget."
        problem = "Nothing fits" if is_empty else "The best match does not fit"
        warning = f"{problem} in {budget}: the best part, at {place}, takes {size}. {remedy}"
        return [_named(self._scored[best.text], warning, len(self._scored))]

    def _written(self, compression: Compression, warnings: list[str]) -> Selection:
        texts = [draft.written() for draft in compression.drafts]
        spans = [
            KeptSpan(index, *span, self._scored[index].sentence_scores.item(sentence))
            for index, draft in enumerate(compression.drafts)
            for sentence, span in draft.spans()
        ]
        return self._result(
            labels.joined([draft.opening for draft in compression.drafts], texts), spans, texts, warnings
        )

    def _result(self, text: str, spans: list[KeptSpan], documents: list[str], warnings: list[str]) -> Selection:
        original = functools.partial(self._budget.total, self._whole)
        return Selection(text, spans, documents, self._budget.measure(text), self._warnings + warnings, original)


def _named(scored: ScoredText, warning: str, documents: int) -> str:
    name = scored.document.name
    return f"{name}: {warning}" if name and documents > 1 and not warning.startswith(name) else warning


def _whole_text(document: Document) -> str:
    """All that is not hidden, without surrounding white space. Code keeps its indentation."""
    text = document.shown(0, len(document.text)).rstrip()
    stripped = text.lstrip()
    is_code = document.blocks and document.blocks[0].kind.is_verbatim
    return text[text.rfind("\n", 0, len(text) - len(stripped)) + 1 :] if is_code else stripped


def _all_spans(index: int, scored: ScoredText) -> Iterator[KeptSpan]:
    """The spans of a text that is kept whole: its sentences, and what stands between them."""
    document, scores = scored.document, scored.sentence_scores.tolist()
    edges = [0, *itertools.chain.from_iterable(document.sentences), len(document.text)]
    for number, span in enumerate(itertools.pairwise(edges)):
        for start, end in document.visible(*span):
            if number % 2:
                yield KeptSpan(index, start, end, scores[number // 2])
            elif between := document.text[start:end].lstrip():
                yield KeptSpan(index, end - len(between), end - len(between) + len(between.rstrip()), 0.0)
