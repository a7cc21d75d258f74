"""Transferring the gist to any model: section 3.4 of the Gist Detector paper."""

from typing import Annotated

import torch
from pydantic import Field, PositiveFloat
from torch import Tensor, nn

from gistnlp.config import FromParent, Lazy, Registrable
from gistnlp.config._registry import Configurable
from gistnlp.data import Record, TextBatch
from gistnlp.modules._masks import NEVER


class GistSource(nn.Module, Registrable):
    """Says how much each token matters. `forward(text)` gives (batch, length) logits."""

    default_implementation = "detector"
    _builtins = "gistnlp.models"


class GistBlend(nn.Module, Configurable):
    """Mixes a model's own summary of a text with one that the gist weights make.

    Call it on a `TextBatch` for the weights, then pass them to `blend_vector` or `blend_scores`.

    Args:
        source: Where the weights come from. By default, the bundled detector.
        lambda_: The gist's share of the mixture.
        temperature: Above 1 flattens the weights, and below 1 sharpens them.
    """

    def __init__(
        self,
        source: Annotated[GistSource | None, FromParent("source")] = None,
        lambda_: Annotated[float, Field(ge=0, le=1)] = 0.5,
        temperature: PositiveFloat = 1.0,
    ) -> None:
        super().__init__()
        self.source = source or Lazy(GistSource.by_name("detector")).construct()
        self.lambda_ = lambda_
        self.temperature = temperature

    def forward(self, text: TextBatch) -> Tensor:
        """(batch, length): each text's weights. They sum to 1, and padding has none."""
        return (self.source(text).float() / self.temperature).masked_fill(~text.mask, NEVER).softmax(-1)

    def blend_vector(self, context: Tensor, states: Tensor, weights: Tensor) -> Tensor:
        """Mix (batch, width) with the weighted sum of (batch, length, width)."""
        gist = torch.bmm(weights[:, None].to(states.dtype), states)[:, 0]
        return (1 - self.lambda_) * context + self.lambda_ * gist  # Equation 17.

    def blend_scores(self, probabilities: Tensor, weights: Tensor) -> Tensor:
        """Mix a distribution over each text's positions with the weights."""
        return (1 - self.lambda_) * probabilities + self.lambda_ * weights  # Equation 18.

    @staticmethod
    def _shown(text: TextBatch, weights: Tensor) -> list[Record]:
        """Each text's `tokens` and `weights`, for a model's `explain`."""
        rows = zip(text.tokens(), weights.tolist(), strict=True)
        return [{"tokens": tokens, "weights": row[: len(tokens)]} for tokens, row in rows]
