"""What is kept of one or more documents."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gistnlp.errors import ConfigurationError
from gistnlp.gist.scoring.scored_text import ScoredText
from gistnlp.gist.selection.budget import Budget, Measure
from gistnlp.gist.selection.compression import Compression, Unit
from gistnlp.gist.selection.draft import Run
from gistnlp.language import Span

_BETWEEN_DOCUMENTS = "\n\n"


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
    """The kept text of all the documents, ready to put in a prompt."""
    spans: list[KeptSpan]
    documents: list[str]
    """The kept text of each document, which is empty where nothing of it was kept."""
    size: int
    original_size: int


def select(scored: Sequence[ScoredText], budget: Budget, unit: Unit, keep: Sequence[re.Pattern[str]]) -> Selection:
    """The best part of the documents that fits in one budget, with every match of the `keep` patterns."""
    measure = budget.measure()
    whole = [one.text[slice(*_trimmed(one))] for one in scored]
    original_size = measure(_joined(whole))
    limit = budget.limit(original_size)
    if not any(whole) or (original_size <= limit and budget.threshold is None):
        spans = [span for index, one in enumerate(scored) for span in _all_spans(index, one)]
        return Selection(_joined(whole), spans, whole, original_size, original_size)
    margin = 0
    while True:
        compression = _with_matches(scored, budget, unit, keep, measure, limit)
        if budget.threshold is not None:
            compression.add_evidence(budget.threshold)
            return _selection(scored, compression, measure, original_size)
        compression.set_limit(limit - margin)
        if unit == "word":
            compression.add_words()
        else:
            compression.add_sentences(may_cut=unit == "auto")
        selection = _selection(scored, compression, measure, original_size)
        if selection.size <= limit:
            return selection
        # Tokens can merge or split where two parts meet, so the whole may cost more than its parts did.
        margin = 2 * margin + selection.size - limit


def _with_matches(
    scored: Sequence[ScoredText],
    budget: Budget,
    unit: Unit,
    keep: Sequence[re.Pattern[str]],
    measure: Measure,
    limit: int,
) -> Compression:
    """Start a compression with the clause around each match. The unit `word` may fall back to the matching words."""
    for in_clauses in (True, False) if unit == "word" else (True,):
        compression = Compression(scored, measure)
        compression.add_matches(keep, in_clauses)
        size = _selection(scored, compression, measure, 0).size if keep else 0
        if size <= limit or budget.threshold is not None:
            return compression
    raise ConfigurationError(
        f"The spans to keep take {size} {'words' if budget.tokens is None else 'tokens'}, with their "
        f"{'negations and units' if unit == 'word' else 'clauses'}, which exceeds the budget of {limit}. "
        f"Raise the budget{' or keep less' if unit == 'word' else ', keep less, or use the unit `word`'}."
    )


def _selection(scored: Sequence[ScoredText], compression: Compression, measure: Measure, original: int) -> Selection:
    documents, spans = [], list[KeptSpan]()
    for index, (one, draft) in enumerate(zip(scored, compression.drafts, strict=True)):
        runs = draft.runs()
        documents.append(draft.written(runs))
        spans += _kept_spans(index, one, runs)
    text = _joined(documents)
    return Selection(text, spans, documents, measure(text), original)


def _kept_spans(index: int, scored: ScoredText, runs: list[Run]) -> Iterator[KeptSpan]:
    """A span for each run, with its sentence's score. A marker or a speaker joins the run that it touches."""
    prefix_start = None
    for run, following in zip(runs, [*runs[1:], None], strict=False):
        if run.is_prefix and following and following.start == run.end:
            prefix_start = run.start
        elif size := len(scored.text[run.start : run.end].rstrip()):
            score = 0.0 if run.sentence is None else float(scored.sentence_scores[run.sentence])
            yield KeptSpan(index, run.start if prefix_start is None else prefix_start, run.start + size, score)
            prefix_start = None


def _all_spans(index: int, scored: ScoredText) -> Iterator[KeptSpan]:
    """The spans of a text that is kept whole: its sentences, and what stands between them."""
    runs = [Run(*span, sentence) for sentence, span in enumerate(scored.sentences)]
    for start, end in zip([0, *(run.end for run in runs)], [*(run.start for run in runs), None], strict=True):
        if between := scored.text[start:end].lstrip():
            end = len(scored.text) if end is None else end
            runs.append(Run(end - len(between), end, None))
    return _kept_spans(index, scored, sorted(runs, key=lambda run: run.start))


def _trimmed(scored: ScoredText) -> Span:
    """The span of the text without surrounding white space. Code keeps its indentation."""
    start, blocks = len(scored.text) - len(scored.text.lstrip()), scored.document.blocks
    return min(start, blocks[0].start) if blocks and blocks[0].kind == "code" else start, len(scored.text.rstrip())


def _joined(documents: Sequence[str]) -> str:
    return _BETWEEN_DOCUMENTS.join(filter(None, documents))
