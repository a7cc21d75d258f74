"""torch's optimizers by name, with their fused kernels where they have them."""

import re
from dataclasses import dataclass, fields
from typing import Annotated, Any, ClassVar

import torch
from pydantic import NonNegativeFloat, PositiveFloat

from gistnlp.config import FromParent, Registrable
from gistnlp.errors import ConfigurationError, suggest
from gistnlp.modules import Rate

Parameters = Annotated[list[tuple[str, torch.nn.Parameter]], FromParent("model_parameters")]
Groups = list[tuple[list[re.Pattern[str]], dict[str, bool | NonNegativeFloat | tuple[Rate, Rate]]]] | None


class Optimizer(Registrable):
    """A function or class that takes `model_parameters` and returns a torch optimizer."""

    default_implementation = "adam"


@dataclass(kw_only=True, eq=False)
class _TorchOptimizer(Optimizer):
    """Mixed into one of torch's optimizers, it hands the fields of its subclass to torch's constructor.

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

    fuses_on: ClassVar[set[str]] = set()
    """The kinds of device for which torch has a fused kernel."""

    model_parameters: Parameters
    parameter_groups: Groups = None
    weight_decay: NonNegativeFloat = 0.0

    def __post_init__(self) -> None:
        settings = {field.name: getattr(self, field.name) for field in fields(self)}
        parameters, groups = settings.pop("model_parameters"), settings.pop("parameter_groups") or []
        chosen: list[dict[str, Any]] = [{"params": [], **options} for _, options in groups] + [{"params": []}]
        known = {"requires_grad", *settings}
        for key in {key for _, options in groups for key in options} - known:
            raise ConfigurationError(f"parameter_groups: this optimizer has no setting {key!r}. {suggest(key, known)}")
        for name, parameter in parameters:
            found = [index for index, (rules, _) in enumerate(groups) if any(rule.search(name) for rule in rules)]
            if len(found) > 1:
                raise ConfigurationError(f"parameter_groups: {name} is in groups {found[0]} and {found[1]}.")
            chosen[found[0] if found else -1]["params"].append(parameter)
        chosen = [group for group in chosen if group.pop("requires_grad", True) and group["params"]]
        if not chosen:
            raise ConfigurationError("parameter_groups freezes every parameter.")
        if all(parameter.device.type in self.fuses_on for _, parameter in parameters):
            settings["fused"] = True
        base: Any = next(base for base in type(self).__mro__ if base.__module__.startswith("torch."))
        try:
            base.__init__(self, chosen, **settings)
        except ValueError as error:
            raise ConfigurationError(f"{error}.") from error


@dataclass(kw_only=True, eq=False)
class _AdamSettings(_TorchOptimizer):
    fuses_on = {"cpu", "cuda"}

    lr: NonNegativeFloat = 0.001
    betas: tuple[Rate, Rate] = (0.9, 0.999)
    eps: PositiveFloat = 1e-8
    amsgrad: bool = False


@Optimizer.register("adam")
@Optimizer.register("dense_sparse_adam")
class Adam(_AdamSettings, torch.optim.Adam):
    """Adam."""


@Optimizer.register("adamw")
@dataclass(kw_only=True, eq=False)
class AdamW(_AdamSettings, torch.optim.AdamW):
    """Adam with decoupled weight decay."""

    weight_decay: NonNegativeFloat = 0.01


@Optimizer.register("huggingface_adamw")
@dataclass(kw_only=True, eq=False)
class HuggingFaceAdamW(AdamW):
    """AdamW with Hugging Face's defaults."""

    lr: NonNegativeFloat = 1e-5
    weight_decay: NonNegativeFloat = 0.0


@Optimizer.register("adamax")
@dataclass(kw_only=True, eq=False)
class Adamax(_TorchOptimizer, torch.optim.Adamax):
    """Adam with the infinity norm."""

    lr: NonNegativeFloat = 0.002
    betas: tuple[Rate, Rate] = (0.9, 0.999)
    eps: PositiveFloat = 1e-8


@Optimizer.register("adagrad")
@dataclass(kw_only=True, eq=False)
class Adagrad(_TorchOptimizer, torch.optim.Adagrad):
    """Adagrad.

    Args:
        lr_decay: How quickly the learning rate decays with each step.
        initial_accumulator_value: Where the sum of squared gradients starts.
    """

    fuses_on = {"cpu"}

    lr: NonNegativeFloat = 0.01
    lr_decay: NonNegativeFloat = 0.0
    initial_accumulator_value: NonNegativeFloat = 0.0
    eps: PositiveFloat = 1e-10


@Optimizer.register("adadelta")
@dataclass(kw_only=True, eq=False)
class Adadelta(_TorchOptimizer, torch.optim.Adadelta):
    """Adadelta.

    Args:
        rho: The decay rate of the moving average of squared gradients.
    """

    lr: NonNegativeFloat = 1.0
    rho: Rate = 0.9
    eps: PositiveFloat = 1e-6


@Optimizer.register("rmsprop")
@dataclass(kw_only=True, eq=False)
class RmsProp(_TorchOptimizer, torch.optim.RMSprop):
    """RMSprop.

    Args:
        alpha: The decay rate of the moving average of squared gradients.
        centered: Normalise the gradient by an estimate of its variance.
    """

    lr: NonNegativeFloat = 0.01
    alpha: Rate = 0.99
    eps: PositiveFloat = 1e-8
    momentum: Rate = 0.0
    centered: bool = False


@Optimizer.register("sgd")
@dataclass(kw_only=True, eq=False)
class Sgd(_TorchOptimizer, torch.optim.SGD):
    """Stochastic gradient descent.

    Args:
        dampening: How much of the gradient is left out of the momentum.
        nesterov: Use Nesterov's momentum.
    """

    lr: NonNegativeFloat
    momentum: Rate = 0.0
    dampening: NonNegativeFloat = 0.0
    nesterov: bool = False


@Optimizer.register("averaged_sgd")
@dataclass(kw_only=True, eq=False)
class AveragedSgd(_TorchOptimizer, torch.optim.ASGD):
    """torch's averaged stochastic gradient descent.

    Args:
        lambd: The decay term.
        alpha: The exponent of the learning rate's decay.
        t0: The step at which averaging starts.
    """

    lr: NonNegativeFloat = 0.01
    lambd: NonNegativeFloat = 0.0001
    alpha: NonNegativeFloat = 0.75
    t0: NonNegativeFloat = 1e6
