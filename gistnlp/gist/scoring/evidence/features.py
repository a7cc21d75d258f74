"""How well each sentence, and the text round it, matches the question's words."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from gistnlp.errors import ArchiveError
from gistnlp.gist.scoring.evidence.context import Context, Ranges

FEATURES_VERSION = 2
"""Stored with every detector. Version 2 has all of version 1, and adds the fast detector's features and headings."""
FEATURE_COUNT = 41

_MAX_TERMS = 32
"""Of a long question's terms, only this many of the rarest that occur are counted."""
_SATURATION, _LENGTH_SHARE = 1.2, 0.75  # BM25's k1 and b.
_REACHES = ((80, 0), (0, 80), (250, 0), (150, 150), (500, 500))
"""How many words before and after a sentence each of its neighbourhoods takes in."""


def check_features_version(description: Mapping[str, Any]) -> None:
    """Raise an `ArchiveError` if an exported detector reads what this version does not compute."""
    if description["features_version"] not in range(1, FEATURES_VERSION + 1):
        raise ArchiveError("This detector reads features that this gistnlp does not compute. Upgrade gistnlp.")


def sentence_features(context: Context) -> np.ndarray:
    """(sentences, FEATURE_COUNT). The first is the sentence's BM25 score, as a share of the best one."""
    if not context.size:
        return np.zeros((0, FEATURE_COUNT), np.float32)
    is_present = context.frequencies > 0
    counted = np.argsort(-context.rarity * is_present, kind="stable")[: min(_MAX_TERMS, is_present.sum())]
    rarity, total_rarity = context.rarity[counted].astype(np.float32), context.rarity.sum() or 1
    running_counts, running_words = _running_counts(context, counted), np.append(0, context.word_counts.cumsum())
    documents = context.runs(context.document_starts)
    blocks = context.runs(np.append(context.joined("starts_block").nonzero()[0], context.size))
    coverages, scores = [], []
    for first, end in _ranges(context, documents, blocks, running_words):
        counts = running_counts[end] - running_counts[first]  # (sentences, terms)
        coverages.append(np.einsum("st,t", counts > 0, rarity) / total_rarity)
        scores.append(_bm25(counts, running_words[end] - running_words[first], rarity))
    every, own = np.arange(context.size), scores[0]
    columns = [
        own / (own.max() or 1),
        1 / (context.size - np.sort(own).searchsorted(own, "right") + 1) * (own > 0),  # The reciprocal rank.
        *coverages,
        *(((score - score.mean()) / (score.max() - score.mean() + 0.01)).clip(-1) for score in scores),
        _phrase_share(context),
        np.log(context.word_counts) / 3,
        np.minimum(context.stem_counts / context.word_counts, 1),
        every == documents[0],
        (every - documents[0] + 1) ** -0.5,
        every == blocks[0],
        every == blocks[1] - 1,
        np.log(blocks[1] - blocks[0]) / 3,
        # These describe the whole context: they tell how likely it is to hold an answer, and among how many sentences.
        np.log(context.size) / 5,
        np.log1p(len(context.terms)) / 2,
        coverages[0].max(),
        max(coverage.max() for coverage in coverages[3:5]),
        rarity.sum() / total_rarity,
    ]
    return stacked(columns, context.size)


def stacked(columns: Sequence[Any], size: int) -> np.ndarray:
    """(size, columns) in float32. A column may be one value for all its rows."""
    features = np.empty((size, len(columns)), np.float32)
    for target, column in zip(features.T, columns, strict=True):
        target[:] = column
    return features


def _ranges(context: Context, documents: Ranges, blocks: Ranges, running_words: np.ndarray) -> Iterator[Ranges]:
    """The stretches of text that say something about a sentence. None of them leaves its document."""
    every = np.arange(context.size)
    previous, following = np.maximum(every - 1, documents[0]), np.minimum(every + 2, documents[1])
    yield from [(every, every + 1), (previous, every), (every + 1, following), (previous, every + 1)]
    yield from [context.runs(context.window_starts), blocks, documents]
    heading = every - context.joined("to_heading")
    yield heading, heading + 1
    for before, after in _REACHES:
        first = running_words.searchsorted(running_words[:-1] - before, "right") - 1
        end = running_words.searchsorted(running_words[1:] + after)
        yield np.maximum(first, documents[0]), np.minimum(end, documents[1])


def _running_counts(context: Context, terms: np.ndarray) -> np.ndarray:
    """(sentences + 1, terms): how often each of `terms` occurs before each sentence."""
    columns = np.full(len(context.terms), len(terms))
    columns[terms] = np.arange(len(terms))
    counts = np.zeros((context.size + 1, len(terms) + 1), np.float32)
    np.add.at(counts, (context.hit_sentences + 1, columns[context.hit_terms]), 1)
    return counts[:, :-1].cumsum(0)


def _bm25(counts: np.ndarray, sizes: np.ndarray, rarity: np.ndarray) -> np.ndarray:
    """A term weighs by how few of these stretches have it, and a little by how few sentences do."""
    share, prior = (counts > 0).mean(0), 0.5 / len(counts)
    weights = np.log1p((1 - share + prior) / (share + prior)) + 0.25 * rarity
    damping = _SATURATION * (1 - _LENGTH_SHARE + _LENGTH_SHARE * sizes / (sizes.mean() or 1))
    return np.einsum("st,t", counts / (counts + damping[:, None]), weights)


def _phrase_share(context: Context) -> np.ndarray:
    """The share of the question's pairs of neighbouring terms that also stand together in each sentence."""
    width = len(context.terms)
    pairs = {context.terms[one] * width + context.terms[two] for one, two in itertools.pairwise(context.question_stems)}
    is_pair = (np.diff(context.hit_positions) == 1) & (np.diff(context.hit_sentences) == 0)
    is_pair &= np.isin(context.hit_terms[:-1] * width + context.hit_terms[1:], list(pairs))
    return np.minimum(np.bincount(context.hit_sentences[1:][is_pair], minlength=context.size) / max(len(pairs), 1), 1)
