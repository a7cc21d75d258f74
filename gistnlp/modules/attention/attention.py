"""Attention: weighting the rows of a matrix by their similarity to a query."""

from dataclasses import dataclass
from typing import Annotated

import torch
from overrides import override
from pydantic import PositiveInt
from torch import Tensor, nn

from gistnlp.config import FromParent, Registrable
from gistnlp.errors import ConfigurationError
from gistnlp.modules.dropout import Dropout, Rate
from gistnlp.modules.masks import mask_value, masked
from gistnlp.modules.onednn import Linear

VectorDim = Annotated[int, FromParent("vector_dim")]
MatrixDim = Annotated[int, FromParent("matrix_dim")]


@dataclass(frozen=True)
class Keys:
    """The keys and values of a matrix, computed once and reused for every query."""

    keys: Tensor
    values: Tensor
    mask: Tensor


class Attention(nn.Module, Registrable):
    """Scores rows against queries. Implement `score`, and `prepare` if work can be shared between queries."""

    def prepare(self, matrix: Tensor, mask: Tensor) -> Keys:
        """Precompute the keys and values of a (batch, rows, width) matrix, for use with many queries."""
        return Keys(matrix, matrix, mask)

    def score(self, queries: Tensor, keys: Keys) -> Tensor:
        """(batch, queries, rows): the logits, before masking."""
        raise NotImplementedError

    def attend(self, queries: Tensor, keys: Keys) -> tuple[Tensor, Tensor]:
        """Each query's context vector, (batch, queries, width), and the masked attention logits."""
        logits = masked(self.score(queries, keys), keys.mask[:, None])
        return logits.softmax(-1) @ keys.values, logits

    def forward(self, vector: Tensor, matrix: Tensor, matrix_mask: Tensor | None = None) -> Tensor:
        """(batch, rows): the weights of one query for each matrix."""
        mask = matrix.new_ones(matrix.shape[:2], dtype=torch.bool) if matrix_mask is None else matrix_mask
        return self.attend(vector[:, None], self.prepare(matrix, mask))[1][:, 0].softmax(-1)


@Attention.register("dot_product")
class DotProductAttention(Attention):
    """The dot product of the query and the row.

    Args:
        vector_dim: The query's width.
        matrix_dim: The rows' width, which must be the same.
    """

    def __init__(self, vector_dim: VectorDim = 0, matrix_dim: MatrixDim = 0) -> None:
        super().__init__()
        if vector_dim != matrix_dim:
            raise ConfigurationError(
                f"a dot product needs equal widths, but queries have {vector_dim} and states have {matrix_dim}. "
                "Use `bilinear` or `additive`."
            )

    @override
    def score(self, queries: Tensor, keys: Keys) -> Tensor:
        return queries @ keys.keys.mT


@Attention.register("scaled_dot_product")
class ScaledDotProductAttention(DotProductAttention):
    """The dot product, divided by the square root of the width."""

    @override
    def score(self, queries: Tensor, keys: Keys) -> Tensor:
        return super().score(queries * queries.size(-1) ** -0.5, keys)


@Attention.register("bilinear")
class BilinearAttention(Attention):
    """The dot product of the row and a linear map of the query.

    Args:
        vector_dim: The query's width.
        matrix_dim: The rows' width.
        scaled: Divide by the square root of the rows' width.
    """

    def __init__(self, vector_dim: VectorDim, matrix_dim: MatrixDim, scaled: bool = False) -> None:
        super().__init__()
        self.query = Linear(vector_dim, matrix_dim, bias=False)
        self.scale = matrix_dim**-0.5 if scaled else 1.0

    @override
    def score(self, queries: Tensor, keys: Keys) -> Tensor:
        return torch.bmm(self.query(queries) * self.scale, keys.keys.mT)


