"""Attention: weighting the rows of a matrix by their similarity to a query."""

from dataclasses import dataclass
from typing import Annotated

import torch
from overrides import override
from pydantic import PositiveInt
from torch import Tensor, nn

from gistnlp.config import FromParent, Registrable
from gistnlp.errors import ConfigurationError
from gistnlp.modules.masks import masked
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
