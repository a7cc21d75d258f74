"""Detectors whose scores the test decides."""

import zlib

import numpy as np

from gistnlp.gist import ScoredText, ScoredTokens, Scorer
from gistnlp.language import split_words


class Named(Scorer):
    """Each token scores 1, unless it is named."""

    reads_question = False

    def __init__(self, **scores):
        self.scores = scores

    def score(self, documents, question=None):
        return [self.score_one(document, *split_words(document.readable, True, True, True)) for document in documents]

    def score_one(self, document, tokens, spans):
        return ScoredText(document, ScoredTokens(tokens, spans, np.array([self.scores.get(t, 1.0) for t in tokens])))


class Arbitrary(Named):
    """Seeded, widely spread scores, so that anything may come first."""

    def __init__(self, seed, reads_question=False):
        self.seed, self.reads_question = seed, reads_question

    def score_one(self, document, tokens, spans):
        random = np.random.default_rng([self.seed, zlib.crc32(document.text.encode())])
        evidence = random.random(len(document.sentences)) if self.reads_question else None
        return ScoredText(document, ScoredTokens(tokens, spans, random.lognormal(0, 2, len(tokens))), evidence)
