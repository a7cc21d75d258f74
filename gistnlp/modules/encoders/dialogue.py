"""The enhanced interaction dialogue encoder of Dial2Desc (Pan et al. 2018)."""

import torch
from overrides import override
from pydantic import PositiveInt
from torch import Tensor

from gistnlp.config import InputDim, Lazy
from gistnlp.data import TextBatch
from gistnlp.devices import send
from gistnlp.modules.dropout import Dropout, Rate
from gistnlp.modules.encoders.encoder import Memory, Seq2SeqEncoder
from gistnlp.modules.encoders.ragged_lstm import RaggedBiLstm, Sequences
from gistnlp.modules.masks import Layout, masked


@Seq2SeqEncoder.register("dialogue")
class DialogueEncoder(Seq2SeqEncoder):
    """Encodes each utterance, co-attends to its partner, encodes it again, and then encodes the whole dialogue.

    Utterances are paired in order: the first with the second, the third with the fourth. An unpaired last utterance
    attends to the one before it. If there is only one utterance, it attends to itself.

    Args:
        input_dim: The width of the word embeddings.
        hidden_size: The width of each direction of both LSTMs.
        memory: Encodes the whole dialogue's states. The paper uses one transformer layer with positions.
        co_attention: Compare each utterance with its partner (equations 10 to 12).
        dense_connection: Also feed the word embeddings to the second LSTM (equations 13 and 14).
        dropout: Dropout on the output of each LSTM.
    """

    def __init__(
        self,
        input_dim: InputDim,
        hidden_size: PositiveInt,
        memory: Lazy[Seq2SeqEncoder],
        co_attention: bool = True,
        dense_connection: bool = True,
        dropout: Rate = 0.0,
    ) -> None:
        super().__init__()
        self.co_attention = co_attention
        self.dense_connection = dense_connection
        width = 2 * hidden_size
        self.utterance_lstm = RaggedBiLstm(input_dim, hidden_size)
        self.dense_lstm = RaggedBiLstm(width * (4 if co_attention else 1) + input_dim * dense_connection, hidden_size)
        self.memory = memory.construct(input_dim=width)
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
        assert layout.positions is not None
        layout.positions, mask, segments = (send(part, device) for part in (layout.positions, mask, segments))
        words = layout.flatten(inputs)  # (tokens, width); equation 6.
        own = self.dropout(self.utterance_lstm(words, utterances))  # Equations 7 to 9.
        features, weights = [own], None
        if self.co_attention:
            padded = layout.pad(own)
            logits = padded @ padded.mT * own.size(-1) ** -0.5  # (batch, length, length)
            weights = masked(logits, _partners(segments, mask)).softmax(-1)
            other = layout.flatten(weights @ padded)  # Equation 10.
            features += [other, own - other, own * other]  # Equations 11 and 12.
        if self.dense_connection:
            features.append(words)
        dense = self.dropout(self.dense_lstm(torch.cat(features, -1), utterances))  # Equations 13 and 14.
        states = self.memory(layout.pad(dense), mask)
        return Memory(states, mask, (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True), weights)


def _partners(segments: Tensor, mask: Tensor) -> Tensor:
    """(batch, length, length): whether the second token is in the partner of the first one's utterance."""
    paired = segments ^ 1
    partner = torch.where(paired <= segments.amax(1, keepdim=True), paired, (segments - 1).clamp(min=0))
    return (partner[:, :, None] == segments[:, None, :]) & mask[:, None, :]
