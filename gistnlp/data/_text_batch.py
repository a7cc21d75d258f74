"""Texts as models get them."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor


@dataclass(frozen=True)
class TextBatch:
    """A batch of texts, as positions in the list of the batch's distinct tokens.

    An empty text has one position, which holds the padding token, so no row is ever fully masked.
    """

    words: Tensor
    """(batch, length): indices into `strings`; 0 is padding."""
    mask: Tensor
    """(batch, length): true at real positions."""
    segments: Tensor
    """(batch, length): which text of a `TextList` each token is from."""
    strings: list[str]
    """The distinct tokens. The first is the empty string."""
    ids: dict[str, Tensor]
    """For each indexer, the ids of the distinct tokens: (distinct,) or (distinct, characters)."""

    def tokens(self) -> list[list[str]]:
        """Each text's tokens."""
        return [[self.strings[word] for word in row if word] for row in self.words.tolist()]

    def select(self, rows: Tensor, positions: Tensor, mask: Tensor) -> "TextBatch":
        """Parts of these texts as a new batch: for each of `rows`, its `positions` where `mask` is true."""
        chosen = (rows[:, None], positions * mask)
        distinct, words = torch.cat([(self.words[chosen] * mask).flatten(), rows.new_zeros(1)]).unique(
            return_inverse=True
        )
        return TextBatch(
            words=words[:-1].view(mask.shape),
            mask=mask,
            segments=self.segments[chosen] * mask,
            strings=[self.strings[index] for index in distinct.tolist()],
            ids={name: table[distinct] for name, table in self.ids.items()},
        )

    def to(self, device: torch.device) -> "TextBatch":
        """The same batch on `device`."""
        ids = {name: table.to(device) for name, table in self.ids.items()}
        return replace(
            self, words=self.words.to(device), mask=self.mask.to(device), segments=self.segments.to(device), ids=ids
        )
