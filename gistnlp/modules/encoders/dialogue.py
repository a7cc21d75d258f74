"""The enhanced interaction dialogue encoder of Dial2Desc (Pan et al. 2018)."""

import torch
from overrides import override
from pydantic import PositiveInt
from torch import Tensor

from gistnlp.config import InputDim, Lazy
from gistnlp.data import TextBatch
from gistnlp.devices import send
from gistnlp.errors import ConfigurationError
from gistnlp.modules.attention.attention import Attention
from gistnlp.modules.attention.interaction import interact
from gistnlp.modules.attention.similarities import ScaledDotProductAttention
from gistnlp.modules.dropout import Dropout, Rate
from gistnlp.modules.encoders.encoder import Memory, Seq2SeqEncoder
from gistnlp.modules.encoders.ragged import EachSequence, RaggedBiLstm, Sequences
from gistnlp.modules.masks import Layout


@Seq2SeqEncoder.register("dialogue")
class DialogueEncoder(Seq2SeqEncoder):
    """Encodes each utterance, co-attends to its partner, encodes it again, and then encodes the whole dialogue.

    Utterances are paired in order: the first with the second, the third with the fourth. An unpaired last utterance
    attends to the one before it. If there is only one utterance, it attends to itself.

    Args:
        input_dim: The width of the word embeddings.
        memory: Encodes the whole dialogue's states. The paper uses one transformer layer with positions.
        hidden_size: The width of each direction of the default encoders, which are BiLSTMs.
        utterance_encoder: Reads each utterance (equations 7 to 9). By default, a BiLSTM.
        attention: Weighs the words of an utterance's partner. By default, `scaled_dot_product`.
        dense_encoder: Reads each utterance again (equations 13 and 14). By default, a BiLSTM.
        co_attention: Compare each utterance with its partner (equations 10 to 12).
        dense_connection: Also feed the word embeddings to the second encoder.
        dropout: Dropout on the output of both encoders.
    """

    def __init__(
        self,
        input_dim: InputDim,
        memory: Lazy[Seq2SeqEncoder],
        hidden_size: PositiveInt | None = None,
        utterance_encoder: Lazy[Seq2SeqEncoder] | None = None,
        attention: Lazy[Attention] | None = None,
        dense_encoder: Lazy[Seq2SeqEncoder] | None = None,
        co_attention: bool = True,
        dense_connection: bool = True,
        dropout: Rate = 0.0,
    ) -> None:
        super().__init__()

        def reader(encoder: Lazy[Seq2SeqEncoder] | None, width: int) -> RaggedBiLstm | EachSequence:
            if encoder:
                return EachSequence(encoder.construct(input_dim=width))
            if not hidden_size:
                raise ConfigurationError("give a hidden_size, or both an utterance_encoder and a dense_encoder.")
            return RaggedBiLstm(width, hidden_size)

        self.dense_connection = dense_connection
        self.utterance_lstm = reader(utterance_encoder, input_dim)
        width, attention = self.utterance_lstm.output_dim, attention or Lazy(ScaledDotProductAttention)
        self.attention = attention.construct(vector_dim=width, matrix_dim=width) if co_attention else None
        self.dense_lstm = reader(dense_encoder, width * (4 if co_attention else 1) + input_dim * dense_connection)
        self.memory = memory.construct(input_dim=self.dense_lstm.output_dim)
        self.dropout = Dropout(dropout)
        self.output_dim = self.memory.get_output_dim()

    @override
    def encode(self, inputs: Tensor, text: TextBatch) -> Memory:
        cpu_text = text.on_cpu()
        return self._encode(inputs, cpu_text.mask, cpu_text.segments)

    def forward(self, inputs: Tensor, mask: Tensor, segments: Tensor | None = None) -> Tensor:
        """`segments` numbers each token's utterance. Without it, each row is one utterance."""
        return self._encode(
            inputs, mask.cpu(), (torch.zeros_like(mask).long() if segments is None else segments).cpu()
        ).states

    def _encode(self, inputs: Tensor, mask: Tensor, segments: Tensor) -> Memory:
        """`mask` and `segments` must be on the CPU, so that planning the layout needs no CPU-GPU synchronisation."""
        layout, device = Layout(mask.shape, mask), inputs.device
        utterances = Sequences(layout.flatten(segments.diff(prepend=segments[:, :1] - 1) != 0), device)
        layout, mask, segments = layout.to(device), send(mask, device), send(segments, device)
        words = layout.flatten(inputs)  # (tokens, width); equation 6.
        own = self.dropout(self.utterance_lstm(words, utterances))  # Equations 7 to 9.
        features, logits = [own], None
        if self.attention:  # Equations 10 to 12.
            padded = layout.pad(own)
            features, logits = interact(self.attention, padded, layout, padded, _partners(segments, mask))
        if self.dense_connection:
            features.append(words)
        dense = self.dropout(self.dense_lstm(torch.cat(features, -1), utterances))  # Equations 13 and 14.
        states = self.memory(layout.pad(dense), mask)
        return Memory(states, mask, (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True), logits)


def _partners(segments: Tensor, mask: Tensor) -> Tensor:
    """(batch, length, length): whether the second token is in the partner of the first one's utterance."""
    paired = segments ^ 1
    partner = torch.where(paired <= segments.amax(1, keepdim=True), paired, (segments - 1).clamp(min=0))
    return (partner[:, :, None] == segments[:, None, :]) & mask[:, None, :]
