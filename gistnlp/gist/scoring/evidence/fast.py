"""Scoring sentences against a question with no transformer."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from gistnlp.documents import Document
from gistnlp.gist.scoring.evidence.context import Context
from gistnlp.gist.scoring.evidence.features import check_features_version, sentence_features
from gistnlp.gist.scoring.evidence.meaning import fast_features
from gistnlp.gist.scoring.evidence.sentences import Sentences
from gistnlp.gist.scoring.network import Network
from gistnlp.gist.scoring.scored_text import ScoredText, sigmoid
from gistnlp.gist.scoring.scorer import ProseScorer
from gistnlp.gist.scoring.vectors import WordVectors
from gistnlp.language import Language

_SENTENCES_AT_ONCE = 4096


class FastScorer(ProseScorer):
    """The `Scorer` of a `fast_detector`. It matches stems and spellings in any language, and meanings in English.

    Args:
        vectors: The static word vectors that it was trained with.
        network: Takes `features`, and gives `logits`.
    """

    def __init__(self, vectors: WordVectors, network: Network) -> None:
        self.vectors, self._network = vectors, network

    @classmethod
    def from_description(cls, description: Mapping[str, Any], network: Network) -> Self:
        """The scorer of an exported detector."""
        check_features_version(description)
        return cls(WordVectors(description["vectors"]), network)

    def knows(self, language: str) -> bool:
        return language in Language.registered()

    def score(self, documents: Sequence[Document], question: str | None = None) -> list[ScoredText]:
        """One result for each document. The probabilities compare across the documents."""
        results: dict[int, ScoredText] = {}
        for language in {one.rules for one in documents}:
            own = {index: one for index, one in enumerate(documents) if one.rules is language}
            context = Context(question or "", [Sentences.of(one, language) for one in own.values()], language)
            parts = context.by_document(sigmoid(self.logits(context)))
            results |= {index: ScoredText(own[index], evidence=part) for index, part in zip(own, parts, strict=True)}
        return [results[index] for index in range(len(documents))]

    def logits(self, context: Context) -> np.ndarray:
        """For each sentence, the logit that it is evidence. Among several documents, their titles count as headings."""
        titled = [part.under_title() for part in context.parts] if len(context.parts) > 1 else context.parts
        has_title = [one is not part for one, part in zip(titled, context.parts, strict=True)]
        if any(has_title):
            context = Context(context.question, titled, context.language)
        features = fast_features(context, sentence_features(context), self.vectors)
        parts = (features[at : at + _SENTENCES_AT_ONCE] for at in range(0, len(features), _SENTENCES_AT_ONCE))
        logits = np.concatenate([np.zeros(0), *(self._network({"features": part})["logits"] for part in parts)])
        return np.delete(logits, context.document_starts[:-1][has_title])
