"""torch's optimizers by name, with their fused kernels where they have them."""

from typing import Annotated

import torch
from pydantic import NonNegativeFloat, PositiveFloat

from gistnlp.config import FromParent, Registrable
from gistnlp.modules._dropout import Rate

Parameters = Annotated[list[torch.nn.Parameter], FromParent("model_parameters")]


class Optimizer(Registrable):
    """A function or class that takes `model_parameters` and gives a torch optimizer.

    Args:
        model_parameters: What it changes.
        lr: The learning rate.
        betas: How slowly the averages of the gradient and of its size forget.
        eps: Added to the divisor.
        weight_decay: How strongly weights are pulled towards zero.
    """

    default_implementation = "adam"


@Optimizer.register("adam")
class Adam(torch.optim.Adam, Optimizer):
    """Adam."""

    def __init__(
        self,
        model_parameters: Parameters,
        lr: NonNegativeFloat = 0.001,
        betas: tuple[Rate, Rate] = (0.9, 0.999),
        eps: PositiveFloat = 1e-8,
        weight_decay: NonNegativeFloat = 0.0,
    ) -> None:
        super().__init__(model_parameters, lr, betas, eps, weight_decay, fused=True)


@Optimizer.register("adamw")
class AdamW(torch.optim.AdamW, Optimizer):
    """Adam with weight decay that is kept apart from the gradient."""

    def __init__(
        self,
        model_parameters: Parameters,
        lr: NonNegativeFloat = 0.001,
        betas: tuple[Rate, Rate] = (0.9, 0.999),
        eps: PositiveFloat = 1e-8,
        weight_decay: NonNegativeFloat = 0.01,
    ) -> None:
        super().__init__(model_parameters, lr, betas, eps, weight_decay, fused=True)


@Optimizer.register("adamax")
class Adamax(torch.optim.Adamax, Optimizer):
    """Adam with the maximum norm."""

    def __init__(
        self,
        model_parameters: Parameters,
        lr: NonNegativeFloat = 0.002,
        betas: tuple[Rate, Rate] = (0.9, 0.999),
        eps: PositiveFloat = 1e-8,
        weight_decay: NonNegativeFloat = 0.0,
    ) -> None:
        super().__init__(model_parameters, lr, betas, eps, weight_decay)


@Optimizer.register("adagrad")
class Adagrad(torch.optim.Adagrad, Optimizer):
    """Adagrad.

    Args:
        lr_decay: How quickly the rate falls with each step.
        initial_accumulator_value: Where the sum of squared gradients starts.
    """

    def __init__(
        self,
        model_parameters: Parameters,
        lr: NonNegativeFloat = 0.01,
        lr_decay: NonNegativeFloat = 0.0,
        weight_decay: NonNegativeFloat = 0.0,
        initial_accumulator_value: NonNegativeFloat = 0.0,
        eps: PositiveFloat = 1e-10,
    ) -> None:
        fused = all(parameter.is_cpu for parameter in model_parameters) or None
        super().__init__(model_parameters, lr, lr_decay, weight_decay, initial_accumulator_value, eps, fused=fused)


@Optimizer.register("sgd")
class Sgd(torch.optim.SGD, Optimizer):
    """Stochastic gradient descent.

    Args:
        momentum: How much of the last update carries over.
    """

    def __init__(
        self,
        model_parameters: Parameters,
        lr: NonNegativeFloat,
        momentum: Rate = 0.0,
        weight_decay: NonNegativeFloat = 0.0,
    ) -> None:
        super().__init__(model_parameters, lr, momentum, weight_decay=weight_decay)
