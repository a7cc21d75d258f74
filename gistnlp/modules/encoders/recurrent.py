"""LSTMs and GRUs."""

from typing import ClassVar, Literal

import torch
from overrides import override
from pydantic import PositiveInt
from torch import Tensor, nn

from gistnlp.config import InputDim
from gistnlp.modules.dropout import Dropout, Rate
from gistnlp.modules.encoders.encoder import Seq2SeqEncoder
from gistnlp.modules.encoders.time_blocks import TimeBlocks


class RecurrentEncoder(Seq2SeqEncoder):
    """Recurrent layers over padded input.

    On a CPU, torch's fused kernel is several times faster than its path for packed sequences, but takes only padded
    tensors. So each direction is a separate unidirectional network, and the backward one reads each row reversed within
    its own length. `TimeBlocks` skips most of the padding. The result is the same as with packing.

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
        self.output_dim = hidden_size * (1 + bidirectional)
        widths = [input_size] + [self.output_dim] * (num_layers - 1)
        self.rightward, self.leftward = (
            nn.ModuleList(self._cell(width, hidden_size, bias=bias) for width in widths if used)
            for used in (True, bidirectional)
        )
        self.dropout = Dropout(dropout)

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

        blocks = TimeBlocks(mask, self.rightward[0])
        states = inputs.transpose(0, 1).contiguous()  # (length, batch, width)
        for depth, layer in enumerate(self.rightward):
            below = self.dropout(states) if depth else states
            states = blocks.run(layer, below)
            if self.is_bidirectional():
                states = torch.cat([states, reverse(blocks.run(self.leftward[depth], reverse(below)))], -1)
        return states.transpose(0, 1).contiguous() * mask[..., None]


@Seq2SeqEncoder.register("lstm")
class LstmEncoder(RecurrentEncoder):
    """An LSTM's state at each position."""

    _cell = nn.LSTM


@Seq2SeqEncoder.register("gru")
class GruEncoder(RecurrentEncoder):
    """A GRU's state at each position."""

    _cell = nn.GRU
