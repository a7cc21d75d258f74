"""The batch of texts that a model's `forward` receives."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import torch
from torch import Tensor

from gistnlp.devices import send
from gistnlp.errors import ConfigurationError, suggest

Words = Callable[[list[str]], tuple[list[str], list[int]]]


@dataclass(frozen=True)
class TextBatch:
    """A batch of texts. Each token is stored as an index into the batch's list of distinct tokens.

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
    join_subwords: Words | None = field(default=None, repr=False)
    """For subword tokens only: maps a text's tokens to its words and the index of each subword's word."""
    _cpu_copy: "TextBatch | None" = field(default=None, init=False, repr=False, compare=False)

    def tokens(self) -> list[list[str]]:
        """Each text's tokens."""
        return [[self.strings[word] for word in row if word] for row in self.on_cpu().words.tolist()]

    def ids_of(self, name: str) -> Tensor:
        """The ids that the indexer called `name` gave to the distinct tokens."""
        if name not in self.ids:
            raise ConfigurationError(
                f"The token embedder {name!r} needs one of dataset_reader.token_indexers to have the same name. "
                + suggest(name, self.ids)
            )
        return self.ids[name]

    def select(self, rows: Tensor, positions: Tensor, mask: Tensor) -> "TextBatch":
        """A new batch that holds, for each of `rows`, the tokens at its `positions` where `mask` is true."""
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
            join_subwords=self.join_subwords,
        )

    def to(self, device: torch.device) -> "TextBatch":
        """The same batch on `device`."""
        device = torch.device(device)
        words, mask, segments = (send(part, device) for part in (self.words, self.mask, self.segments))
        ids = {name: send(table, device) for name, table in self.ids.items()}
        moved = replace(self, words=words, mask=mask, segments=segments, ids=ids)
        if self.mask.is_cpu and not mask.is_cpu:
            object.__setattr__(moved, "_cpu_copy", self)
        return moved

    def on_cpu(self) -> "TextBatch":
        """The same batch on the CPU. If it was moved from there, this needs no CPU-GPU synchronisation."""
        return self if self.mask.is_cpu else self._cpu_copy or self.to(torch.device("cpu"))
