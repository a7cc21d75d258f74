"""Encoders that give a whole sequence one vector."""

from collections.abc import Sequence
from typing import Annotated

import torch
from overrides import override
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from gistnlp.config import InputDim, Registrable
from gistnlp.modules.activations import Activation
from gistnlp.modules.encoders.encoder import GruEncoder, LstmEncoder, RecurrentEncoder


class Seq2VecEncoder(nn.Module, Registrable):
    """A pooler: `forward(inputs, mask)` maps (batch, length, input width) to (batch, output width)."""

    def get_output_dim(self) -> int:
        """The width of the vector."""
        raise NotImplementedError

    def pool(self, inputs: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """The pooled vector and the states that were pooled: the inputs, or a recurrent pooler's hidden states."""
        return self(inputs, mask), inputs


@Seq2VecEncoder.register("boe")
@Seq2VecEncoder.register("bag_of_embeddings")
class BagOfEmbeddings(Seq2VecEncoder):
    """The sum or the mean of the vectors.

    Args:
        embedding_dim: The width of the input.
        averaged: Take the mean.
    """

    def __init__(self, embedding_dim: InputDim, averaged: bool = False) -> None:
        super().__init__()
        self._output_dim = embedding_dim
        self.averaged = averaged

    @override
    def get_output_dim(self) -> int:
        return self._output_dim

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        total = (inputs * mask[..., None]).sum(1)
        return total / mask.sum(1, keepdim=True).clamp(min=1) if self.averaged else total


@Seq2VecEncoder.register("cnn")
class CnnEncoder(Seq2VecEncoder):
    """Convolutions, each max-pooled over the windows that lie inside the sequence.

    A sequence that is shorter than a filter has one window, padded with zeros.

    Args:
        embedding_dim: The width of the input.
        num_filters: How many filters there are of each size.
        ngram_filter_sizes: The filters' sizes.
        conv_layer_activation: The function that follows each convolution. By default, `relu`.
        output_dim: Map the result linearly to this width.
    """

    def __init__(
        self,
        embedding_dim: InputDim,
        num_filters: PositiveInt,
        ngram_filter_sizes: Annotated[Sequence[PositiveInt], Field(min_length=1)] = (2, 3, 4, 5),
        conv_layer_activation: Activation | None = None,
        output_dim: PositiveInt | None = None,
    ) -> None:
        super().__init__()
        self.sizes = list(ngram_filter_sizes)
        self.convolutions = nn.ModuleList(nn.Conv1d(embedding_dim, num_filters, size) for size in self.sizes)
        self.activation = conv_layer_activation or nn.ReLU()
        width = num_filters * len(self.sizes)
        self.projection = nn.Linear(width, output_dim) if output_dim else nn.Identity()
        self._output_dim = output_dim or width

    @override
    def get_output_dim(self) -> int:
        return self._output_dim

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        inputs = (inputs * mask[..., None]).transpose(1, 2)  # (batch, width, length)
        inputs = nn.functional.pad(inputs, (0, max(0, max(self.sizes) - inputs.size(2))))
        lengths = mask.sum(1, keepdim=True)
        pooled = []
        for size, convolution in zip(self.sizes, self.convolutions, strict=True):
            windows = self.activation(convolution(inputs))  # (batch, filters, windows)
            outside = torch.arange(windows.size(2), device=mask.device) > (lengths - size).clamp(min=0)
            pooled.append(windows.masked_fill(outside[:, None], -torch.inf).max(2).values)
        return self.projection(torch.cat(pooled, -1))


class _RecurrentPooler(RecurrentEncoder, Seq2VecEncoder):
    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        return self.pool(inputs, mask)[0]

    @override
    def pool(self, inputs: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        states = super().forward(inputs, mask)
        return self.final_states(states, mask), states


@Seq2VecEncoder.register("lstm")
class LstmPooler(_RecurrentPooler, LstmEncoder):
    """An LSTM's final state in each direction."""


@Seq2VecEncoder.register("gru")
class GruPooler(_RecurrentPooler, GruEncoder):
    """A GRU's final state in each direction."""
