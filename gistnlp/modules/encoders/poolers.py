"""Encoders that give a whole sequence one vector."""

from collections.abc import Sequence
from typing import Annotated, Any

import torch
from overrides import override
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from gistnlp.config import InputDim, Registrable
from gistnlp.data import Vocabulary
from gistnlp.errors import ConfigurationError
from gistnlp.modules.activations import Activation
from gistnlp.modules.backbones import is_stored, load_network
from gistnlp.modules.dropout import Dropout, Rate
from gistnlp.modules.encoders.recurrent import GruEncoder, LstmEncoder, RecurrentEncoder
from gistnlp.modules.sized import SizedModule


class Seq2VecEncoder(SizedModule, Registrable):
    """A pooler: `forward(inputs, mask)` maps (batch, length, input width) to (batch, output width)."""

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
        self.output_dim = embedding_dim
        self.averaged = averaged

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
        self.output_dim = output_dim or width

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


@Seq2VecEncoder.register("cls_pooler")
class ClsPooler(Seq2VecEncoder):
    """The first token's vector, which for BERT is that of `[CLS]`.

    Args:
        embedding_dim: The width of the input.
        cls_is_last_token: Take the last token's instead, as for XLNet.
    """

    def __init__(self, embedding_dim: InputDim, cls_is_last_token: bool = False) -> None:
        super().__init__()
        self.output_dim, self.is_last = embedding_dim, cls_is_last_token

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        return inputs[torch.arange(len(mask), device=mask.device), mask.sum(1) - 1] if self.is_last else inputs[:, 0]


@Seq2VecEncoder.register("bert_pooler")
class BertPooler(Seq2VecEncoder):
    """A pretrained model's own pooler: a linear layer and tanh on the first token's vector.

    Args:
        input_dim: The width of the input.
        pretrained_model: A name on the Hugging Face hub, or a folder. It needs the extra `hf`.
        requires_grad: Whether training changes the layer.
        dropout: Dropout on the result.
        transformer_kwargs: Passed to transformers' `AutoModel`.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        input_dim: InputDim,
        pretrained_model: str,
        requires_grad: bool = True,
        dropout: Rate = 0.0,
        transformer_kwargs: dict[str, Any] | None = None,
    ) -> None:
        super().__init__()
        dense: Any = nn.Linear(input_dim, input_dim)
        if not is_stored(vocab, pretrained_model, transformer_kwargs):
            pooler = getattr(load_network(vocab, pretrained_model, transformer_kwargs), "pooler", None)
            dense = getattr(pooler, "dense", pooler)
            if not isinstance(dense, nn.Linear):
                raise ConfigurationError(f"{pretrained_model!r} has no pooler of its own. Use cls_pooler.")
            if dense.in_features != input_dim:
                raise ConfigurationError(f"this pooler takes vectors {dense.in_features} wide, but gets {input_dim}.")
        self.pooler = nn.ModuleDict({"dense": dense.requires_grad_(requires_grad)})
        self.dropout, self.output_dim, self.has_pretrained_weights = Dropout(dropout), input_dim, True

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        return self.dropout(self.pooler["dense"](inputs[:, 0]).tanh())
