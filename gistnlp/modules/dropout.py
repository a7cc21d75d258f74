"""Dropout that is quick on a CPU."""

from typing import Annotated

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

Rate = Annotated[float, Field(ge=0, lt=1)]
"""The type of a config value in [0, 1), such as a dropout rate or a momentum."""

_LEVELS = 1 << 16


class Dropout(nn.Module):
    """A replacement for `torch.nn.Dropout` that is faster on a CPU.

    torch draws a random double for each element; this draws 16 bits for each, in bulk. The draws follow torch's seed,
    so runs are reproducible and can be resumed.
    """

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, inputs: Tensor) -> Tensor:
        """Zero random elements and rescale the rest. In evaluation mode, return `inputs` unchanged."""
        if not self.training or not self.rate:
            return inputs
        if not inputs.is_cpu or torch.compiler.is_compiling():
            return nn.functional.dropout(inputs, self.rate)
        count, dropped = inputs.numel(), min(round(self.rate * _LEVELS), _LEVELS - 1)
        generator = np.random.SFC64(int(torch.randint(1 << 62, ())))
        kept = generator.random_raw((count + 3) // 4).view(np.uint16)[:count] >= dropped
        mask = torch.from_numpy(kept.view(np.uint8)).view(inputs.shape).to(inputs.dtype)
        return inputs * mask.mul_(_LEVELS / (_LEVELS - dropped))
