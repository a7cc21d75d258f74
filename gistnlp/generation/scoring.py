"""What beam search may generate, and how it ranks what it has finished."""

import torch
from overrides import override
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt
from torch import Tensor

from gistnlp.config import Registrable


class FinalSequenceScorer(Registrable):
    """Ranks finished sequences. For a given length, a higher log-probability must never score lower."""

    default_implementation = "sequence-log-prob"

    def score(self, log_prob: float, length: int) -> float:
        """The score of a sequence whose `length` counts its end symbol."""
        raise NotImplementedError


@FinalSequenceScorer.register("sequence-log-prob")
class SequenceLogProbabilityScorer(FinalSequenceScorer):
    """The sequence's log-probability."""

    @override
    def score(self, log_prob: float, length: int) -> float:
        return log_prob


@FinalSequenceScorer.register("length-normalized-sequence-log-prob")
class LengthNormalizedScorer(FinalSequenceScorer):
    """The log-probability divided by a power of the length.

    Args:
        length_penalty: The exponent. Higher values favour longer sequences; 1 gives the mean log-probability.
    """

    def __init__(self, length_penalty: float = 1.0) -> None:
        self.length_penalty = length_penalty

    @override
    def score(self, log_prob: float, length: int) -> float:
        return float(log_prob / length**self.length_penalty)


class Constraint(Registrable):
    """Forbids or penalises tokens, given what a hypothesis has generated."""

    def apply(self, history: Tensor, log_probs: Tensor) -> None:
        """Lower entries of `log_probs`, (hypotheses, vocabulary), in place. `history` is (hypotheses, steps)."""
        raise NotImplementedError


@Constraint.register("repeated-ngram-blocking")
class RepeatedNGramBlocking(Constraint):
    """Forbids any token that would repeat an n-gram. The hypothesis continues with another token.

    Args:
        ngram_size: The length of the n-grams that may not repeat.
    """

    def __init__(self, ngram_size: PositiveInt) -> None:
        self.ngram_size = ngram_size

    @override
    def apply(self, history: Tensor, log_probs: Tensor) -> None:
        steps = history.size(1)
        if steps >= self.ngram_size:
            ngrams = history.unfold(1, self.ngram_size, 1)  # (hypotheses, n-grams, n)
            repeats = (ngrams[..., :-1] == history[:, None, steps - self.ngram_size + 1 :]).all(-1)
            log_probs.scatter_add_(1, ngrams[..., -1], torch.where(repeats, -torch.inf, 0.0).to(log_probs.dtype))


@Constraint.register("doubled-token-blocking")
class DoubledTokenBlocking(Constraint):
    """Forbids a token right after itself, as in `a brown dog dog`."""

    @override
    def apply(self, history: Tensor, log_probs: Tensor) -> None:
        log_probs.scatter_(1, history[:, -1:], -torch.inf)


@Constraint.register("frequency-penalty")
class FrequencyPenalty(Constraint):
    """Makes a token less likely each time that a hypothesis uses it.

    Args:
        penalty: What each earlier use takes from the token's log-probability.
        spared: How many of the lowest ids are exempt. Ids go by frequency, so these are function words and punctuation.
    """

    def __init__(self, penalty: NonNegativeFloat, spared: NonNegativeInt = 0) -> None:
        self.penalty, self.spared = penalty, spared

    @override
    def apply(self, history: Tensor, log_probs: Tensor) -> None:
        log_probs.scatter_add_(1, history, -self.penalty * (history >= self.spared).to(log_probs.dtype))
