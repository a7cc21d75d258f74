"""torch's optimizers by name, with their fused kernels where they have them."""

import re
from typing import Annotated, Any

import torch
from pydantic import NonNegativeFloat, PositiveFloat

from gistnlp.config import FromParent, Registrable
from gistnlp.errors import ConfigurationError, suggest
from gistnlp.modules import Rate

Parameters = Annotated[list[tuple[str, torch.nn.Parameter]], FromParent("model_parameters")]
Groups = list[tuple[list[re.Pattern[str]], dict[str, bool | NonNegativeFloat | tuple[Rate, Rate]]]] | None


class Optimizer(Registrable):
    """A function or class that takes `model_parameters` and returns a torch optimizer.

    Args:
        model_parameters: The parameters to optimise, as (name, parameter) pairs.
        parameter_groups: Pairs of a list of regular expressions and the settings for the parameters whose names match
            one. `requires_grad: false` freezes those parameters.
        lr: The learning rate.
        betas: The decay rates of the moving averages of the gradient and of its square or magnitude.
        eps: Added to the denominator for numerical stability.
        weight_decay: The weight decay coefficient.
        amsgrad: Use the AMSGrad variant, which divides by the largest second moment so far.
        momentum: The momentum factor.
    """

    default_implementation = "adam"

    def _start(self: Any, parameters: Parameters, groups: Groups, **settings: Any) -> None:
        """Build the parameter groups, and call the constructor of the torch optimizer that this class inherits from."""
        chosen: list[dict[str, Any]] = [{"params": [], **options} for _, options in groups or []] + [{"params": []}]
        known = {"requires_grad", *settings} - {"fused"}
        for key in {key for _, options in groups or [] for key in options} - known:
            raise ConfigurationError(f"parameter_groups: this optimizer has no setting {key!r}. {suggest(key, known)}")
        for name, parameter in parameters:
            found = [index for index, (rules, _) in enumerate(groups or []) if any(rule.search(name) for rule in rules)]
            if len(found) > 1:
                raise ConfigurationError(f"parameter_groups: {name} is in groups {found[0]} and {found[1]}.")
            chosen[found[0] if found else -1]["params"].append(parameter)
        chosen = [group for group in chosen if group.pop("requires_grad", True) and group["params"]]
        if not chosen:
            raise ConfigurationError("parameter_groups freezes every parameter.")
        self._patterns = [rule for rules, _ in groups or [] for rule in rules]
        base: Any = next(base for base in type(self).__mro__ if base.__module__.startswith("torch."))
        try:
            base.__init__(self, chosen, **settings)
        except ValueError as error:
            raise ConfigurationError(f"{error}.") from error


@Optimizer.register("adam")
@Optimizer.register("dense_sparse_adam")
class Adam(torch.optim.Adam, Optimizer):
    """Adam."""

    def __init__(
        self,
        model_parameters: Parameters,
        parameter_groups: Groups = None,
        lr: NonNegativeFloat = 0.001,
        betas: tuple[Rate, Rate] = (0.9, 0.999),
        eps: PositiveFloat = 1e-8,
        weight_decay: NonNegativeFloat = 0.0,
        amsgrad: bool = False,
    ) -> None:
        settings = {"lr": lr, "betas": betas, "eps": eps, "weight_decay": weight_decay, "amsgrad": amsgrad}
        self._start(model_parameters, parameter_groups, **settings, fused=True)


@Optimizer.register("adamw")
class AdamW(torch.optim.AdamW, Optimizer):
    """Adam with decoupled weight decay."""

    def __init__(
        self,
        model_parameters: Parameters,
        parameter_groups: Groups = None,
        lr: NonNegativeFloat = 0.001,
        betas: tuple[Rate, Rate] = (0.9, 0.999),
        eps: PositiveFloat = 1e-8,
        weight_decay: NonNegativeFloat = 0.01,
        amsgrad: bool = False,
    ) -> None:
        settings = {"lr": lr, "betas": betas, "eps": eps, "weight_decay": weight_decay, "amsgrad": amsgrad}
        self._start(model_parameters, parameter_groups, **settings, fused=True)


@Optimizer.register("huggingface_adamw")
class HuggingFaceAdamW(AdamW):
    """AdamW with Hugging Face's defaults."""

    def __init__(self, lr: NonNegativeFloat = 1e-5, weight_decay: NonNegativeFloat = 0.0, **kwargs: Any) -> None:
        super().__init__(lr=lr, weight_decay=weight_decay, **kwargs)


