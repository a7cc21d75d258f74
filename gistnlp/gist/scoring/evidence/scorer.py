"""Scoring sentences and words against a question."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from gistnlp.documents import Document
from gistnlp.errors import ArchiveError
from gistnlp.gist.scoring.evidence.context import Context
from gistnlp.gist.scoring.evidence.features import FEATURES_VERSION, sentence_features
from gistnlp.gist.scoring.evidence.sentences import Sentences
from gistnlp.gist.scoring.evidence.windows import QUESTION_OWNER, Window, WindowEncoder, batches_of, network_inputs
from gistnlp.gist.scoring.network import Network
from gistnlp.gist.scoring.scored_text import ScoredText, ScoredTokens, sigmoid
from gistnlp.gist.scoring.scorer import ProseScorer
from gistnlp.language import Language, split_words

_PRIORS_AT_ONCE = 4096
_NO_TEXT = np.array([[0], [0], [QUESTION_OWNER]])
_UNREAD_WORD = 0.1
"""The probability of being in the answer that a word gets when the network has not read it."""


class _Read(NamedTuple):
    number: int
    window: Window
    word_logits: np.ndarray


class EvidenceScorer(ProseScorer):
    """The `Scorer` of an `evidence_detector`.

    Every sentence gets a prior from its lexical features. The transformer then reads the windows with the highest
    priors: `least_read` of them, and `share_read` of all the windows besides.

    Args:
        encoder: Turns windows into subwords.
        network: Takes `network_inputs`. It gives `priors` and `logits` for the sentences, and `word_logits`.
        least_read: How many windows are read however short the text is.
        share_read: The share of the windows that is read on top of those.
    """

    def __init__(self, encoder: WindowEncoder, network: Network, least_read: int, share_read: float) -> None:
        self.encoder, self._network = encoder, network
        self.least_read, self.share_read = least_read, share_read

    @classmethod
    def from_description(cls, description: Mapping[str, Any], network: Network) -> Self:
        """The scorer of an exported detector."""
        if description["features_version"] != FEATURES_VERSION:
            raise ArchiveError("This detector reads features that this gistnlp does not compute. Upgrade gistnlp.")
        encoder = WindowEncoder(description["tokenizer"], description["max_length"])
        return cls(encoder, network, description["least_read"], description["share_read"])

    def score(self, documents: Sequence[Document], question: str | None = None) -> list[ScoredText]:
        """One result for each document. The probabilities compare across the documents."""
        if not documents:
            return []
        context = Context(question or "", list(map(Sentences.of, documents)))
        logits, read = self._logits(context) if context.size else (np.zeros(0), [])
        read_in: list[list[_Read]] = [[] for _ in documents]
        for one in sorted(read, key=lambda one: one.number):
            read_in[context.place_of(one.number)[0]].append(one)
        evidence = np.split(sigmoid(logits), context.document_starts[1:-1])
        return [
            ScoredText(document, functools.partial(self._words, context, document, own, windows), own)
            for document, own, windows in zip(documents, evidence, read_in, strict=True)
        ]

    def prior(self, documents: Sequence[Document], question: str, language: Language) -> list[ScoredText]:
        """The scores from the lexical features alone. These count matching stems, and so serve in any language."""
        context = Context(question, [Sentences.of(one, language) for one in documents], language)
        logits = self._priors(sentence_features(context)) if context.size else np.zeros(0)
        evidence = np.split(sigmoid(logits), context.document_starts[1:-1])
        return [ScoredText(one, evidence=own) for one, own in zip(documents, evidence, strict=True)]

    def _priors(self, features: np.ndarray) -> np.ndarray:
        parts = np.split(features, range(_PRIORS_AT_ONCE, len(features), _PRIORS_AT_ONCE))
        return np.concatenate([self._network(network_inputs([Window(_NO_TEXT, part)]))["priors"] for part in parts])

    def _logits(self, context: Context) -> tuple[np.ndarray, list[_Read]]:
        features = sentence_features(context)
        logits = self._priors(features)
        best_first = np.argsort(-np.maximum.reduceat(logits, context.window_starts[:-1]), kind="stable")
        numbers = best_first[: self.least_read + int(self.share_read * context.window_count)].tolist()
        windows, read = list(self.encoder.encode(context, features, numbers)), []
        for batch in batches_of(windows):
            outputs = self._network(network_inputs([windows[index] for index in batch]))
            logits[np.r_[tuple(context.sentences_of(numbers[index]) for index in batch)]] = outputs["logits"]
            rows = zip(batch, outputs["word_logits"], strict=True)
            read += [_Read(numbers[index], windows[index], row) for index, row in rows]
        return logits, read

    def _words(self, context: Context, document: Document, evidence: np.ndarray, read: list[_Read]) -> ScoredTokens:
        """A word's score is its sentence's, times the probability that its first subword is in the answer."""
        tokens, spans = split_words(document.readable, lowercase=True, keep_punctuation=True, split_compounds=True)
        starts, chances = spans[:, 0], np.full(len(tokens), _UNREAD_WORD)
        for number, window, word_logits in read:
            offsets = self.encoder.starts(context, number, window)
            own = (offsets >= 0).nonzero()[0]
            if len(own):
                inside = slice(starts.searchsorted(offsets[own[0]]), starts.searchsorted(offsets[own[-1]], "right"))
                chances[inside] = sigmoid(word_logits[own[offsets[own].searchsorted(starts[inside], "right") - 1]])
        edges = np.ravel(document.sentences).searchsorted(starts, "right")  # Odd inside a sentence.
        return ScoredTokens(tokens, spans, chances * np.append(evidence, 0)[edges // 2] * (edges % 2))
