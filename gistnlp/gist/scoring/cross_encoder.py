"""Scoring each sentence with a cross-encoder, which reads it together with the question."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from gistnlp.documents import Document
from gistnlp.gist.scoring.network import Arrays, Network
from gistnlp.gist.scoring.scored_text import ScoredText, sigmoid
from gistnlp.gist.scoring.scorer import Scorer
from gistnlp.language.tokens import without_surrogates

_CHARACTERS_PER_SUBWORD = 10
"""More than any language has. No more of a long sentence is tokenised than could fit at this rate."""


class CrossEncoderScorer(Scorer):
    """Reads every sentence, so it is slow on a whole text, and is meant as the second stage of a `Cascade`.

    Each pair is read by itself. In int8, a batch would make a sentence's score depend on the others in it.

    Args:
        tokenizer: The contents of a tokenizer.json, of any kind.
        max_length: The most subwords in a pair. The longer of the two texts is cut to fit.
        network: Takes `ids` and `types`, each (1, length), and gives `logits`, (1,).
    """

    def __init__(self, tokenizer: str, max_length: int, network: Network) -> None:
        from tokenizers import Tokenizer

        self.description: dict[str, Any] = {"tokenizer": tokenizer, "max_length": max_length}
        self.network, self._characters = network, max_length * _CHARACTERS_PER_SUBWORD
        self._tokenizer = Tokenizer.from_str(tokenizer)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(max_length)
        self._tokenizer.encode_special_tokens = True  # `[SEP]` in a user's text stays text.

    @classmethod
    def from_description(cls, description: Mapping[str, Any], network: Network) -> Self:
        """The scorer of an exported cross-encoder."""
        return cls(description["tokenizer"], description["max_length"], network)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_description, (self.description, self.network)

    def score(self, documents: Sequence[Document], question: str | None = None) -> list[ScoredText]:
        results = []
        for one in documents:
            logits = [self.logit(question or "", one.readable[start:end]) for start, end in one.sentences]
            results.append(ScoredText(one, evidence=sigmoid(np.array(logits))))
        return results

    def logit(self, question: str, text: str) -> float:
        """The logit that a text answers a question."""
        return float(self.network(self.inputs(question, text))["logits"][0])

    def inputs(self, question: str, text: str) -> Arrays:
        """What the network takes for a pair."""
        question, text = (without_surrogates(one[: self._characters]) for one in (question, text))
        pair = self._tokenizer.encode(question, text)
        return {"ids": np.array([pair.ids], np.int64), "types": np.array([pair.type_ids], np.int64)}
