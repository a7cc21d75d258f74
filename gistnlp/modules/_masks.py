"""Working on the real positions of padded tensors."""

from torch import Tensor

NEVER = -1e9
"""A logit or log-probability that stands for zero probability, and keeps gradients finite."""


def padding_to_round(size: int, least_step: int = 1) -> int:
    """How much to add to `size`, so that there are only four sizes for each doubling."""
    return -size % max(least_step, 1 << max(0, size.bit_length() - 3))


class Layout:
    """Moves between (batch, length, width) and (real positions, width), to spend no work on padding.

    A GPU keeps the padding: that costs it less than waiting for the host to learn how many positions are real.
    """

    def __init__(self, shape: tuple[int, ...], mask: Tensor | None = None) -> None:
        self.batch, self.length = shape[:2]
        self.positions = mask.flatten().nonzero()[:, 0] if mask is not None and mask.is_cpu else None

    def flatten(self, padded: Tensor) -> Tensor:
        flat = padded.flatten(0, 1)
        return flat if self.positions is None else flat.index_select(0, self.positions)

    def pad(self, flat: Tensor) -> Tensor:
        if self.positions is not None:
            flat = flat.new_zeros(self.batch * self.length, flat.size(-1)).index_copy_(0, self.positions, flat)
        return flat.reshape(self.batch, self.length, -1)
