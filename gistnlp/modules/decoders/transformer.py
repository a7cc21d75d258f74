"""The transformer's decoder, with a pointer for copying."""

from typing import Any, Literal

import torch
from overrides import override
from torch import Tensor

from gistnlp.config import Lazy
from gistnlp.errors import ConfigurationError
from gistnlp.modules.attention.attention import Attention
from gistnlp.modules.attention.similarities import BilinearAttention
from gistnlp.modules.decoders.decoder import Decoded, Decoder, DecoderState, MemoryDim
from gistnlp.modules.encoders.encoder import Memory
from gistnlp.modules.masks import Layout
from gistnlp.modules.transformer import TransformerStack, add_positions


@Decoder.register("transformer")
class TransformerDecoder(TransformerStack, Decoder):
    """Transformer layers that also attend to the source, with a cache of keys and values.

    Args:
        memory_dim: The width of the encoder's states, which must be the decoder's too.
        pointer: What gives the copy weights: the `first_head` of the last layer's source attention, the `mean`
            of its heads, or any attention of the final states over the source. `separate` is a scaled `bilinear` one.
    """

    reads_source = True

    def __init__(
        self,
        memory_dim: MemoryDim,
        pointer: Literal["first_head", "mean", "separate"] | Lazy[Attention] = "first_head",
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if memory_dim != self.output_dim:
            raise ConfigurationError(
                f"the encoder's states are {memory_dim} wide, and the target embeddings {self.output_dim}. "
                "A transformer decoder needs them to be equal."
            )
        self.pointer_heads = slice(1) if pointer == "first_head" else slice(None)
        own = Lazy(BilinearAttention, scaled=True) if pointer == "separate" else pointer
        self.pointer = None if isinstance(own, str) else own.construct(vector_dim=memory_dim, matrix_dim=memory_dim)

    @override
    def start(self, memory: Memory) -> tuple[Any, DecoderState]:
        layout = Layout(memory.mask.shape, memory.mask)
        states, attentions = layout.flatten(memory.states), [layer.source_attention for layer in self.stack]
        keys = [attention.split_keys(layout.pad(attention.key_value(states)), memory.mask) for attention in attentions]
        empty = memory.states.new_zeros(len(memory.states), 0, 2 * self.output_dim)
        pointed = self.pointer.prepare(memory.states, memory.mask) if self.pointer else None
        return (keys, pointed), {str(depth): empty for depth in range(len(self.stack))}

    @override
    def narrow(self, source: Any, rows: Tensor) -> Any:
        keys, pointed = source
        return [one.select(rows) for one in keys], pointed and pointed.select(rows)

    def forward(
        self, inputs: Tensor, source: Any, state: DecoderState, mask: Tensor | None = None
    ) -> tuple[Decoded, DecoderState]:
        keys, pointed = source
        layout, done = Layout(inputs.shape, mask), state["0"].size(1)
        causal = inputs.new_ones(layout.length, done + layout.length, dtype=torch.bool).tril(done)
        states, caches = layout.flatten(add_positions(inputs, done)), {}
        for depth, layer in enumerate(self.stack):
            states, caches[str(depth)] = layer.attend_self(states, layout, causal, state[str(depth)])
            states, queries = layer.attend_source(states, layout, keys[depth])
            states = layer.transform(states)
        states = layout.pad(self.final_norm(states))
        if self.pointer:
            logits = self.pointer.logits(states.view(len(pointed.mask), -1, self.output_dim), pointed)
        else:
            heads, allowed = self.pointer_heads, keys[-1].mask[:, None, None]
            logits = layer.source_attention.head_logits(queries[:, heads], keys[-1].keys[:, heads], allowed)
            logits = logits.log_softmax(-1).logsumexp(1)
        return Decoded(states, states, logits.view(layout.batch, layout.length, -1)), caches
