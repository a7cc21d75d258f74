"""The trainer's settings. Stages run one after another; phases alternate inside each iteration."""

import dataclasses
import re
from dataclasses import dataclass
from typing import Annotated, TypeVar

from pydantic import AfterValidator, NonNegativeFloat, PositiveFloat, PositiveInt

from gistnlp.config import Lazy, Registrable
from gistnlp.config._registry import Configurable
from gistnlp.data import DataLoader
from gistnlp.errors import ConfigurationError
from gistnlp.training._optimizers import Optimizer
from gistnlp.training._schedulers import LearningRateScheduler


def _signed(metric: str) -> str:
    if not re.fullmatch(r"[+-].+", metric):
        raise ValueError("start it with + if higher is better, or - if lower is, as in +cider")
    return metric


@dataclass(kw_only=True)
class Phase(Configurable):
    """One kind of update. What it leaves unset, it takes from its stage.

    Args:
        name: What logs and metrics call it.
        optimizer: Changes the parameters. By default, `adam`.
        learning_rate_scheduler: Changes the optimizer's rate.
        grad_norm: Scale the gradient down to this norm if it is larger.
        grad_clipping: Clip each element of the gradient to this size.
        loss: The model's method that computes the loss. By default, `forward`.
        parameters: Regular expressions: only parameters whose names match one change. By default, all do.
        steps: How many updates are made in each iteration. By default, one.
    """

    name: str = ""
    optimizer: Lazy[Optimizer] | None = None
    learning_rate_scheduler: LearningRateScheduler | None = None
    grad_norm: PositiveFloat | None = None
    grad_clipping: PositiveFloat | None = None
    loss: str | None = None
    parameters: list[re.Pattern[str]] | None = None
    steps: PositiveInt | None = None


@dataclass(kw_only=True)
class Stage(Phase):
    """Epochs that start from the best weights of the stage before. What it leaves unset is the trainer's.

    Args:
        num_epochs: The most epochs there are. By default, 20.
        patience: Stop after this many epochs without a new best.
        validation_metric: Chooses the best epoch: `+name` if higher is better, or `-name`. By default, `-loss`.
        phases: Updates that take turns on each batch. By default, there is one.
        data_loader: Replaces the config's data loader.
    """

    num_epochs: PositiveInt | None = None
    patience: PositiveInt | None = None
    validation_metric: Annotated[str, AfterValidator(_signed)] | None = None
    phases: list[Phase] | None = None
    data_loader: DataLoader | None = None

    @property
    def epochs(self) -> int:
        return self.num_epochs or 20

    @property
    def metric(self) -> str:
        return (self.validation_metric or "-loss")[1:]

    @property
    def sign(self) -> int:
        return 1 if (self.validation_metric or "-loss").startswith("+") else -1

    def all_phases(self) -> list[Phase]:
        if not self.phases:
            return [dataclasses.replace(self, name="")]
        if len({phase.name for phase in self.phases}) < len(self.phases):
            raise ConfigurationError("trainer: each of a stage's phases needs a name of its own.")
        return [_inherit(phase, self) for phase in self.phases]


@dataclass(kw_only=True)
class Checkpointer(Configurable):
    """When the run is saved, besides at the end of each epoch and on Ctrl-C. Only the newest is kept.

    Args:
        save_every_num_seconds: The longest time between checkpoints.
        save_every_num_batches: The most iterations between checkpoints.
    """

    save_every_num_seconds: NonNegativeFloat | None = 300
    save_every_num_batches: PositiveInt | None = None


@dataclass(kw_only=True)
class Schedule(Stage, Registrable):
    """A config's `trainer`. A plain `optimizer` is one stage of one phase.

    Args:
        stages: Stages that run one after another. By default, there is one.
        num_gradient_accumulation_steps: How many batches make one update.
        use_amp: Compute in bfloat16 where the hardware has it. Weights stay in float32.
        cuda_device: A GPU's number, or -1 for the CPU. By default, a GPU if there is one.
        checkpointer: When the run is saved.
    """

    default_implementation = "gradient_descent"

    stages: list[Stage] | None = None
    num_gradient_accumulation_steps: PositiveInt = 1
    use_amp: bool = False
    cuda_device: int | None = None
    checkpointer: Checkpointer | None = None

    def all_stages(self) -> list[Stage]:
        return [_inherit(stage, self) for stage in self.stages] if self.stages else [self]


Schedule.register("gradient_descent")(Schedule)

_Part = TypeVar("_Part", bound=Phase)


def _inherit(part: _Part, outer: Stage) -> _Part:
    unset = [field.name for field in dataclasses.fields(part) if getattr(part, field.name) is None]
    return dataclasses.replace(part, **{name: getattr(outer, name) for name in unset})
