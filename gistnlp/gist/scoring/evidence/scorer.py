"""Scoring sentences and words against a question."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from gistnlp.documents import Document
from gistnlp.gist.scoring.evidence.context import Context
from gistnlp.gist.scoring.evidence.fast import FastScorer
from gistnlp.gist.scoring.evidence.features import FEATURE_COUNT, check_features_version, sentence_features
from gistnlp.gist.scoring.evidence.sentences import Sentences
from gistnlp.gist.scoring.evidence.windows import QUESTION_OWNER, Window, WindowEncoder, network_inputs
from gistnlp.gist.scoring.network import Network
from gistnlp.gist.scoring.scored_text import ScoredText, ScoredTokens, sigmoid
from gistnlp.gist.scoring.scorer import ProseScorer
from gistnlp.language import split_words

_PRIORS_AT_ONCE = 4096
_NO_TEXT = np.array([[0], [0], [QUESTION_OWNER]])
_UNREAD_WORD = 0.1
"""The probability of being in the answer that a word gets when the network has not read it."""


@dataclass(frozen=True)
class FirstStage:
    """How the logits of `bundled:fast` and of an encoder are added.

    Args:
        weight: The weight of the fast detector's logit for a sentence that the encoder has read.
        encoder_weight: The weight of the encoder's logit.
        bias: Is added for a sentence that the encoder has read.
        unread_bias: Is added to the fast detector's logit for any other.
        shares_features: Whether the encoder gets the lexical features too. Without them, its errors differ more from
            the fast detector's, but it must have been trained with `feature_dropout`.
    """

    weight: float = 0.5
    encoder_weight: float = 0.5
    bias: float = 0.0
    unread_bias: float = 0.0
    shares_features: bool = True


_REPLACING = FirstStage(weight=0, encoder_weight=1)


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
        first_stage: With this and `fast`, the priors are the fast detector's.
        fast: Gives the fast detector when it is first needed.
    """

    def __init__(
        self,
        encoder: WindowEncoder,
        network: Network,
        least_read: int,
        share_read: float,
        first_stage: FirstStage | None = None,
        fast: Callable[[], FastScorer] | None = None,
    ) -> None:
        self.encoder, self._network = encoder, network
        self.least_read, self.share_read = least_read, share_read
        self.first_stage, self._fast = first_stage, fast

    @classmethod
    def from_description(
        cls, description: Mapping[str, Any], network: Network, fast: Callable[[], FastScorer] | None = None
    ) -> Self:
        """The scorer of an exported detector."""
        check_features_version(description)
        encoder = WindowEncoder(description["tokenizer"], description["max_length"], description.get("headings", False))
        first_stage = FirstStage(**stored) if (stored := description.get("first_stage")) else None
        return cls(encoder, network, description["least_read"], description["share_read"], first_stage, fast)

    def score(self, documents: Sequence[Document], question: str | None = None) -> list[ScoredText]:
        """One result for each document. The probabilities compare across the documents."""
        if not documents:
            return []
        context = Context(question or "", list(map(Sentences.of, documents)))
        logits, read = self._logits(context) if context.size else (np.zeros(0), [])
        read_in: list[list[_Read]] = [[] for _ in documents]
        for one in sorted(read, key=lambda one: one.number):
            read_in[context.place_of(one.number)[0]].append(one)
        evidence = context.by_document(sigmoid(logits))
        return [
            ScoredText(document, functools.partial(self._words, context, document, own, windows), own)
            for document, own, windows in zip(documents, evidence, read_in, strict=True)
        ]

    def _priors(self, features: np.ndarray) -> np.ndarray:
        parts = np.split(features, range(_PRIORS_AT_ONCE, len(features), _PRIORS_AT_ONCE))
        return np.concatenate([self._network(network_inputs([Window(_NO_TEXT, part)]))["priors"] for part in parts])

    def _logits(self, context: Context) -> tuple[np.ndarray, list[_Read]]:
        fast = self._fast() if self.first_stage and self._fast else None
        blend = self.first_stage if fast and self.first_stage else _REPLACING
        features = sentence_features(context) if blend.shares_features else np.zeros((context.size, FEATURE_COUNT), "f")
        priors = fast.logits(context) if fast else self._priors(features)
        best_first = np.argsort(-np.maximum.reduceat(priors, context.window_starts[:-1]), kind="stable")
        numbers = best_first[: self.least_read + int(self.share_read * context.window_count)].tolist()
        logits, read = priors + blend.unread_bias, []
        # In int8, a batch would make a window's scores depend on the others in it.
        for number, window in zip(numbers, self.encoder.encode(context, features, numbers), strict=True):
            outputs, own = self._network(network_inputs([window])), context.sentences_of(number)
            logits[own] = blend.weight * priors[own] + blend.encoder_weight * outputs["logits"] + blend.bias
            read.append(_Read(number, window, outputs["word_logits"][0]))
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
