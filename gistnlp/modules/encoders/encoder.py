"""Encoders that give each position a state."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import torch
from overrides import override
from pydantic import PositiveInt
from torch import Tensor, nn

from gistnlp.config import InputDim, Lazy, Registrable
from gistnlp.data import TextBatch
from gistnlp.modules.dropout import Dropout, Rate
from gistnlp.modules.feedforward import FeedForward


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
    """(batch, length, length), from encoders that compare utterances."""


class Seq2SeqEncoder(nn.Module, Registrable):
    """`forward(inputs, mask)` maps (batch, length, input width) to (batch, length, output width).

    Values at padded positions never affect the states of real positions.
    """

    def get_output_dim(self) -> int:
        """The width of the states."""
        raise NotImplementedError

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
        self._output_dim = input_dim

    @override
    def get_output_dim(self) -> int:
        return self._output_dim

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

    @override
    def get_output_dim(self) -> int:
        return self._feedforward.get_output_dim()

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        return self._feedforward(inputs) * mask[..., None]


class RecurrentEncoder(Seq2SeqEncoder):
    """Recurrent layers over padded input.

    On a CPU, torch's fused kernel is several times faster than its path for packed sequences, but takes only padded
    tensors. So each direction is a separate unidirectional network, and the backward one reads each row reversed within
    its own length. The result is the same as with packing.

    Args:
        input_size: The width of the input.
        hidden_size: The width of each direction's state.
        num_layers: How many layers are stacked.
        bias: Whether the gates have biases.
        dropout: Dropout between layers.
        bidirectional: Read in both directions, and concatenate the two states.
        stateful: Only `false`: every text starts from zeros.
    """

    _cell: ClassVar[type[nn.LSTM] | type[nn.GRU]]

    def __init__(
        self,
        input_size: InputDim,
        hidden_size: PositiveInt,
        num_layers: PositiveInt = 1,
        bias: bool = True,
        dropout: Rate = 0.0,
        bidirectional: bool = False,
        stateful: Literal[False] = False,
    ) -> None:
        super().__init__()
        self._output_dim = hidden_size * (1 + bidirectional)
        widths = [input_size] + [self._output_dim] * (num_layers - 1)
        self.rightward, self.leftward = (
            nn.ModuleList(self._cell(width, hidden_size, bias=bias) for width in widths if used)
            for used in (True, bidirectional)
        )
        self.dropout = Dropout(dropout)

    @override
    def get_output_dim(self) -> int:
        return self._output_dim

    @override
    def is_bidirectional(self) -> bool:
        return len(self.leftward) > 0

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """Encode (batch, length, input width) as (batch, length, output width), with zeros at padded positions."""
        batch, length = mask.shape
        steps = torch.arange(length, device=mask.device)[:, None]
        mirrored = torch.where(mask.T, mask.sum(1) - 1 - steps, steps)  # (length, batch)
        order = (mirrored * batch + torch.arange(batch, device=mask.device)).flatten()

        def reverse(states: Tensor) -> Tensor:
            return states.flatten(0, 1).index_select(0, order).view(length, batch, -1)

        states = inputs.transpose(0, 1).contiguous()  # (length, batch, width)
        for depth, layer in enumerate(self.rightward):
            below = self.dropout(states) if depth else states
            states = layer(below)[0]
            if self.is_bidirectional():
                states = torch.cat([states, reverse(self.leftward[depth](reverse(below))[0])], -1)
        return states.transpose(0, 1).contiguous() * mask[..., None]


@Seq2SeqEncoder.register("lstm")
class LstmEncoder(RecurrentEncoder):
    """An LSTM's state at each position."""

    _cell = nn.LSTM


@Seq2SeqEncoder.register("gru")
class GruEncoder(RecurrentEncoder):
    """A GRU's state at each position."""

    _cell = nn.GRU
