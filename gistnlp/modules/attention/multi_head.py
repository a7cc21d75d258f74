"""Multi-head attention (Vaswani et al. 2017)."""

import torch
from overrides import override
from pydantic import PositiveInt
from torch import Tensor, nn

from gistnlp.errors import ConfigurationError
from gistnlp.modules.attention.attention import Attention, MatrixDim, Prepared, VectorDim
from gistnlp.modules.dropout import Dropout, Rate
from gistnlp.modules.masks import mask_value
from gistnlp.modules.onednn import Linear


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

    def split_keys(self, projected: Tensor, mask: Tensor) -> Prepared:
        """Keys and values by head, from the output of `key_value`."""
        keys, values = projected.unflatten(-1, (2, self.num_heads, -1)).permute(2, 0, 3, 1, 4).contiguous()
        return Prepared(keys, values, mask)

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

    @override
    def prepare(self, rows: Tensor, mask: Tensor) -> Prepared:
        return self.split_keys(self.key_value(rows), mask)

    @override
    def logits(self, queries: Tensor, rows: Prepared) -> Tensor:
        logits = self.head_logits(self.split_heads(self.query(queries)), rows.keys, rows.allowed[:, None])
        return logits.log_softmax(-1).logsumexp(1)

    @override
    def contexts(self, queries: Tensor, rows: Prepared) -> Tensor:
        heads = self.split_heads(self.query(queries))
        return self.output(self.mix(heads, rows.keys, rows.values, rows.allowed[:, None]))

    @override
    def attend(self, queries: Tensor, rows: Prepared) -> tuple[Tensor, Tensor]:
        return self.contexts(queries, rows), self.logits(queries, rows)
