"""Layers that treat each position alike: a multi-layer perceptron, and a highway network."""

from itertools import pairwise
from typing import TypeVar

from pydantic import PositiveInt
from torch import Tensor, nn

from gistnlp.config import InputDim
from gistnlp.errors import ConfigurationError
from gistnlp.modules.activations import Activation
from gistnlp.modules.dropout import Dropout, Rate
from gistnlp.modules.onednn import Linear
from gistnlp.modules.sized import SizedModule
from gistnlp.registry import Configurable

T = TypeVar("T")


class FeedForward(SizedModule, Configurable):
    """Linear layers, each followed by its activation and dropout. A single value, not a list, applies to every layer.

    Args:
        input_dim: The width of the input.
        num_layers: How many layers there are.
        hidden_dims: The width of each layer's output.
        activations: The function after each layer.
        dropout: Dropout after each activation.
    """

    def __init__(
        self,
        input_dim: InputDim,
        num_layers: PositiveInt,
        hidden_dims: PositiveInt | list[PositiveInt],
        activations: Activation | list[Activation],
        dropout: Rate | list[Rate] = 0.0,
    ) -> None:
        super().__init__()
        widths = [input_dim, *_each(hidden_dims, num_layers, "hidden_dims")]
        self._linear_layers = nn.ModuleList(Linear(*pair) for pair in pairwise(widths))
        self._activations = nn.ModuleList(_each(activations, num_layers, "activations"))
        self._dropout = nn.ModuleList(map(Dropout, _each(dropout, num_layers, "dropout")))
        self.output_dim = widths[-1]

    def forward(self, inputs: Tensor) -> Tensor:
        """Apply the layers to the last dimension of `inputs`."""
        for layer, activation, dropout in zip(self._linear_layers, self._activations, self._dropout, strict=True):
            inputs = dropout(activation(layer(inputs)))
        return inputs


class Highway(nn.Module):
    """Layers that each mix their input with a transform of it, by a learned gate (Srivastava et al. 2015)."""

    def __init__(self, width: int, num_layers: int) -> None:
        super().__init__()
        layers = [Linear(width, 2 * width) for _ in range(num_layers)]
        for layer in layers:
            layer.bias.data[width:] = 1  # At first, most of the input passes through.
        self._layers = nn.ModuleList(layers)

    def forward(self, inputs: Tensor) -> Tensor:
        for layer in self._layers:
            transformed, gate = layer(inputs).chunk(2, -1)
            kept = gate.sigmoid()
            inputs = kept * inputs + (1 - kept) * transformed.relu()
        return inputs


def _each(setting: T | list[T], layers: int, name: str) -> list[T]:
    if not isinstance(setting, list):
        return [setting] * layers
    if len(setting) != layers:
        raise ConfigurationError(f"{name} has {len(setting)} entries, but num_layers is {layers}.")
    return setting
