"""Encoders that give each position a state."""

from dataclasses import dataclass

import torch
from torch import Tensor

from gistnlp.config import InputDim, Lazy, Registrable
from gistnlp.data import TextBatch
from gistnlp.modules.feedforward import FeedForward
from gistnlp.modules.sized import SizedModule


@dataclass(frozen=True)
class Memory:
    """An encoded source, as a decoder reads it."""

    states: Tensor
    """(batch, length, width)"""
    mask: Tensor
    """(batch, length)"""
    final: Tensor
    """(batch, width): one state for the whole source."""
    co_attention: Tensor | None = None
    """(batch, length, length): the attention's logits, from encoders that compare utterances."""


class Seq2SeqEncoder(SizedModule, Registrable):
    """`forward(inputs, mask)` maps (batch, length, input width) to (batch, length, output width).

    Values at padded positions never affect the states of real positions.
    """

    def is_bidirectional(self) -> bool:
        """Whether the second half of each state was read from right to left."""
        return False

    def final_states(self, states: Tensor, mask: Tensor) -> Tensor:
        """(batch, width): the state that each direction reaches last."""
        last = states[torch.arange(len(states), device=states.device), mask.sum(1) - 1]
        half = states.size(-1) // 2
        return torch.cat([last[:, :half], states[:, 0, half:]], -1) if self.is_bidirectional() else last

    def encode(self, inputs: Tensor, text: TextBatch) -> Memory:
        """Encode an embedded text for a decoder. Override it to use the text's `segments`."""
        states = self(inputs, text.mask)
        return Memory(states, text.mask, self.final_states(states, text.mask))


@Seq2SeqEncoder.register("pass_through")
class PassThroughEncoder(Seq2SeqEncoder):
    """Returns its input, with padding set to zero.

    Args:
        input_dim: The width of the input.
    """

    def __init__(self, input_dim: InputDim) -> None:
        super().__init__()
        self.output_dim = input_dim

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        return inputs * mask[..., None]


@Seq2SeqEncoder.register("feedforward")
class FeedForwardEncoder(Seq2SeqEncoder):
    """The same layers at each position.

    Args:
        input_dim: The width of the input.
        feedforward: The layers.
    """

    def __init__(self, input_dim: InputDim, feedforward: Lazy[FeedForward]) -> None:
        super().__init__()
        self._feedforward = feedforward.construct(input_dim=input_dim)
        self.output_dim = self._feedforward.get_output_dim()

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        return self._feedforward(inputs) * mask[..., None]
