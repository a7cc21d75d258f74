"""Running a fused recurrent kernel on a batch that is largely padding, without computing most of the padding."""

import torch
from torch import Tensor, nn

from gistnlp.modules.onednn import is_plain

# What one more call of the kernel costs: as much as this many positions do, plus this many multiplications.
_POSITIONS_PER_CALL = 48
_MULTIPLICATIONS_PER_CALL = 8_000_000


class TimeBlocks:
    """Cuts a batch's steps into blocks, each of which leaves out the rows that ended before it.

    A block ends once its padding has cost as much as a further call would. On a GPU, there is one block.
    """

    def __init__(self, mask: Tensor, layer: nn.Module) -> None:
        self.shapes: list[list[int]] = []
        """The steps and the rows of each block."""
        if not (mask.is_cpu and is_plain()):
            return
        allowance = _POSITIONS_PER_CALL + _MULTIPLICATIONS_PER_CALL // sum(one.numel() for one in layer.parameters())
        wasted = 0
        for rows in mask.sum(0).clamp(min=1).tolist():
            if not self.shapes or (wasted := wasted + self.shapes[-1][1] - rows) > allowance:
                self.shapes.append([0, rows])
                wasted = 0
            self.shapes[-1][0] += 1
        if len(self.shapes) > 1:
            longest_first = mask.sum(1).argsort(descending=True, stable=True)
            grid = torch.arange(mask.numel()).view(-1, len(mask))[:, longest_first]  # (length, batch)
            blocks = zip(grid.split([steps for steps, _ in self.shapes]), self.shapes, strict=True)
            self.positions = torch.cat([block[:, :rows].flatten() for block, (_, rows) in blocks])

    def run(self, layer: nn.Module, inputs: Tensor) -> Tensor:
        """The layer's states for (length, batch, width) inputs. Those of padded positions are arbitrary."""
        if len(self.shapes) < 2:
            return layer(inputs)[0]
        blocks = inputs.flatten(0, 1).index_select(0, self.positions).split([n * rows for n, rows in self.shapes])
        outputs, state = [], None
        for block, (steps, rows) in zip(blocks, self.shapes, strict=True):
            if state is not None:  # An LSTM's is a pair.
                state = tuple(part[:, :rows] for part in state) if isinstance(state, tuple) else state[:, :rows]
            states, state = layer(block.view(steps, rows, -1), state)
            outputs.append(states.flatten(0, 1))
        flat = torch.cat(outputs)
        padded = flat.new_zeros(inputs.shape[:2].numel(), flat.size(1)).index_copy_(0, self.positions, flat)
        return padded.view(*inputs.shape[:2], -1)
