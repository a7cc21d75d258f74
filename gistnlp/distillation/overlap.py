"""Soft targets from the reference summary alone."""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from overrides import override
from pydantic import Field, NonNegativeFloat

from gistnlp.distillation.salience import Excerpt, Mean, SalienceSource
from gistnlp.language import ENGLISH, word_set

_BEFORE_NOUN = word_set("the a an its their his of in from for with at on by")
_BEFORE_VERB = word_set(
    "to he she they we i you it who has have had was were is are be been will would could can not n't also"
)
_AFTER_VERB = word_set("the a an his their its him them that")
_DOCUMENTS_COUNTED = 15_000


@SalienceSource.register("summary_overlap")
@dataclass(eq=False)
class SummaryOverlap(SalienceSource):
    """The content words that the reference summary uses, in the ENGLISH.singular or the plural. It needs no model.

    With all three settings at 0, every such token weighs the same. Temperature does not apply.

    Args:
        phrase_bonus: Extra weight for a token in a pair of content words that the summary also has.
        noun_bias: The share of the weight that depends on how noun-like the word's neighbours are in the input.
        repeat_discount: Each occurrence is divided by this power of the word's count in the text.
    """

    softens = False

    phrase_bonus: NonNegativeFloat = 1.0
    noun_bias: Annotated[float, Field(ge=0, le=1)] = 0.75
    repeat_discount: NonNegativeFloat = 0.5

    def __post_init__(self) -> None:
        self.as_noun: Counter[str] = Counter()
        self.as_verb: Counter[str] = Counter()

    @override
    def prepare(self, documents: Iterable[Excerpt]) -> None:
        for document in itertools.islice(documents, _DOCUMENTS_COUNTED if self.noun_bias else 0):
            pairs = list(itertools.pairwise(map(str.lower, document.tokens)))
            self.as_noun.update([second for first, second in pairs if first in _BEFORE_NOUN])
            self.as_verb.update([second for first, second in pairs if first in _BEFORE_VERB])
            self.as_verb.update([first for first, second in pairs if second in _AFTER_VERB])

    @override
    def salience(self, documents: Sequence[Excerpt], temperature: float, mean: Mean) -> list[np.ndarray]:
        return list(map(self._weights, documents))

    def _weights(self, document: Excerpt) -> np.ndarray:
        words = list(map(str.lower, document.tokens))
        stems, summary = _content_stems(words), _content_stems(document.tokenizer.tokenize(document.summary.lower()))
        used, phrases = set(summary) - {""}, set(filter(all, itertools.pairwise(summary)))
        in_phrase = [False, *(pair in phrases for pair in itertools.pairwise(stems)), False]
        counts, weights = Counter(words), np.zeros(len(words))
        for index in (index for index, stem in enumerate(stems) if stem in used):
            word = words[index]
            nounness = (self.as_noun[word] + 2) / (self.as_noun[word] + self.as_verb[word] + 2.5)
            bonus = self.phrase_bonus * (in_phrase[index] or in_phrase[index + 1])
            weights[index] = (1 - self.noun_bias * (1 - nounness)) * (1 + bonus) / counts[word] ** self.repeat_discount
        return weights


def _content_stems(words: list[str]) -> list[str]:
    return [ENGLISH.singular(word) if ENGLISH.is_content(word) else "" for word in words]
