"""Choosing the style editor's edits."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from gistnlp.generation import Hypothesis
from gistnlp.language import Span
from gistnlp.models.style.editor.text import Edit, Sentence, may_delete
from gistnlp.registry import Configurable

_SENTENCES_AT_ONCE = 32
_USUAL_GAIN = 2.0
"""About how much one edit adds to the log-odds of the target style."""


class Gap(NamedTuple):
    """A span of a sentence's ids, to be filled in a style."""

    ids: list[int]
    span: Span
    style: int


Classify = Callable[[list[list[int]]], np.ndarray]
"""From sentences' ids to their logits, as (sentences, styles)."""
Fill = Callable[[list[Gap]], list[list[Hypothesis]]]
"""The candidates for each gap."""


def log_odds(logits: np.ndarray, style: int) -> np.ndarray:
    """Of one style against all others, along the last axis."""
    return logits[..., style] - np.logaddexp.reduce(np.delete(logits, style, -1), -1)


@dataclass(eq=False)
class Draft:
    """A sentence of `text` on its way to the style `target`."""

    text: str
    sentence: Sentence
    target: int
    logits: np.ndarray
    marked: list[int] = field(default_factory=list)
    """The words that are still to be tried, with the likeliest to carry the style first."""

    @property
    def log_odds(self) -> float:
        return float(log_odds(self.logits, self.target))


Fluency = Callable[[Draft, list[Edit]], np.ndarray]
"""The log-probability of a sentence after each of these edits."""


@dataclass(kw_only=True)
class EditSearch(Configurable):
    """Edits each sentence that speaks against the target style, and then more until the whole text is in that style.

    An edit's score is its log-probability under the infiller, plus `style_weight` times what it adds to the
    classifier's log-odds of the target style, less `word_cost` for each word that it replaces. If the editor has a
    `backbone`, the best few edits also get `fluency_weight` times their sentence's log-probability under it.

    Args:
        confidence: Editing stops once the classifier gives the whole text this probability of the target style.
        tolerance: A sentence is always edited if its log-odds of the target style are this far below 0.
        style_weight: A higher one changes the style more often, and writes less fluent text.
        word_cost: A higher one keeps more of the text.
        least_gain: An edit must add this much to the log-odds.
        marked_words: How many of a sentence's marked words are tried for each edit.
        max_edits: The most edits in one sentence.
        fluency_weight: A higher one gives the backbone more say. At 0, it is not run.
        reranked: How many of the best edits the backbone chooses among.
    """

    confidence: Annotated[float, Field(ge=0.5, lt=1)] = 0.95
    tolerance: NonNegativeFloat = 1.0
    style_weight: PositiveFloat = 2.0
    word_cost: NonNegativeFloat = 1.0
    least_gain: PositiveFloat = 0.3
    marked_words: PositiveInt = 2
    max_edits: PositiveInt = 3
    fluency_weight: NonNegativeFloat = 0.5
    reranked: PositiveInt = 6

    @property
    def _goal(self) -> float:
        return math.log(self.confidence / (1 - self.confidence))

    def run(
        self, texts: Sequence[Sequence[Draft]], classify: Classify, fill: Fill, fluency: Fluency | None = None
    ) -> None:
        """Add edits to the sentences of each text. A round makes at most one in each sentence."""
        while chosen := [draft for drafts in texts if drafts for draft in self._to_edit(drafts)]:
            for start in range(0, len(chosen), _SENTENCES_AT_ONCE):
                self._edit(chosen[start : start + _SENTENCES_AT_ONCE], classify, fill, fluency)

    def _to_edit(self, drafts: Sequence[Draft]) -> list[Draft]:
        editable = [draft for draft in drafts if draft.marked and len(draft.sentence.edits) < self.max_edits]
        if contrary := [draft for draft in editable if draft.log_odds < -self.tolerance]:
            return contrary
        missing = self._goal - log_odds(np.sum([draft.logits for draft in drafts], 0), drafts[0].target)
        return sorted(editable, key=lambda draft: draft.log_odds)[: max(0, math.ceil(missing / _USUAL_GAIN))]

    def _edit(self, drafts: Sequence[Draft], classify: Classify, fill: Fill, fluency: Fluency | None) -> None:
        proposals = self._proposals(drafts, fill)
        logits = classify([draft.sentence.edited(edit) for draft in drafts for edit, _ in proposals[draft]])
        ends = np.cumsum([len(proposals[draft]) for draft in drafts])
        for draft, own in zip(drafts, np.split(logits, ends[:-1]), strict=True):
            odds = log_odds(own, draft.target)
            scores = np.array([score for _, score in proposals[draft]]) + self.style_weight * odds.clip(max=self._goal)
            if len(useful := np.flatnonzero(odds >= draft.log_odds + self.least_gain)):
                if fluency and self.fluency_weight:
                    useful = useful[np.argsort(-scores[useful], kind="stable")[: self.reranked]]
                    scores[useful] += self.fluency_weight * fluency(draft, [proposals[draft][one][0] for one in useful])
                best = useful[scores[useful].argmax()]
                draft.sentence.edits.append(proposals[draft][best][0])
                draft.logits = own[best]
                draft.marked = [word for word in draft.marked if draft.sentence.is_free(word, word)]
            else:
                draft.marked = draft.marked[self.marked_words :]

    def _proposals(self, drafts: Sequence[Draft], fill: Fill) -> dict[Draft, list[tuple[Edit, float]]]:
        """Each sentence's possible edits, with their scores before the classifier has seen them."""
        spans = [(draft, span) for draft in drafts for span in dict.fromkeys(self._spans(draft))]
        gaps = [Gap(draft.sentence.edited(), draft.sentence.place(*span), draft.target) for draft, span in spans]
        proposals: dict[Draft, list[tuple[Edit, float]]] = {draft: [] for draft in drafts}
        for (draft, (first, last)), fillings in zip(spans, fill(gaps) if gaps else [], strict=True):
            proposals[draft] += [
                (Edit(first, last, tokens), score - self.word_cost * (last + 1 - first))
                for tokens, score in fillings
                if tokens or may_delete(draft.text, draft.sentence, first)
            ]
        return proposals

    def _spans(self, draft: Draft) -> Iterator[Span]:
        for word in draft.marked[: self.marked_words]:
            yield from draft.sentence.spans_around(word)
