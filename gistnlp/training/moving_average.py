"""Averaging the weights over the steps of training."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated

import torch
from overrides import override
from pydantic import Field, NonNegativeFloat, PositiveFloat
from torch import Tensor, nn

from gistnlp.config import Registrable


class MovingAverage(Registrable):
    """An average of a stage's weights. It is what validation scores, and what the archive holds."""

    default_implementation = "exponential"

    def decay_at(self, step: int) -> float:
        """How much of the average is kept at a step, counted from 1. The rest is taken from the new weights."""
        raise NotImplementedError

    @torch.no_grad()
    def update(self, averages: dict[str, Tensor], model: nn.Module, step: int) -> None:
        """Move `averages` towards the model's weights. Empty, it becomes a copy of those that are trained."""
        weights = {name: parameter for name, parameter in model.named_parameters() if parameter.requires_grad}
        if not averages:
            averages.update((name, parameter.detach().clone()) for name, parameter in weights.items())
        torch._foreach_lerp_(list(averages.values()), [weights[name] for name in averages], 1 - self.decay_at(step))


@MovingAverage.register("exponential")
@dataclass
class ExponentialMovingAverage(MovingAverage):
    """An exponential moving average, whose decay rises as (numerator + step) / (denominator + step).

    Args:
        decay: The highest decay.
        numerator: With `denominator`, sets the decay of the first steps.
        denominator: The larger it is, the more slowly the decay rises.
    """

    decay: Annotated[float, Field(ge=0, le=1)] = 0.9999
    numerator: NonNegativeFloat = 1.0
    denominator: PositiveFloat = 10.0

    @override
    def decay_at(self, step: int) -> float:
        return min(self.decay, (self.numerator + step) / (self.denominator + step))


@contextmanager
def using_weights(model: nn.Module, weights: dict[str, Tensor]) -> Iterator[None]:
    """Give the model these weights inside the context, and its own again afterwards."""
    own = {name: parameter.detach().clone() for name, parameter in model.named_parameters() if name in weights}
    model.load_state_dict(weights, strict=False)
    try:
        yield
    finally:
        model.load_state_dict(own, strict=False)
