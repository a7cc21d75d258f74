"""The layers of the transformer's encoder and decoder (Vaswani et al. 2017). Equation numbers are Dial2Desc's."""

from collections.abc import Callable

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from gistnlp.config import InputDim
from gistnlp.modules.activations import Activation
from gistnlp.modules.attention.attention import Prepared
from gistnlp.modules.attention.multi_head import MultiHeadAttention
from gistnlp.modules.dropout import Dropout, Rate
from gistnlp.modules.masks import Layout
from gistnlp.modules.onednn import Linear
from gistnlp.modules.sized import SizedModule


def add_positions(states: Tensor, first: int = 0) -> Tensor:
    """Add sinusoids to (batch, length, width), counting from position `first`."""
    _, length, width = states.shape
    positions = torch.arange(first, first + length, device=states.device)
    angles = positions[:, None] * 10000.0 ** (-torch.arange(0, width, 2, device=states.device) / width)
    return states + torch.stack([angles.sin(), angles.cos()], -1).flatten(1)[:, :width]  # Equations 1 and 2.


class _Residual(nn.Module):
    """A residual connection, with layer normalisation before or after it."""

    def __init__(self, width: int, dropout: float, norm_first: bool) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.dropout = Dropout(dropout)
        self.norm_first = norm_first

    def forward(self, states: Tensor, sublayer: Callable[[Tensor], Tensor]) -> Tensor:
        states = states + self.dropout(sublayer(self.norm(states) if self.norm_first else states))
        return states if self.norm_first else self.norm(states)


class _Layer(nn.Module):
    """Self-attention and a feed-forward network, on states without their padding: (positions, width)."""

    compiled_methods = ("attend_self", "attend_source", "transform")

    def __init__(
        self,
        width: int,
        heads: int,
        hidden: int,
        activation: nn.Module,
        dropout: float,
        inner_dropout: float,
        norm_first: bool,
        reads_source: bool,
    ) -> None:
        super().__init__()
        self.attention = MultiHeadAttention(width, width, heads, inner_dropout)  # Equations 3 to 5.
        self.around_attention = _Residual(width, dropout, norm_first)
        if reads_source:
            self.source_attention = MultiHeadAttention(width, width, heads, inner_dropout)
            self.around_source = _Residual(width, dropout, norm_first)
        self.feedforward = nn.Sequential(  # Equation 15.
            Linear(width, hidden), activation, Dropout(inner_dropout), Linear(hidden, width)
        )
        self.around_feedforward = _Residual(width, dropout, norm_first)
        for module in self.modules():
            if isinstance(module, nn.Linear):
                nn.init.xavier_uniform_(module.weight)
                nn.init.zeros_(module.bias)

    def attend_self(
        self, states: Tensor, layout: Layout, allowed: Tensor, past: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """The new states, and the keys and values of every position so far: (batch, length, 2 width)."""
        attention, cache = self.attention, states

        def sublayer(inputs: Tensor) -> Tensor:
            nonlocal cache
            cache = layout.pad(attention.key_value(inputs))
            if past is not None and past.size(1):
                cache = torch.cat([past, cache], 1)
            queries = attention.split_heads(layout.pad(attention.query(inputs)))
            keys, values = map(attention.split_heads, cache.chunk(2, -1))
            return attention.output(layout.flatten(attention.mix(queries, keys, values, allowed)))

        return self.around_attention(states, sublayer), cache

    def attend_source(self, states: Tensor, layout: Layout, source: Prepared) -> tuple[Tensor, Tensor]:
        """The new states, and the queries: (sources, heads, hypotheses * steps, width / heads)."""
        attention, queries = self.source_attention, states

        def sublayer(inputs: Tensor) -> Tensor:
            nonlocal queries
            padded = layout.pad(attention.query(inputs))
            queries = attention.split_heads(padded.view(len(source.mask), -1, padded.size(-1)))
            mixed = attention.mix(queries, source.keys, source.values, source.mask[:, None, None])
            return attention.output(layout.flatten(mixed))

        return self.around_source(states, sublayer), queries

    def transform(self, states: Tensor) -> Tensor:
        return self.around_feedforward(states, self.feedforward)


class TransformerStack(SizedModule):
    """What the encoder and the decoder share.

    Args:
        input_dim: The width of the input and of every layer.
        num_layers: How many layers are stacked.
        feedforward_hidden_dim: The inner width of each feed-forward network.
        num_attention_heads: How many heads each attention has.
        dropout_prob: Dropout on the output of each sublayer.
        inner_dropout: Dropout on attention weights and inside feed-forward networks. By default, `dropout_prob`.
        activation: The function inside each feed-forward network. By default, `relu`.
        norm_first: Normalise before each sublayer and at the end, instead of after each.
    """

    reads_source = False

    def __init__(
        self,
        input_dim: InputDim,
        num_layers: PositiveInt,
        feedforward_hidden_dim: PositiveInt = 2048,
        num_attention_heads: PositiveInt = 8,
        dropout_prob: Rate = 0.1,
        inner_dropout: Rate | None = None,
        activation: Activation | None = None,
        norm_first: bool = False,
    ) -> None:
        super().__init__()
        self.output_dim = input_dim
        sizes = (input_dim, num_attention_heads, feedforward_hidden_dim, activation or nn.ReLU())
        dropouts = (dropout_prob, dropout_prob if inner_dropout is None else inner_dropout)
        self.stack = [_Layer(*sizes, *dropouts, norm_first, self.reads_source) for _ in range(num_layers)]
        self.layers = nn.ModuleList(self.stack)
        self.final_norm = nn.LayerNorm(input_dim) if norm_first else nn.Identity()
