"""Encoding many short sequences that are stored end to end, without padding."""

import torch
from torch import Tensor, nn

from gistnlp.devices import send
from gistnlp.modules.encoders.encoder import Seq2SeqEncoder
from gistnlp.modules.masks import Layout
from gistnlp.modules.onednn import Linear, apply_gates


class Sequences:
    """Concatenated sequences, and the order in which each direction of an LSTM reads their tokens.

    Step t reads the t-th token of every sequence that is long enough. Longer sequences come first,
    so each step's rows are the first rows of the step before.
    """

    def __init__(self, is_first: Tensor, device: torch.device | None = None) -> None:
        sequence = is_first.cumsum(0) - 1  # (tokens,)
        lengths = sequence.bincount()
        rank = lengths.argsort(descending=True, stable=True).argsort()[sequence]
        rightward = torch.arange(len(sequence), device=sequence.device) - is_first.nonzero()[sequence, 0]
        leftward = lengths[sequence] - 1 - rightward
        orders = [(step * len(lengths) + rank).argsort() for step in (rightward, leftward)]
        self.orders = [send(order, device or order.device) for order in orders]
        self.places = [send(order.argsort(), device or order.device) for order in orders]
        self.lengths = lengths
        self.step_sizes: list[int] = rightward.bincount().tolist()


class EachSequence(nn.Module):
    """Runs any encoder on each of the sequences by itself."""

    def __init__(self, encoder: Seq2SeqEncoder) -> None:
        super().__init__()
        self.encoder, self.output_dim = encoder, encoder.get_output_dim()

    def forward(self, inputs: Tensor, sequences: Sequences) -> Tensor:
        """(tokens, input width) to (tokens, output width)."""
        mask = torch.arange(len(sequences.step_sizes)) < sequences.lengths[:, None]
        layout = Layout(mask.shape, mask).to(inputs.device)
        return layout.flatten(self.encoder(layout.pad(inputs), send(mask, inputs.device)))


class RaggedBiLstm(nn.Module):
    """A BiLSTM that projects all inputs in one matrix multiplication, so only the recurrence runs step by step."""

    def __init__(self, input_dim: int, hidden_size: int) -> None:
        super().__init__()
        self.output_dim = 2 * hidden_size
        self.inputs = Linear(input_dim, 2 * 4 * hidden_size)
        self.recurrent = nn.Parameter(torch.empty(2, hidden_size, 4 * hidden_size))
        nn.init.uniform_(self.recurrent, -(hidden_size**-0.5), hidden_size**-0.5)

    def forward(self, inputs: Tensor, sequences: Sequences) -> Tensor:
        """(tokens, input width) to (tokens, 2 hidden)."""
        halves = zip(self.inputs(inputs).chunk(2, -1), sequences.orders, strict=True)
        shares = torch.stack([half.index_select(0, order) for half, order in halves])  # (2, tokens, 4 hidden)
        outputs: list[Tensor] = []
        cell = shares.new_zeros(2, sequences.step_sizes[0], self.recurrent.size(1))
        for gates in shares.split(sequences.step_sizes, dim=1):
            rows = gates.size(1)
            if outputs:
                gates = torch.baddbmm(gates, outputs[-1][:, :rows], self.recurrent)
            hidden, cell = apply_gates(gates, cell[:, :rows])
            outputs.append(hidden)
        directions = zip(torch.cat(outputs, 1), sequences.places, strict=True)
        return torch.cat([states.index_select(0, places) for states, places in directions], -1)
