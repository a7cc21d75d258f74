"""Scorers that are made of other scorers."""

import itertools
import math
import os
from collections import Counter
from collections.abc import Sequence

import numpy as np

from gistnlp.documents import Document
from gistnlp.documents.blocks import Block, Gap, Kind
from gistnlp.errors import ConfigurationError
from gistnlp.gist.scoring.headings import lines_above
from gistnlp.gist.scoring.lexical import LexicalScorer
from gistnlp.gist.scoring.ranking import Ranking
from gistnlp.gist.scoring.salience import SalienceScorer
from gistnlp.gist.scoring.scored_text import ScoredText, logit, sigmoid
from gistnlp.gist.scoring.scorer import Scorer
from gistnlp.language.tokens import with_identifier_parts

_TITLE_WEIGHT = 4.0
"""How much a title that the question names adds to a logit, at most. It was chosen on development sets."""
_EXCERPT = Kind("excerpt", Gap())


class FirstSuitable(Scorer):
    """Gives each document to the first of `scorers` that suits it, or to the very first if none does."""

    def __init__(self, *scorers: Scorer) -> None:
        self._scorers, self.reads_question, self.languages = scorers, scorers[0].reads_question, scorers[0].languages

    def knows(self, language: str) -> bool:
        return any(scorer.knows(language) for scorer in self._scorers)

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

    def knows(self, language: str) -> bool:
        return self._scorer.knows(language)

    def score(self, documents: Sequence[Document], question: str | None = None) -> list[ScoredText]:
        results = self._scorer.score(documents, question)
        matches = _title_matches(documents, question or "") if len(documents) > 1 else []
        for one, match in zip(results, matches, strict=False):
            one.scale_odds(math.exp(_TITLE_WEIGHT * (match - max(matches))))
        return results


class Cascade(Scorer):
    """One scorer ranks every sentence, and a slower one reads the best again. The rest rank below all of those.

    Args:
        first: Scores whole documents.
        second: Gets each of the best sentences as a document of its own, under its title, heading or table header.
        sentences: How many sentences of all the documents together `second` reads.
        first_weight: The share of the first scorer's logit in that of a sentence that both have read.
    """

    def __init__(self, first: Scorer, second: Scorer, sentences: int = 24, first_weight: float = 0.5) -> None:
        if not (first.reads_question and second.reads_question):
            raise ConfigurationError("Both scorers of a Cascade must read a question.")
        self._first, self._second, self._sentences, self._first_weight = first, second, sentences, first_weight
        self.languages = second.languages

    def score(self, documents: Sequence[Document], question: str | None = None) -> list[ScoredText]:
        ranked = self._first.score(documents, question)
        best = list(itertools.islice(Ranking(ranked), self._sentences))
        read = self._second.score([_excerpt(documents[one.text], one.sentence) for one in best], question)
        before = np.array([ranked[one.text].sentence_scores[one.sentence] for one in best])
        after = np.array([one.sentence_scores[0] for one in read])
        combined = sigmoid(self._first_weight * logit(before) + (1 - self._first_weight) * logit(after))
        factor = min(1, combined.min(initial=1) / max(before.min(initial=1), 1e-300) / 2)
        evidence = [np.minimum(one.sentence_scores, before.min(initial=1)) * factor for one in ranked]
        for one, score in zip(best, combined, strict=True):
            evidence[one.text][one.sentence] = score
        return [ScoredText(one, evidence=own) for one, own in zip(documents, evidence, strict=True)]


def _excerpt(document: Document, sentence: int) -> Document:
    """A document whose only sentence is this one, after what says what it is about."""
    text = "\n".join([*lines_above(document, sentence), document.readable[slice(*document.sentences[sentence])]])
    return Document(text, (Block(_EXCERPT, 0, len(text)),), language=document.language, is_prose=document.is_prose)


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
