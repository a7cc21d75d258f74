"""The base class of modules whose parent needs to know the width of their output."""

from torch import nn


class SizedModule(nn.Module):
    """Set `output_dim` in the constructor, or override `get_output_dim`."""

    output_dim: int

    def get_output_dim(self) -> int:
        """The width of the output."""
        return self.output_dim