@Optimizer.register("adamax")
class Adamax(torch.optim.Adamax, Optimizer):
    """Adam with the infinity norm."""

    def __init__(
        self,
        model_parameters: Parameters,
        parameter_groups: Groups = None,
        lr: NonNegativeFloat = 0.002,
        betas: tuple[Rate, Rate] = (0.9, 0.999),
        eps: PositiveFloat = 1e-8,
        weight_decay: NonNegativeFloat = 0.0,
    ) -> None:
        self._start(model_parameters, parameter_groups, lr=lr, betas=betas, eps=eps, weight_decay=weight_decay)


@Optimizer.register("adagrad")
class Adagrad(torch.optim.Adagrad, Optimizer):
    """Adagrad.

    Args:
        lr_decay: How quickly the learning rate decays with each step.
        initial_accumulator_value: Where the sum of squared gradients starts.
    """

    def __init__(
        self,
        model_parameters: Parameters,
        parameter_groups: Groups = None,
        lr: NonNegativeFloat = 0.01,
        lr_decay: NonNegativeFloat = 0.0,
        weight_decay: NonNegativeFloat = 0.0,
        initial_accumulator_value: NonNegativeFloat = 0.0,
        eps: PositiveFloat = 1e-10,
    ) -> None:
        settings = {"lr": lr, "lr_decay": lr_decay, "weight_decay": weight_decay, "eps": eps}
        settings["initial_accumulator_value"] = initial_accumulator_value
        fused = all(parameter.is_cpu for _, parameter in model_parameters) or None
        self._start(model_parameters, parameter_groups, **settings, fused=fused)


@Optimizer.register("adadelta")
class Adadelta(torch.optim.Adadelta, Optimizer):
    """Adadelta.

    Args:
        rho: The decay rate of the moving average of squared gradients.
    """

    def __init__(
        self,
        model_parameters: Parameters,
        parameter_groups: Groups = None,
        lr: NonNegativeFloat = 1.0,
        rho: Rate = 0.9,
        eps: PositiveFloat = 1e-6,
        weight_decay: NonNegativeFloat = 0.0,
    ) -> None:
        self._start(model_parameters, parameter_groups, lr=lr, rho=rho, eps=eps, weight_decay=weight_decay)


@Optimizer.register("rmsprop")
class RmsProp(torch.optim.RMSprop, Optimizer):
    """RMSprop.

    Args:
        alpha: The decay rate of the moving average of squared gradients.
        centered: Normalise the gradient by an estimate of its variance.
    """

    def __init__(
        self,
        model_parameters: Parameters,
        parameter_groups: Groups = None,
        lr: NonNegativeFloat = 0.01,
        alpha: Rate = 0.99,
        eps: PositiveFloat = 1e-8,
        weight_decay: NonNegativeFloat = 0.0,
        momentum: Rate = 0.0,
        centered: bool = False,
    ) -> None:
        settings = {"lr": lr, "alpha": alpha, "eps": eps, "weight_decay": weight_decay, "momentum": momentum}
        self._start(model_parameters, parameter_groups, **settings, centered=centered)


@Optimizer.register("sgd")
class Sgd(torch.optim.SGD, Optimizer):
    """Stochastic gradient descent.

    Args:
        dampening: How much of the gradient is left out of the momentum.
        nesterov: Use Nesterov's momentum.
    """

    def __init__(
        self,
        model_parameters: Parameters,
        lr: NonNegativeFloat,
        parameter_groups: Groups = None,
        momentum: Rate = 0.0,
        dampening: NonNegativeFloat = 0.0,
        weight_decay: NonNegativeFloat = 0.0,
        nesterov: bool = False,
    ) -> None:
        settings = {"lr": lr, "momentum": momentum, "dampening": dampening, "weight_decay": weight_decay}
        self._start(model_parameters, parameter_groups, **settings, nesterov=nesterov)


@Optimizer.register("averaged_sgd")
class AveragedSgd(torch.optim.ASGD, Optimizer):
    """torch's averaged stochastic gradient descent.

    Args:
        lambd: The decay term.
        alpha: The exponent of the learning rate's decay.
        t0: The step at which averaging starts.
    """

    def __init__(
        self,
        model_parameters: Parameters,
        parameter_groups: Groups = None,
        lr: NonNegativeFloat = 0.01,
        lambd: NonNegativeFloat = 0.0001,
        alpha: NonNegativeFloat = 0.75,
        t0: NonNegativeFloat = 1e6,
        weight_decay: NonNegativeFloat = 0.0,
    ) -> None:
        settings = {"lr": lr, "lambd": lambd, "alpha": alpha, "t0": t0, "weight_decay": weight_decay}
        self._start(model_parameters, parameter_groups, **settings)
