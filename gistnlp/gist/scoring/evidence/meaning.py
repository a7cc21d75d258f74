"""How near each sentence is to the question in meaning and in spelling, and whether it has the shape of an answer."""

import itertools
from collections.abc import Iterator

import numpy as np

from gistnlp.gist.scoring.evidence.context import Context
from gistnlp.gist.scoring.evidence.features import FEATURE_COUNT, stacked
from gistnlp.gist.scoring.vectors import WordVectors, lengths
from gistnlp.language import ENGLISH

FAST_FEATURE_COUNT = FEATURE_COUNT + 65

_MAX_TERMS = 16
"""Of a long question's terms, only this many of the weightiest are compared."""
_UNKNOWN_WEIGHT = 1.2
"""A stem without a vector is mostly a name or a number, which tells more than the average word."""
_LEAST_COSINE, _LEAST_LIKENESS = 0.2, 0.6
_ANSWER_KINDS = len(ENGLISH.discourse_rules.answer_kinds)


def fast_features(context: Context, lexical: np.ndarray, vectors: WordVectors) -> np.ndarray:
    """(sentences, FAST_FEATURE_COUNT): the `lexical` features, and after them those of this module."""
    if not context.size:
        return np.zeros((0, FAST_FEATURE_COUNT), np.float32)
    stems = _Stems(context, vectors)
    return np.hstack([lexical, stacked([*_term_matches(stems), *_cosines(stems), *_shapes(stems)], context.size)])


class _Stems:
    """The distinct stems of a context and of its question, with their vectors. Only English has any."""

    def __init__(self, context: Context, vectors: WordVectors) -> None:
        self.context, self.vectors = context, vectors
        every = list(itertools.chain.from_iterable(part.stems for part in context.parts))
        self.distinct = list(dict.fromkeys(itertools.chain(context.terms, every, [""])))
        """The question's terms come first."""
        numbers = dict(zip(self.distinct, itertools.count()))
        self.numbers = np.fromiter(map(numbers.__getitem__, every), np.int64, len(every))
        """For each stem of the context, its place in `distinct`."""
        self.directions, self.weights = vectors.lookup(
            self.distinct if context.language is ENGLISH else [""] * len(self.distinct)
        )
        self.edges = np.append(0, context.stem_counts.cumsum())
        self.documents, self.windows = context.runs(context.document_starts), context.runs(context.window_starts)
        self.every = np.arange(context.size)
        self.previous = np.maximum(self.every - 1, self.documents[0])
        self.following = np.minimum(self.every + 1, self.documents[1] - 1)
        self.heading = self.every - context.joined("to_heading")
        self.asks = context.joined("asks")
        self.last_asked = np.maximum.accumulate(np.where(self.asks, self.every, self.documents[0]))
        """The latest sentence that is a question, or else the document's first."""

    def best(self, values: np.ndarray) -> np.ndarray:
        """From (rows, distinct stems), each from 0 to 1, to each sentence's highest, (rows, sentences)."""
        small = (values * 255).astype(np.uint8).take(np.append(self.numbers, 0), 1)
        small[:, -1] = 0
        return np.maximum.reduceat(small, self.edges[:-1], 1) * ((self.context.stem_counts > 0) / np.float32(255))

    def running(self, values: np.ndarray) -> np.ndarray:
        """From (rows, distinct stems) to their sums before each sentence and after the last, (rows, sentences + 1)."""
        sums = np.zeros((len(values), len(self.numbers) + 1))
        np.cumsum(values.take(self.numbers, 1), 1, out=sums[:, 1:])
        return sums.take(self.edges, 1)


