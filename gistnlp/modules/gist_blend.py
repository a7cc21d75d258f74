"""Transferring the gist to any model: section 3.4 of the Gist Detector paper."""

from collections.abc import Sequence
from typing import Annotated

import torch
from pydantic import Field, PositiveFloat
from torch import Tensor, nn

from gistnlp.config import FromParent, Lazy, Registrable
from gistnlp.data import Record, TextBatch
from gistnlp.data.fields.field import Interner
from gistnlp.devices import send
from gistnlp.modules.masks import NEVER
from gistnlp.registry import Configurable


class GistSource(nn.Module, Registrable):
    """Says how much each token matters. `forward(text)` gives (batch, length) logits."""

    default_implementation = "detector"


class GistBlend(nn.Module, Configurable):
    """Mixes a model's own representation of a text with one that is weighted by the gist detector's scores.

    Call it on a `TextBatch` for the weights, then pass them to `blend_vector` or `blend_scores`.

    Args:
        source: Where the weights come from. By default, the word detector.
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

    def forward(self, text: TextBatch, logits: Tensor | None = None) -> Tensor:
        """(batch, length): each text's weights. They sum to 1, and are 0 at padding.

        If the source needs more than the text, such as a question, compute its `logits` and pass them in.
        """
        if logits is None and text.join_subwords:
            logits = self._shared_among_subwords(text)
        else:
            logits = (self.source(text) if logits is None else logits).float() / self.temperature
        return logits.masked_fill(~text.mask, NEVER).softmax(-1)

    def blend_vector(self, context: Tensor, states: Tensor, weights: Tensor) -> Tensor:
        """Mix `context`, (batch, width), with the sum of `states`, (batch, length, width), weighted by `weights`."""
        gist = torch.bmm(weights[:, None].to(states.dtype), states)[:, 0]
        return (1 - self.lambda_) * context + self.lambda_ * gist  # Equation 17.

    def blend_scores(self, probabilities: Tensor, weights: Tensor) -> Tensor:
        """Mix a distribution over each text's positions with the weights."""
        return (1 - self.lambda_) * probabilities + self.lambda_ * weights  # Equation 18.

    def _shared_among_subwords(self, text: TextBatch) -> Tensor:
        """Logits for subwords: the source scores whole words, whose subwords share the weight. Special tokens get 0."""
        assert text.join_subwords
        texts, owners = zip(*map(text.join_subwords, text.tokens()), strict=True)
        strings, device = Interner(), text.mask.device
        words = _padded([[strings[word] for word in row] for row in texts], 0)
        mask = (words > 0) | (torch.arange(words.size(1)) == 0)
        whole = TextBatch(words, mask, torch.zeros_like(words), list(strings), {}).to(device)
        places = send(_padded(owners, -1) + 1, device)
        sizes = places.new_zeros(len(words), words.size(1) + 1).scatter_add_(1, places, torch.ones_like(places))
        logits = nn.functional.pad(self.source(whole).float() / self.temperature, (1, 0), value=NEVER / 2)
        return (logits - sizes.clamp(min=1).log()).gather(1, places)

    @staticmethod
    def explanations(text: TextBatch, weights: Tensor) -> list[Record]:
        """Each text's `tokens` and `weights`, for a model's `explain`."""
        rows = zip(text.tokens(), weights.tolist(), strict=True)
        return [{"tokens": tokens, "weights": row[: len(tokens)]} for tokens, row in rows]


def _padded(rows: Sequence[list[int]], value: int) -> Tensor:
    width = max(1, *map(len, rows))
    return torch.tensor([row + [value] * (width - len(row)) for row in rows])
