"""Scoring words by statistics of the text itself, for languages that the word detector does not know."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from gistnlp.documents import Document
from gistnlp.gist.scoring.scored_text import ScoredText, ScoredTokens
from gistnlp.gist.scoring.scorer import Scorer
from gistnlp.language import Language

_FUNCTION_WORD = 0.05
_CAPITAL_FACTOR = 1.5
"""For a word that has a capital inside a sentence: a name, or in German a noun."""
_FULL_LENGTH = 12
"""A word of fewer bytes in UTF-8 counts for less. Short words are common ones, and bytes even out the scripts."""


@Scorer.register("frequency")
class FrequencyScorer(Scorer):
    """Without a question, in any registered language: content words that recur, are long, or are names."""

    reads_question = False

    def knows(self, language: str) -> bool:
        return language in Language.registered()

    def suits(self, document: Document) -> bool:
        return document.is_prose and self.knows(document.language)

    def score(self, documents: Sequence[Document], question: str | None = None) -> list[ScoredText]:
        return [ScoredText(one, _scored_tokens(one)) for one in documents]


def _scored_tokens(document: Document) -> ScoredTokens:
    text, language = document.readable, document.rules
    tokens, spans = language.words(text)
    stems = {token: language.singular(token) for token in set(tokens) if language.is_content(token)}
    counts = Counter(stems[token] for token in tokens if token in stems)
    values = {
        token: (1 + np.log(counts[stem])) * min(1, len(token.encode(errors="replace")) / _FULL_LENGTH) ** 0.5
        for token, stem in stems.items()
    }
    scores = np.array([values.get(token, _FUNCTION_WORD) for token in tokens])
    has_capital = np.array([text[start].isupper() for start in spans[:, 0].tolist()], bool)
    scores[has_capital & ~np.isin(spans[:, 0], [start for start, _ in document.sentences])] *= _CAPITAL_FACTOR
    return ScoredTokens(tokens, spans, scores / scores.mean() if tokens else scores)