def _term_matches(stems: _Stems) -> Iterator[np.ndarray]:
    """How much of the question is matched, if each term takes its nearest stem in a stretch of text."""
    from rapidfuzz import distance, process

    context, count = stems.context, len(stems.context.terms)
    weights = np.where(stems.weights[:count] > 0, stems.weights[:count], _UNKNOWN_WEIGHT)
    terms = np.argsort(-weights * context.rarity, kind="stable")[:_MAX_TERMS]
    words = [stems.distinct[term] for term in terms.tolist()]
    likeness = process.cdist(words, stems.distinct, scorer=distance.Indel.normalized_similarity, dtype=np.float32)
    likeness[[word.isdecimal() for word in words]] = 0  # A number that is nearly the same is another number.
    near = np.stack(
        [_above(stems.directions[terms] @ stems.directions.T, _LEAST_COSINE), _above(likeness, _LEAST_LIKENESS)]
    )
    near[:, np.arange(len(terms)), terms] = 1
    meant, spelt = stems.best(near.reshape(-1, len(stems.distinct))).reshape(2, len(terms), context.size)
    # (4, terms, sentences): the very term, one spelt like it, one of like meaning, and a close one of either kind.
    own = np.stack([spelt > 0.99, spelt, meant, np.maximum(meant, spelt) ** 2])
    worth = weights[terms] * np.log(
        (context.size + 1) / (own.sum(2) + 0.5)
    )  # A term that matches all over is worth less.
    worth = (worth / (worth.sum(1, keepdims=True) + 1e-9)).astype(np.float32)[:, None]
    shares = (worth @ own)[:, 0]
    paired = (worth @ np.maximum(own, own.take(stems.previous, 2)))[:, 0]
    windows = (worth @ np.maximum.reduceat(own, context.window_starts[:-1], 2))[:, 0]
    windows = windows.repeat(np.diff(context.window_starts), 1)
    for values in (shares, windows):
        yield from values
        yield from values - values.max(1, keepdims=True)
    yield from paired[1:]
    yield from (shares[3].take(other) for other in (stems.previous, stems.following, stems.heading, stems.last_asked))
    yield from (worth @ own.max(2, keepdims=True))[:, 0]


def _above(values: np.ndarray, least: float) -> np.ndarray:
    return np.asarray(((values - least) / (1 - least)).clip(0, 1))


def _cosines(stems: _Stems) -> Iterator[np.ndarray]:
    """The cosines of the question with stretches of text, whose stems are taken to be at right angles to each other."""
    context, count = stems.context, len(stems.context.terms)
    counts = np.bincount(stems.numbers, minlength=len(stems.distinct)).astype(np.float32)
    topic = _unit((stems.weights * counts) @ stems.directions)
    asked = _unit(stems.weights[:count] @ stems.directions[:count])
    particular = _unit((stems.weights[:count] * context.rarity.astype(np.float32)) @ stems.directions[:count])
    particular = _unit(particular - (particular @ topic) * topic)  # What the question adds to the text's topic.
    along = np.stack([asked, particular, topic]) @ stems.directions.T * stems.weights
    running = stems.running(np.vstack([along, stems.weights**2]))
    for first, end in ((stems.every, stems.every + 1), stems.windows, stems.documents):
        sums = running.take(end, 1) - running.take(first, 1)
        # The stems of a long stretch do share a direction, which makes its vector longer.
        cosines = sums[:3] / np.sqrt(sums[3] + sums[3] ** 2 / 20 + 0.3)
        yield from cosines
        yield from cosines[:2] - cosines[:2].max(1, keepdims=True)
        if first is stems.every:
            yield from (cosines[1].take(other) for other in (stems.previous, stems.following, stems.heading))
    yield np.array(asked @ topic)


def _unit(vector: np.ndarray) -> np.ndarray:
    return np.asarray(vector / lengths(vector))


def _shapes(stems: _Stems) -> Iterator[np.ndarray]:
    """What kind of answer the question wants, and what kind of sentence each is."""
    context, count = stems.context, len(stems.context.terms)
    kinds = context.language.discourse_rules.answer_kinds[:_ANSWER_KINDS]
    kind = next((number for number, one in enumerate(kinds) if one.question.search(context.question)), -1)
    yield from np.arange(_ANSWER_KINDS)[:, None] == kind
    typical = stems.vectors.of_text(ENGLISH.stems(kinds[kind].answers) if kind >= 0 else [])
    is_number = np.fromiter(map(str.isdecimal, stems.distinct), bool, len(stems.distinct))
    marks = np.stack([_above(stems.directions @ typical, _LEAST_COSINE), is_number, ~is_number & (stems.weights == 0)])
    marks[:, :count] = 0  # The answer is not one of the question's own words.
    yield from stems.best(marks)
    # A sentence that only repeats the question is no answer, though the next one may be.
    repeated = np.bincount(context.hit_sentences, minlength=context.size) / np.maximum(context.stem_counts, 1)
    yield from (repeated, repeated.take(stems.previous), stems.asks, stems.asks.take(stems.previous))
    yield stems.asks.take(stems.last_asked) * (stems.every - stems.last_asked + 1.0) ** -0.5
    yield from (context.joined(name) for name in ("refers_back", "is_heading", "is_verbatim"))
    yield np.array(context.language is ENGLISH)
