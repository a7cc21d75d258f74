"""Matching a question's words, for what no detector was trained on: logs, data, code and other languages."""

import functools
import itertools
import operator
import re
import string
from collections.abc import Sequence

import numpy as np

from gistnlp.documents import Document
from gistnlp.gist.scoring.salience import contents_of, parents_of, salience
from gistnlp.gist.scoring.scored_text import ScoredText, sigmoid
from gistnlp.gist.scoring.scorer import Scorer
from gistnlp.language import Language
from gistnlp.language.tokens import with_identifier_parts

_MAX_TERMS = 21
"""A sentence's matches are the bits of one number: a bit for each term, for its beginning, and for it with the next."""
_SHORTEST_BEGINNING, _SENTENCES_AT_ONCE = 3, 20_000
_NO_PUNCTUATION = str.maketrans(string.punctuation, " " * len(string.punctuation))
# Chosen on the training parts of the sets of code and logs.
_BEGINNING_WEIGHT, _PAIR_WEIGHT = 0.7, 0.3
_OWN, _ENCLOSED, _WHOLE, _NEAR = 0.15, 0.25, 0.5, 0.1
"""The shares of a match in the sentence itself, with its keys and headings, in its function or record, and nearby."""


@Scorer.register("lexical")
class LexicalScorer(Scorer):
    """Scores a line by the question's rare words in it, in its keys and headings, and in its function or record.

    Identifiers match by their parts. A question about what went wrong is answered by a log's errors.
    """

    def knows(self, language: str) -> bool:
        return language in Language.registered()

    def suits(self, document: Document) -> bool:
        return True

    def score(self, documents: Sequence[Document], question: str | None = None) -> list[ScoredText]:
        if not documents:
            return []
        language = max(documents, key=lambda one: len(one.text)).rules
        terms = _Terms(question or "", language)
        masks = [terms.masks(document) for document in documents]
        weights = terms.weights(np.concatenate(masks))
        return [
            ScoredText(one, evidence=_evidence(one, own, terms, weights))
            for one, own in zip(documents, masks, strict=True)
        ]


class _Terms:
    """The distinct stems of a question."""

    def __init__(self, question: str, language: Language) -> None:
        self._language, rules = language, language.discourse_rules
        stems = language.stems(question)
        self.stems = list(dict.fromkeys([*stems, *language.stems(with_identifier_parts(question))]))[:_MAX_TERMS]
        numbers = [self.stems.index(stem) for stem in stems if stem in self.stems]
        self._pairs = {pair: 1 << 2 * _MAX_TERMS + pair[0] for pair in itertools.pairwise(numbers)}
        self.is_about_trouble = not rules.asks_about_trouble.isdisjoint(self.stems) or any(
            map(language.is_negation, question.lower().split())
        )
        self.is_general = np.array(
            [stem in rules.asks_about_trouble or stem in rules.names_a_run for stem in self.stems]
        )
        beginnings = "|".join(
            f"^{stem}$" if stem.isdecimal() else re.escape(stem[:_SHORTEST_BEGINNING]) for stem in self.stems
        )
        self._may_match = re.compile(beginnings or "(?!)").search

    def masks(self, document: Document) -> np.ndarray:
        """The matches of each sentence. Each distinct word is stemmed at most once."""
        text, sentences, found = document.readable.replace("\0", " "), document.sentences, [np.zeros(0, np.int64)]
        for first in range(0, len(sentences), _SENTENCES_AT_ONCE):
            joined = "".join(f"\0 {text[start:end]} " for start, end in sentences[first : first + _SENTENCES_AT_ONCE])
            words = joined.translate(_NO_PUNCTUATION).split()
            masks = {word: self._mask(word) for word in set(words)} | {"\0": -1}
            bits = np.fromiter(map(masks.__getitem__, words), np.int64, len(words))
            starts = np.flatnonzero(bits < 0)
            bits[starts] = 0
            following = np.append(bits[1:], 0) | np.append(bits[2:], [0, 0]) * ~np.isin(
                np.arange(len(bits)) + 1, starts
            )
            for (one, two), bit in self._pairs.items():
                bits |= (bits >> one & following >> two & 1) * bit
            found.append(np.bitwise_or.reduceat(bits, starts))
        return np.concatenate(found)

    def _mask(self, word: str) -> int:
        """The matches of a word, which may have several stems if it is an identifier or in a script without spaces."""
        if word.isascii() and not self._may_match(word.lower()):
            return 0
        mask = previous = 0
        for stem in self._language.stems(with_identifier_parts(word)):
            bits = sum(
                (1 << _MAX_TERMS | (stem == term)) << number
                for number, term in enumerate(self.stems)
                if _is_like(stem, term)
            )
            pairs = (bit for (one, two), bit in self._pairs.items() if previous >> one & bits >> two & 1)
            mask, previous = functools.reduce(operator.or_, pairs, mask | bits), bits
        return mask

    def weights(self, masks: np.ndarray) -> np.ndarray:
        """(3, terms): what each bit is worth, by how few sentences have it."""
        distinct, counts = np.unique(masks, return_counts=True)
        frequencies = (counts @ _bits(distinct)).reshape(3, _MAX_TERMS)[:, : len(self.stems)]
        rarity = np.log((len(masks) + 1) / (frequencies + 0.5))
        rarity[2] *= np.isin(np.arange(len(self.stems)), [one for one, _ in self._pairs])
        # A word that the text lacks says little about how well the rest match.
        rarity *= np.where(frequencies > 0, 1, 0.25)
        return rarity * np.array([[1 - _BEGINNING_WEIGHT], [_BEGINNING_WEIGHT], [_PAIR_WEIGHT]])


