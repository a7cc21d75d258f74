"""Predicting the next word: what the two transfer models and the language model share."""

from collections.abc import Callable
from typing import Annotated

import torch
from pydantic import PositiveInt
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, linear, pad

from gistnlp.config import FromParent, InputDim
from gistnlp.data import PADDING_ID, TextBatch
from gistnlp.modules import Embedding
from gistnlp.registry import Configurable

INDEXER = "tokens"
BOUNDARY = PADDING_ID
"""Both the start symbol and the end symbol. No word has this id, and it is among the frequent ones."""

_NEGLIGIBLE = 1e-3

_Layer = tuple[Tensor, Tensor]


def shifted(text: TextBatch) -> tuple[Tensor, Tensor, Tensor]:
    """(batch, length + 1) each: what a decoder reads, what it should write, and where the steps are real."""
    ids = text.ids_of(INDEXER)[text.words]
    return pad(ids, (1, 0), value=BOUNDARY), pad(ids, (0, 1), value=BOUNDARY), pad(text.words > 0, (1, 0), value=True)


class WordSoftmax(nn.Module, Configurable):
    """A distribution over the vocabulary, from a state.

    Args:
        input_dim: The width of the states.
        embedding: The model's word vectors.
        shortlist: Score this many frequent words, and one class for all others, which are scored only where
            they are needed. It is several times quicker. By default, there is one softmax over all words.
        tie_embeddings: Score words with the model's word vectors.
    """

    def __init__(
        self,
        input_dim: InputDim,
        embedding: Annotated[Embedding, FromParent("embedding")],
        shortlist: PositiveInt | None = None,
        tie_embeddings: bool = False,
    ) -> None:
        super().__init__()
        size, width = embedding.weight.shape
        self.projection = nn.Linear(input_dim, width) if tie_embeddings else nn.Identity()
        self.weight = embedding.weight if tie_embeddings else nn.Linear(input_dim, size).weight
        self.bias = nn.Parameter(-torch.arange(1.0, size + 1).log())  # Ids go by frequency, so start at Zipf's law.
        self.shortlist = min(shortlist or size, size)
        self.rare_class = nn.Linear(self.weight.size(1), 1) if self.shortlist < size else None

    def _layers(self) -> tuple[_Layer, _Layer]:
        """The weights and biases of the first softmax, whose last class is `rare_class`, and of the second."""
        sizes = [self.shortlist, len(self.bias) - self.shortlist]
        (weight, rare_weight), (bias, rare_bias) = self.weight.split(sizes), self.bias.split(sizes)
        if self.rare_class:
            weight, bias = torch.cat([weight, self.rare_class.weight]), torch.cat([bias, self.rare_class.bias])
        return (weight, bias), (rare_weight, rare_bias)

    def losses(self, states: Tensor, targets: Tensor) -> Tensor:
        """(steps,): the negative log-probability of each target, from (steps, width)."""
        states, (first, second) = self.projection(states), self._layers()
        losses = cross_entropy(linear(states, *first).float(), targets.clamp(max=self.shortlist), reduction="none")
        if not self.rare_class:
            return losses
        rows = (targets >= self.shortlist).nonzero()[:, 0]
        logits = linear(states[rows], *second).float()
        return losses.index_add(0, rows, cross_entropy(logits, targets[rows] - self.shortlist, reduction="none"))

    def log_probs(self, states: Tensor) -> Tensor:
        """(steps, vocabulary), from (steps, width)."""
        states, (first, second) = self.projection(states), self._layers()
        frequent = linear(states, *first).log_softmax(-1)
        if not self.rare_class:
            return frequent
        return torch.cat([frequent[:, :-1], frequent[:, -1:] + linear(states, *second).log_softmax(-1)], 1)

    def sampler(self, vectors: Tensor, temperature: float) -> Callable[[Tensor], Tensor]:
        """A function from states to a mixture of the words' `vectors`, weighted by a Gumbel-softmax sample."""
        first, second = self._layers()
        frequent, rare = vectors[: self.shortlist], vectors[self.shortlist :].detach()
        second = (second[0].detach(), second[1].detach())  # Their gradients would cost more than all the rest.
        if torch.is_autocast_enabled(device := vectors.device.type):  # Cast once, and not at every step.
            dtype = torch.get_autocast_dtype(device)
            first, second = ((weight.to(dtype), bias.to(dtype)) for weight, bias in (first, second))
            frequent, rare = frequent.to(dtype), rare.to(dtype)

        def sample(states: Tensor) -> Tensor:
            states = self.projection(states)
            weights = _gumbel_softmax(linear(states, *first), temperature)
            mixture = weights[:, : self.shortlist] @ frequent
            if not self.rare_class:
                return mixture
            rows = (weights[:, -1] > _NEGLIGIBLE).nonzero()[:, 0]
            drawn = _gumbel_softmax(linear(states[rows].detach(), *second), temperature) @ rare
            return mixture.index_add(0, rows, (weights[rows, -1:] * drawn).to(mixture.dtype))

        return sample


def _gumbel_softmax(logits: Tensor, temperature: float) -> Tensor:
    noise = torch.rand(logits.shape, device=logits.device).clamp_(min=1e-20).log_().neg_().log_()
    scores = (logits - noise) / temperature
    # A low temperature leaves most weights below float32's normal range, where a CPU is very slow.
    return (scores - scores.detach().amax(-1, keepdim=True)).clamp(min=-30).softmax(-1)
