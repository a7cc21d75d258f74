"""Masking, and skipping the padded positions of tensors."""

from typing import Self

import torch
from torch import Tensor

from gistnlp.devices import send

NEVER = -1e9
"""A float32 logit that stands for zero probability, and keeps gradients finite. For other dtypes, see `mask_value`."""


def mask_value(dtype: torch.dtype) -> float:
    """A logit that stands for zero probability, and that stays finite in `dtype` when a real logit is added to it."""
    return max(NEVER, torch.finfo(dtype).min / 2)


def masked(logits: Tensor, allowed: Tensor) -> Tensor:
    """`logits` where `allowed` is true, and their dtype's `mask_value` elsewhere."""
    return logits.masked_fill(~allowed, mask_value(logits.dtype))


class Layout:
    """Converts between (batch, length, width) and (real positions, width), so that no work is spent on padding.

    On a GPU the padding is kept, because counting the real positions needs a CPU-GPU synchronisation that costs more
    than it saves.
    """

    def __init__(self, shape: tuple[int, ...], mask: Tensor | None = None) -> None:
        self.batch, self.length = shape[:2]
        self.positions = mask.flatten().nonzero()[:, 0] if mask is not None and mask.is_cpu else None

    def to(self, device: torch.device) -> Self:
        """Move a layout that was planned on the CPU, so that it skips padding on a GPU too."""
        self.positions = None if self.positions is None else send(self.positions, device)
        return self

    def flatten(self, padded: Tensor) -> Tensor:
        flat = padded.flatten(0, 1)
        return flat if self.positions is None else flat.index_select(0, self.positions)

    def pad(self, flat: Tensor) -> Tensor:
        if self.positions is not None:
            flat = flat.new_zeros(self.batch * self.length, flat.size(-1)).index_copy_(0, self.positions, flat)
        return flat.reshape(self.batch, self.length, -1)
