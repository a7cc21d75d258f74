"""Scorers that are made of other scorers."""

import math
import os
from collections import Counter
from collections.abc import Sequence

from overrides import override

from gistnlp.documents import Document
from gistnlp.gist.scoring.lexical import LexicalScorer
from gistnlp.gist.scoring.salience import SalienceScorer
from gistnlp.gist.scoring.scored_text import ScoredText
from gistnlp.gist.scoring.scorer import Scorer
from gistnlp.language.tokens import with_identifier_parts

_TITLE_WEIGHT = 4.0
"""How much a title that the question names adds to a logit, at most. It was chosen on development sets."""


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


class Titled(Scorer):
    """Lowers the scores of the documents whose titles match the question less well than another's does."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer, self.languages = scorer, scorer.languages

    @override
    def knows(self, language: str) -> bool:
        return self._scorer.knows(language)

    @override
    def score(self, documents: Sequence[Document], question: str | None = None) -> list[ScoredText]:
        results = self._scorer.score(documents, question)
        matches = _title_matches(documents, question or "") if len(documents) > 1 else []
        for one, match in zip(results, matches, strict=False):
            one.scale_odds(math.exp(_TITLE_WEIGHT * (match - max(matches))))
        return results


def for_any_document(*of_prose: Scorer) -> Scorer:
    """Scorers of prose, in order of preference, with the scorer for what they do not suit."""
    if of_prose[0].reads_question:
        return Titled(FirstSuitable(*of_prose, LexicalScorer()))
    return FirstSuitable(*of_prose, SalienceScorer())


def _title_matches(documents: Sequence[Document], question: str) -> list[float]:
    """For each title, how much of it the question names. A word that many titles have counts for less."""
    names = (one.title or os.path.splitext(os.path.basename(one.name))[0] for one in documents)
    titles = [
        frozenset(one.rules.stems(with_identifier_parts(name))) for one, name in zip(documents, names, strict=True)
    ]
    distinct, asked = set(titles), set(documents[0].rules.stems(question))
    counts = Counter(stem for title in distinct for stem in title & asked)
    rarity = {stem: math.log(len(distinct) / count) / math.log(len(distinct) + 1) for stem, count in counts.items()}
    return [sum(map(rarity.__getitem__, title & asked)) / math.sqrt(len(title) or 1) for title in titles]
