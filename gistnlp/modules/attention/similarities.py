"""The built-in attentions that have a single head. They avoid `Tensor.mT`, which cannot be exported to ONNX."""

import re

import torch
from overrides import override
from pydantic import PositiveInt
from torch import Tensor, nn

from gistnlp.errors import ConfigurationError
from gistnlp.modules.activations import Activation
from gistnlp.modules.attention.attention import Attention, MatrixDim, VectorDim
from gistnlp.modules.onednn import Linear

_PRODUCT_WEIGHT = 4.0


def _require_equal_widths(what: str, vector_dim: int, matrix_dim: int) -> None:
    if vector_dim != matrix_dim:
        raise ConfigurationError(
            f"{what} needs equal widths, but queries have {vector_dim} and states have {matrix_dim}. "
            "Use `bilinear` or `additive`."
        )


@Attention.register("dot_product")
class DotProductAttention(Attention):
    """The dot product of the query and the row.

    Args:
        vector_dim: The query's width.
        matrix_dim: The rows' width, which must be the same.
    """

    def __init__(self, vector_dim: VectorDim = 0, matrix_dim: MatrixDim = 0) -> None:
        super().__init__()
        _require_equal_widths("a dot product", vector_dim, matrix_dim)

    @override
    def score(self, queries: Tensor, keys: Tensor) -> Tensor:
        return queries @ keys.transpose(-1, -2)


@Attention.register("scaled_dot_product")
class ScaledDotProductAttention(DotProductAttention):
    """The dot product, divided by the square root of the width."""

    @override
    def score(self, queries: Tensor, keys: Tensor) -> Tensor:
        return super().score(queries * queries.size(-1) ** -0.5, keys)


@Attention.register("cosine")
class CosineAttention(DotProductAttention):
    """The cosine of the angle between the query and the row."""

    @override
    def keys_of(self, rows: Tensor) -> Tensor:
        return _unit(rows)

    @override
    def score(self, queries: Tensor, keys: Tensor) -> Tensor:
        return super().score(_unit(queries), keys)


def _unit(vectors: Tensor) -> Tensor:
    """Vectors of length 1. A padded position's zeros stay zeros, with gradients that are finite in half precision."""
    norms = vectors.norm(dim=-1, keepdim=True)
    return vectors / norms.masked_fill(norms == 0, 1)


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
    def score(self, queries: Tensor, keys: Tensor) -> Tensor:
        return torch.bmm(self.query(queries) * self.scale, keys.transpose(-1, -2))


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
    def keys_of(self, rows: Tensor) -> Tensor:
        return 2 * self.key(rows)

    @override
    def score(self, queries: Tensor, keys: Tensor) -> Tensor:
        return self.score_shifted(queries, keys, None)

    def score_shifted(self, queries: Tensor, keys: Tensor, shift: Tensor | None) -> Tensor:
        """The logits, with `shift`, (batch, queries, rows, hidden), added inside the tanh."""
        # tanh(x) = 2 sigmoid(2x) - 1, and on a CPU the sigmoid is three times quicker.
        doubled = keys[:, None] + 2 * self.query(queries)[:, :, None]  # (batch, queries, rows, hidden)
        if shift is not None:
            doubled = doubled.add(shift, alpha=2)
        return doubled.sigmoid_() @ (2 * self.v) - self.v.sum()


@Attention.register("linear")
class LinearAttention(Attention):
    """A linear function of terms in the query `x` and the row `y`, such as BiDAF's w · [x; y; x * y].

    Args:
        tensor_1_dim: The query's width.
        tensor_2_dim: The rows' width.
        combination: The terms, separated by commas. Each is `x`, `y`, or two of them joined by `*`, `+` or `-`.
        activation: A function of the result. By default, none.
    """

    def __init__(
        self,
        tensor_1_dim: VectorDim,
        tensor_2_dim: MatrixDim,
        combination: str = "x,y",
        activation: Activation | None = None,
    ) -> None:
        super().__init__()
        self.terms, widths = combination.replace(" ", "").split(","), {"x": tensor_1_dim, "y": tensor_2_dim}
        for term in self.terms:
            if not re.fullmatch(r"[xy]|x[*+-]y|y[*+-]x", term):
                raise ConfigurationError(f"combination has the term {term!r}. Write x, y, x*y, x+y, x-y or y-x.")
            _require_equal_widths(f"the term {term}", widths[term[0]], widths[term[-1]])
        self.sizes = [widths[term[0]] for term in self.terms]
        self._weight_vector = nn.Parameter(torch.empty(sum(self.sizes)).uniform_(-1, 1) * (6 / sum(self.sizes)) ** 0.5)
        for term, weights in zip(self.terms, self._weight_vector.detach().split(self.sizes), strict=True):
            if "*" in term:  # With weights of random sign, equal words would at first score no higher than others.
                weights.fill_(_PRODUCT_WEIGHT / len(weights) ** 0.5)
        self._bias = nn.Parameter(torch.zeros(1))
        self.activation = activation or nn.Identity()

    @override
    def score(self, queries: Tensor, keys: Tensor) -> Tensor:
        # Each term is weighed by itself, so that no tensor of (batch, queries, rows, width) is needed.
        def weighed(side: str, weights: Tensor) -> Tensor:
            return (queries @ weights)[:, :, None] if side == "x" else (keys @ weights)[:, None]

        total = self._bias.expand(*queries.shape[:2], keys.size(1))
        for term, weights in zip(self.terms, self._weight_vector.split(self.sizes), strict=True):
            total = total + ((queries * weights) @ keys.transpose(-1, -2) if "*" in term else weighed(term[0], weights))
            if term[1:2] in ("+", "-"):
                total = total.add(weighed(term[2], weights), alpha=1 if "+" in term else -1)
        return self.activation(total)
