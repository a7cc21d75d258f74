"""The transformer's encoder and decoder (Vaswani et al. 2017). Equation numbers are Dial2Desc's."""

from collections.abc import Callable
from typing import Any, Literal

import torch
from overrides import override
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor, nn

from gistnlp.config import InputDim
from gistnlp.errors import ConfigurationError, DataError
from gistnlp.modules.activations import Activation
from gistnlp.modules.attention.attention import BilinearAttention, Keys, MultiHeadAttention
from gistnlp.modules.decoders.decoder import Decoded, Decoder, DecoderState, MemoryDim
from gistnlp.modules.dropout import Dropout, Rate
from gistnlp.modules.encoders.encoder import Memory, Seq2SeqEncoder
from gistnlp.modules.masks import Layout, masked
from gistnlp.modules.onednn import Linear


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

    def attend_source(self, states: Tensor, layout: Layout, source: Keys) -> tuple[Tensor, Tensor]:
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


class _Stack(nn.Module):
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
        self.width = input_dim
        sizes = (input_dim, num_attention_heads, feedforward_hidden_dim, activation or nn.ReLU())
        dropouts = (dropout_prob, dropout_prob if inner_dropout is None else inner_dropout)
        self.stack = [_Layer(*sizes, *dropouts, norm_first, isinstance(self, Decoder)) for _ in range(num_layers)]
        self.layers = nn.ModuleList(self.stack)
        self.final_norm = nn.LayerNorm(input_dim) if norm_first else nn.Identity()

    def get_output_dim(self) -> int:
        return self.width


@Seq2SeqEncoder.register("pytorch_transformer")
class TransformerEncoder(_Stack, Seq2SeqEncoder):
    """Layers of self-attention and feed-forward networks.

    Args:
        positional_encoding: `sinusoidal` adds each position's sinusoids to the input, and `embedding` a learned
            vector.
        positional_embedding_size: How many positions have a learned vector. A longer text is refused.
        input_scale: Multiplies the input before positions are added, which sets their relative weight.
    """

    def __init__(
        self,
        positional_encoding: Literal["sinusoidal", "embedding"] | None = None,
        positional_embedding_size: PositiveInt = 512,
        input_scale: PositiveFloat = 1.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.sinusoidal = positional_encoding == "sinusoidal"
        learned = positional_encoding == "embedding"
        self.positions = nn.Embedding(positional_embedding_size, self.width) if learned else None
        self.input_scale = input_scale

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        layout = Layout(mask.shape, mask)
        inputs = inputs * self.input_scale
        if self.positions:
            if mask.size(1) > self.positions.num_embeddings:
                raise DataError(
                    f"A text has {mask.size(1)} tokens, but positional_embedding_size is "
                    f"{self.positions.num_embeddings}. Set the reader's max_sequence_length."
                )
            inputs = inputs + self.positions.weight[: mask.size(1)]
        states = layout.flatten(add_positions(inputs) if self.sinusoidal else inputs)
        for layer in self.stack:
            states = layer.transform(layer.attend_self(states, layout, mask[:, None, None])[0])
        states = layout.pad(self.final_norm(states))
        return states if mask.is_cpu else states * mask[..., None]


@Decoder.register("transformer")
class TransformerDecoder(_Stack, Decoder):
    """Transformer layers that also attend to the source, with a cache of keys and values.

    Args:
        memory_dim: The width of the encoder's states, which must be the decoder's too.
        pointer: What gives the copy weights: the `first_head` of the last layer's source attention,
            the `mean` of its heads, or a `separate` one-head attention on the final states.
    """

    def __init__(
        self, memory_dim: MemoryDim, pointer: Literal["first_head", "mean", "separate"] = "first_head", **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        if memory_dim != self.width:
            raise ConfigurationError(
                f"the encoder's states are {memory_dim} wide, and the target embeddings {self.width}. "
                "A transformer decoder needs them to be equal."
            )
        self.pointer_heads = slice(1) if pointer == "first_head" else slice(None)
        self.pointer = BilinearAttention(self.width, memory_dim, scaled=True) if pointer == "separate" else None

    @override
    def start(self, memory: Memory) -> tuple[Any, DecoderState]:
        layout = Layout(memory.mask.shape, memory.mask)
        states, attentions = layout.flatten(memory.states), [layer.source_attention for layer in self.stack]
        keys = [attention.split_keys(layout.pad(attention.key_value(states)), memory.mask) for attention in attentions]
        empty = memory.states.new_zeros(len(memory.states), 0, 2 * self.width)
        return (memory, keys), {str(depth): empty for depth in range(len(self.stack))}

    def forward(
        self, inputs: Tensor, source: Any, state: DecoderState, mask: Tensor | None = None
    ) -> tuple[Decoded, DecoderState]:
        memory, keys = source
        layout, done = Layout(inputs.shape, mask), state["0"].size(1)
        causal = inputs.new_ones(layout.length, done + layout.length, dtype=torch.bool).tril(done)
        states, caches = layout.flatten(add_positions(inputs, done)), {}
        for depth, layer in enumerate(self.stack):
            states, caches[str(depth)] = layer.attend_self(states, layout, causal, state[str(depth)])
            states, queries = layer.attend_source(states, layout, keys[depth])
            states = layer.transform(states)
        states = layout.pad(self.final_norm(states))
        if self.pointer:
            by_source = states.view(len(memory.mask), -1, self.width)
            logits = self.pointer.score(by_source, self.pointer.prepare(memory.states, memory.mask))
            logits = masked(logits, memory.mask[:, None])
        else:
            heads, allowed = self.pointer_heads, memory.mask[:, None, None]
            logits = layer.source_attention.head_logits(queries[:, heads], keys[-1].keys[:, heads], allowed)
            logits = logits.log_softmax(-1).logsumexp(1)
        return Decoded(states, states, logits.view(layout.batch, layout.length, -1)), caches