def _is_like(stem: str, term: str) -> bool:
    """Whether two stems are equal, or one begins the other, as an abbreviation does."""
    is_word = min(len(stem), len(term)) >= _SHORTEST_BEGINNING and not term.isdecimal() and not stem.isdecimal()
    return stem == term or (is_word and (stem.startswith(term) or term.startswith(stem)))


def _bits(masks: np.ndarray) -> np.ndarray:
    return masks[:, None] >> np.arange(3 * _MAX_TERMS) & 1


def _evidence(document: Document, masks: np.ndarray, terms: _Terms, weights: np.ndarray) -> np.ndarray:
    if not len(masks):
        return np.zeros(0)
    prior = np.zeros(len(masks)) if document.is_prose else salience(document)
    if not (terms.is_about_trouble and contents_of(document)):
        coverage = _coverage(document, masks, weights)
        # Where nothing else matches, the lines around the best match say more than distant ones, and need no marks.
        nearness = np.exp(-abs(np.arange(len(masks)) - coverage.argmax()) / 10) * (
            coverage.any() and not document.is_prose
        )
        return sigmoid(9 * coverage - 4.5 + 0.05 * (prior - prior.max()) + 0.4 * nearness)
    particular = weights * np.where(terms.is_general, 0.03, 1)
    return sigmoid(prior + min(6, 1.5 * particular.sum()) * _coverage(document, masks, particular))


def _coverage(document: Document, masks: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each sentence, the share of the question that it and its surroundings match, from 0 to 1."""
    padded = np.pad(weights, [(0, 0), (0, _MAX_TERMS - weights.shape[1])]).ravel() / (weights.sum() or 1)

    def share(found: np.ndarray) -> np.ndarray:
        distinct, places = np.unique(found, return_inverse=True)
        return (_bits(distinct) @ padded)[places]

    owners, (headings, needs) = np.array(document.sentence_blocks), parents_of(document)
    of_blocks = np.bitwise_or.reduceat(masks, np.flatnonzero(np.diff(owners, prepend=-1)))
    # Each block inherits the matches of what encloses it.
    above, every = np.zeros_like(of_blocks), np.arange(len(of_blocks))
    for _ in range(12):
        held = above | of_blocks
        above = np.where(headings != every, held[headings], 0) | np.where(needs != every, held[needs], 0)
    wholes = [
        (one.wants.start, one.wants.stop) if isinstance(one.wants, range) else (index, index + 1)
        for index, one in enumerate(document.blocks)
    ]
    first, stop = np.array(wholes).T
    is_new = np.append(True, (np.diff(first) != 0) | (np.diff(stop) != 0))
    edges = np.stack([first[is_new], stop[is_new]], 1).ravel()
    in_whole = np.bitwise_or.reduceat(np.append(of_blocks, 0), edges)[::2][is_new.cumsum() - 1]
    starts, ends = np.array([block[1:3] for block in document.blocks]).T
    damping = (np.maximum(ends[stop - 1] - starts[first], 200) / 200) ** -0.15
    near = np.pad(masks, 2)
    near = functools.reduce(np.bitwise_or, (near[shift : shift + len(masks)] for shift in range(5)))
    enclosed = masks | above[owners]
    whole = (share(in_whole | above) * damping)[owners]
    return _OWN * share(masks) + _ENCLOSED * share(enclosed) + _WHOLE * whole + _NEAR * share(near | enclosed)
