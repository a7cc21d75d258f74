"""torch's activation functions by name."""

from collections.abc import Callable
from typing import Any

from torch import nn

from gistnlp.config import Registrable


class Activation(nn.Module, Registrable):
    """An elementwise function. A config gives its name, or an object with `type` and torch's arguments."""


def _plain(name: str, make: Callable[[], nn.Module]) -> None:
    def activation() -> Any:
        return make()

    activation.__doc__ = f"torch's {make.__name__}."
    Activation.register(name)(activation)


for _name, _make in {
    "linear": nn.Identity,
    "relu": nn.ReLU,
    "relu6": nn.ReLU6,
    "gelu": nn.GELU,
    "selu": nn.SELU,
    "mish": nn.Mish,
    "swish": nn.SiLU,
    "prelu": nn.PReLU,
    "tanh": nn.Tanh,
    "hardtanh": nn.Hardtanh,
    "tanhshrink": nn.Tanhshrink,
    "sigmoid": nn.Sigmoid,
    "log_sigmoid": nn.LogSigmoid,
    "softplus": nn.Softplus,
    "softshrink": nn.Softshrink,
    "softsign": nn.Softsign,
}.items():
    _plain(_name, _make)


@Activation.register("leaky_relu")
def _leaky_relu(negative_slope: float = 0.01) -> nn.Module:
    """torch's LeakyReLU.

    Args:
        negative_slope: The slope below zero.
    """
    return nn.LeakyReLU(negative_slope)


@Activation.register("elu")
def _elu(alpha: float = 1.0) -> nn.Module:
    """torch's ELU.

    Args:
        alpha: How far below zero the output goes.
    """
    return nn.ELU(alpha)