@Attention.register("additive")
class AdditiveAttention(Attention):
    """Bahdanau's attention: v · tanh(W query + U row + b).

    Args:
        vector_dim: The query's width.
        matrix_dim: The rows' width.
        hidden_dim: The width inside the tanh. By default, the rows' width.
    """

    def __init__(self, vector_dim: VectorDim, matrix_dim: MatrixDim, hidden_dim: PositiveInt | None = None) -> None:
        super().__init__()
        self.hidden_dim = hidden_dim or matrix_dim
        self.query = Linear(vector_dim, self.hidden_dim)
        self.key = Linear(matrix_dim, self.hidden_dim, bias=False)
        self.v = nn.Parameter(torch.empty(self.hidden_dim).uniform_(-1, 1) * self.hidden_dim**-0.5)

    @override
    def prepare(self, matrix: Tensor, mask: Tensor) -> Keys:
        return Keys(2 * self.key(matrix), matrix, mask)

    @override
    def score(self, queries: Tensor, keys: Keys) -> Tensor:
        return self.score_shifted(queries, keys, None)

    def score_shifted(self, queries: Tensor, keys: Keys, shift: Tensor | None) -> Tensor:
        """The logits, with `shift`, (batch, queries, rows, hidden), added inside the tanh."""
        # tanh(x) = 2 sigmoid(2x) - 1, and on a CPU the sigmoid is three times quicker.
        doubled = keys.keys[:, None] + 2 * self.query(queries)[:, :, None]  # (batch, queries, rows, hidden)
        if shift is not None:
            doubled = doubled.add(shift, alpha=2)
        return doubled.sigmoid_() @ (2 * self.v) - self.v.sum()


@Attention.register("multi_head")
class MultiHeadAttention(Attention):
    """Scaled dot-product attention in several subspaces. Its weights are the mean of the heads'.

    Args:
        vector_dim: The query's width.
        matrix_dim: The rows' width, which the heads divide between them.
        num_heads: How many heads there are.
        dropout: Dropout on the weights.
    """

    def __init__(
        self, vector_dim: VectorDim, matrix_dim: MatrixDim, num_heads: PositiveInt = 8, dropout: Rate = 0.0
    ) -> None:
        super().__init__()
        if matrix_dim % num_heads:
            raise ConfigurationError(f"{num_heads} attention heads do not divide the width of {matrix_dim}.")
        self.num_heads = num_heads
        self.query = Linear(vector_dim, matrix_dim)
        self.key_value = Linear(matrix_dim, 2 * matrix_dim)
        self.output = Linear(matrix_dim, matrix_dim)
        self.dropout = Dropout(dropout)

    def split_heads(self, states: Tensor) -> Tensor:
        """(batch, length, width) to (batch, heads, length, width / heads)."""
        return states.unflatten(-1, (self.num_heads, -1)).transpose(1, 2)

    def split_keys(self, projected: Tensor, mask: Tensor) -> Keys:
        """Keys and values by head, from the output of `key_value`."""
        keys, values = projected.unflatten(-1, (2, self.num_heads, -1)).permute(2, 0, 3, 1, 4).contiguous()
        return Keys(keys, values, mask)

    def head_logits(self, queries: Tensor, keys: Tensor, allowed: Tensor) -> Tensor:
        """(batch, heads, queries, rows), from projected queries and keys that are split into heads."""
        logits = (queries * queries.size(-1) ** -0.5) @ keys.mT
        return logits.add_(torch.where(allowed, 0.0, mask_value(logits.dtype)).to(logits.dtype))

    def mix(self, queries: Tensor, keys: Tensor, values: Tensor, allowed: Tensor) -> Tensor:
        """(batch, queries, width): the heads' context vectors concatenated, before the output projection."""
        rate = self.dropout.rate if self.training else 0.0
        # The fused CPU kernel has no dropout, and its fallback is slow. So is its backward pass in bfloat16.
        if queries.is_cpu and (rate or (self.training and queries.dtype == torch.bfloat16)):
            mixed = self.dropout(self.head_logits(queries, keys, allowed).softmax(-1)) @ values
        else:
            mixed = nn.functional.scaled_dot_product_attention(queries, keys, values, allowed, rate)
        return mixed.transpose(1, 2).flatten(2)

    def contexts(self, queries: Tensor, keys: Keys) -> Tensor:
        """The context vectors that `attend` returns, without the cost of computing its logits."""
        allowed = keys.mask[:, None, None]
        return self.output(self.mix(self.split_heads(self.query(queries)), keys.keys, keys.values, allowed))

    @override
    def prepare(self, matrix: Tensor, mask: Tensor) -> Keys:
        return self.split_keys(self.key_value(matrix), mask)

    @override
    def score(self, queries: Tensor, keys: Keys) -> Tensor:
        logits = self.head_logits(self.split_heads(self.query(queries)), keys.keys, keys.mask[:, None, None])
        return logits.log_softmax(-1).logsumexp(1)

    @override
    def attend(self, queries: Tensor, keys: Keys) -> tuple[Tensor, Tensor]:
        return self.contexts(queries, keys), self.score(queries, keys)
