"""The contract of every attention: weighting the rows of a matrix by their similarity to a query."""

from dataclasses import dataclass
from typing import Annotated

import torch
from torch import Tensor, nn

from gistnlp.config import FromParent, Registrable
from gistnlp.modules.masks import masked

VectorDim = Annotated[int, FromParent("vector_dim")]
"""Marks the parameter that holds the width of an attention's queries. The parent supplies it."""
MatrixDim = Annotated[int, FromParent("matrix_dim")]
"""Marks the parameter that holds the width of the rows that an attention weighs. The parent supplies it."""


@dataclass(frozen=True)
class Prepared:
    """The keys and values of a matrix, computed once and reused for every query."""

    keys: Tensor
    values: Tensor
    mask: Tensor
    """(batch, rows), or (batch, queries, rows) if each query sees other rows."""

    @property
    def allowed(self) -> Tensor:
        """The mask, in a shape that broadcasts to (batch, queries, rows)."""
        return self.mask[:, None] if self.mask.dim() == 2 else self.mask

    def select(self, rows: Tensor) -> "Prepared":
        """The same for only these matrices of the batch."""
        return Prepared(*(part.index_select(0, rows) for part in (self.keys, self.values, self.mask)))


class Attention(nn.Module, Registrable):
    """Scores rows against queries. A new attention implements `score`, and masks nothing itself.

    A model calls `prepare` on the rows, and then `logits`, `contexts` or `attend` with any number of queries.
    """

    def score(self, queries: Tensor, keys: Tensor) -> Tensor:
        """(batch, queries, rows) logits, from queries of (batch, queries, width) and keys of (batch, rows, width)."""
        raise NotImplementedError

    def keys_of(self, rows: Tensor) -> Tensor:
        """The keys that `score` gets: by default, the rows. Override it for work that every decoding step shares."""
        return rows

    def prepare(self, rows: Tensor, mask: Tensor) -> Prepared:
        """Prepare (batch, rows, width) for queries. `mask` is (batch, rows), or (batch, queries, rows)."""
        return Prepared(self.keys_of(rows), rows, mask)

    def logits(self, queries: Tensor, rows: Prepared) -> Tensor:
        """(batch, queries, rows): the masked logits, whose softmax is the weights."""
        return masked(self.score(queries, rows.keys), rows.allowed)

    def attend(self, queries: Tensor, rows: Prepared) -> tuple[Tensor, Tensor]:
        """Each query's context vector, (batch, queries, width), and the masked logits."""
        logits = self.logits(queries, rows)
        return logits.softmax(-1) @ rows.values, logits

    def contexts(self, queries: Tensor, rows: Prepared) -> Tensor:
        """Each query's context vector alone."""
        return self.attend(queries, rows)[0]

    def forward(self, vector: Tensor, matrix: Tensor, matrix_mask: Tensor | None = None) -> Tensor:
        """(batch, rows): the weights of one query for each matrix."""
        mask = matrix.new_ones(matrix.shape[:2], dtype=torch.bool) if matrix_mask is None else matrix_mask
        return self.logits(vector[:, None], self.prepare(matrix, mask))[:, 0].softmax(-1)
