"""Parameter initialisers."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from typing import Annotated, Any, Literal

import torch
from pydantic import Field, NonNegativeFloat, PositiveInt
from torch import Tensor, nn

from gistnlp.config import Registrable

Nonlinearity = Literal["linear", "conv1d", "conv2d", "conv3d", "sigmoid", "tanh", "relu", "leaky_relu", "selu"]
Fill = Callable[[Tensor], Any]


def fresh_modules(module: nn.Module) -> Iterator[nn.Module]:
    """A model's modules, except those with pretrained weights, which must not be initialised again."""
    if not getattr(module, "has_pretrained_weights", False):
        yield module
        for child in module.children():
            yield from fresh_modules(child)


class Initializer(Registrable):
    """A callable that fills a tensor in place.

    A function that returns such a callable may also be registered.
    """

    default_implementation = "normal"

    def __call__(self, tensor: Tensor) -> None:
        raise NotImplementedError


@Initializer.register("normal")
def _normal(mean: float = 0.0, std: NonNegativeFloat = 0.1) -> Fill:
    """Draws from a normal distribution.

    Args:
        mean: Its mean.
        std: Its standard deviation.
    """
    return partial(nn.init.normal_, mean=mean, std=std)


@Initializer.register("uniform")
def _uniform(a: float = 0.0, b: float = 1.0) -> Fill:
    """Draws from a uniform distribution.

    Args:
        a: Its lower end.
        b: Its upper end.
    """
    return partial(nn.init.uniform_, a=a, b=b)


@Initializer.register("constant")
def _constant(val: float) -> Fill:
    """One value everywhere.

    Args:
        val: The value.
    """
    return partial(nn.init.constant_, val=val)


@Initializer.register("sparse")
def _sparse(sparsity: Annotated[float, Field(ge=0, le=1)], std: NonNegativeFloat = 0.01) -> Fill:
    """A sparse matrix whose non-zero entries are drawn from a normal distribution.

    Args:
        sparsity: The share of each column that is zero.
        std: The draws' standard deviation.
    """
    return partial(nn.init.sparse_, sparsity=sparsity, std=std)


@Initializer.register("uniform_unit_scaling")
def _unit_scaling(nonlinearity: Nonlinearity = "linear") -> Fill:
    """Uniform draws whose variance is one over the product of all dimensions but the last.

    Args:
        nonlinearity: The function that follows, whose gain scales the draws.
    """

    def fill(tensor: Tensor) -> None:
        bound = nn.init.calculate_gain(nonlinearity) * (3 * tensor.size(-1) / tensor.numel()) ** 0.5
        tensor.uniform_(-bound, bound)

    return fill


@Initializer.register("block_orthogonal")
def _block_orthogonal(split_sizes: list[PositiveInt], gain: float = 1.0) -> Fill:
    """Orthogonal blocks, such as one for each gate of an LSTM.

    Args:
        split_sizes: A block's size in each dimension.
        gain: Scales the result.
    """

    def fill(tensor: Tensor) -> None:
        sizes = list(zip(tensor.shape, split_sizes, strict=True))
        if any(whole % part for whole, part in sizes):
            raise ValueError(f"split_sizes {split_sizes} do not divide it")
        for block in itertools.product(*([slice(i, i + part) for i in range(0, whole, part)] for whole, part in sizes)):
            tensor[block] = nn.init.orthogonal_(torch.empty(split_sizes), gain)

    return fill


@Initializer.register("lstm_hidden_bias")
def _lstm_hidden_bias() -> Fill:
    """One for an LSTM's forget gate, and zero for its other gates."""
    return lambda tensor: tensor.zero_().chunk(4)[1].fill_(1)


def _from_torch(name: str, function: Callable[..., Any]) -> None:
    def plain() -> Fill:
        """torch's function of this name."""
        return function

    def scaled(gain: float = 1.0) -> Fill:
        """torch's function of this name.

        Args:
            gain: Scales the result.
        """
        return partial(function, gain=gain)

    def kaiming(
        a: float = 0.0, mode: Literal["fan_in", "fan_out"] = "fan_in", nonlinearity: Nonlinearity = "leaky_relu"
    ) -> Fill:
        """torch's function of this name.

        Args:
            a: The slope of `leaky_relu` below zero.
            mode: Keep the variance of the forward pass, or of the backward pass.
            nonlinearity: The function that follows.
        """
        return partial(function, a=a, mode=mode, nonlinearity=nonlinearity)

    kinds: dict[str, Callable[..., Fill]] = {"kaiming": kaiming, "xavier": scaled, "orthogonal": scaled}
    Initializer.register(name)(kinds.get(name.partition("_")[0], plain))


for _name in ("xavier_uniform", "xavier_normal", "kaiming_uniform", "kaiming_normal", "orthogonal", "eye", "dirac"):
    _from_torch(_name, getattr(nn.init, f"{_name}_"))
_from_torch("zero", nn.init.zeros_)
