"""Scorers that are made of other scorers."""

from collections.abc import Sequence

from overrides import override

from gistnlp.documents import Document
from gistnlp.gist.scoring.scored_text import ScoredText
from gistnlp.gist.scoring.scorer import Scorer


class FirstSuitable(Scorer):
    """Gives each document to the first of `scorers` that suits it, or to the very first if none does."""

    def __init__(self, *scorers: Scorer) -> None:
        self._scorers, self.reads_question, self.languages = scorers, scorers[0].reads_question, scorers[0].languages

    @override
    def knows(self, language: str) -> bool:
        return any(scorer.knows(language) for scorer in self._scorers)

    @override
    def score(self, documents: Sequence[Document], question: str | None = None) -> list[ScoredText]:
        chosen = [
            next((one for one in self._scorers if one.suits(document)), self._scorers[0]) for document in documents
        ]
        results = {
            scorer: iter(
                scorer.score([one for one, own in zip(documents, chosen, strict=True) if own is scorer], question)
            )
            for scorer in set(chosen)
        }
        return [next(results[scorer]) for scorer in chosen]


def for_any_document(detector: Scorer) -> Scorer:
    """A detector of prose, with the scorers for what it does not suit."""
    return FirstSuitable(detector)
