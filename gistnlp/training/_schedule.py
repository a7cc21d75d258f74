"""The trainer's settings. Stages run one after another; phases alternate inside each iteration."""

import dataclasses
import re
from dataclasses import dataclass
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from gistnlp.config import Lazy, Registrable, note_unneeded
from gistnlp.data import DataLoader
from gistnlp.errors import ConfigurationError
from gistnlp.registry import Configurable
from gistnlp.training._callbacks import TrainerCallback
from gistnlp.training._optimizers import Optimizer
from gistnlp.training._schedulers import LearningRateScheduler


def _signed(metric: str) -> str:
    if not re.fullmatch(r"[+-].+", metric):
        raise ValueError("start it with + if higher is better, or - if lower is, as in +cider")
    return metric


Signed = Annotated[str, AfterValidator(_signed)]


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
        no_grad: Regular expressions: parameters whose names match one do not change.
        steps: How many updates are made in each iteration. By default, one.
    """

    name: str = ""
    optimizer: Lazy[Optimizer] | None = None
    learning_rate_scheduler: LearningRateScheduler | None = None
    grad_norm: PositiveFloat | Literal[False] | None = None
    grad_clipping: PositiveFloat | None = None
    loss: str | None = None
    parameters: list[re.Pattern[str]] | None = None
    no_grad: list[re.Pattern[str]] | None = None
    steps: PositiveInt | None = None


@dataclass(kw_only=True)
class Stage(Phase):
    """Epochs that start from the best weights of the stage before. What it leaves unset is the trainer's.

    Args:
        num_epochs: The most epochs there are. By default, 20.
        patience: Stop after this many epochs without a new best.
        validation_metric: Chooses the best epoch: `+name` if higher is better, or `-name`. A list is summed.
            By default, `-loss`.
        phases: Updates that take turns on each batch. By default, there is one.
        data_loader: Replaces the config's data loader.
    """

    num_epochs: PositiveInt | None = None
    patience: PositiveInt | None = None
    validation_metric: Signed | Annotated[list[Signed], Field(min_length=1)] | None = None
    phases: list[Phase] | None = None
    data_loader: DataLoader | None = None

    @property
    def epochs(self) -> int:
        return self.num_epochs or 20

    @property
    def signs(self) -> dict[str, int]:
        """The metrics that choose the best epoch, each with 1 if higher is better, or else -1."""
        metrics = self.validation_metric or "-loss"
        return {name[1:]: int(f"{name[0]}1") for name in ([metrics] if isinstance(metrics, str) else metrics)}

    def all_phases(self) -> list[Phase]:
        if not self.phases:
            return [_inherit(Phase(), self)]
        if len({phase.name for phase in self.phases}) < len(self.phases):
            raise ConfigurationError("trainer: each of a stage's phases needs a name of its own.")
        return [_inherit(phase, self) for phase in self.phases]


@dataclass(kw_only=True)
class Checkpointer(Registrable):
    """When the run is saved, besides on Ctrl-C and at the end of a stage. The newest checkpoint is always kept.

    Args:
        save_every_num_seconds: The longest time between checkpoints.
        save_every_num_batches: The most iterations between checkpoints.
        save_completed_epochs: Save at the end of each epoch.
        keep_most_recent_by_count: How many checkpoints are kept; `null` keeps all.
        keep_most_recent_by_age: Also keep those that are at most this many seconds old.
    """

    default_implementation = "default"

    save_every_num_seconds: NonNegativeFloat | None = 300
    save_every_num_batches: PositiveInt | None = None
    save_completed_epochs: bool = True
    keep_most_recent_by_count: NonNegativeInt | None = 1
    keep_most_recent_by_age: NonNegativeFloat | None = None


Checkpointer.register("default")(Checkpointer)


@dataclass(kw_only=True)
class Schedule(Stage, Registrable):
    """A config's `trainer`. A plain `optimizer` is one stage of one phase.

    Args:
        stages: Stages that run one after another. By default, there is one.
        num_gradient_accumulation_steps: How many batches make one update.
        use_amp: Compute in bfloat16 where the hardware has it. Weights, and a GPU's LSTMs and GRUs, stay in float32.
        cuda_device: A GPU's number, or -1 for the CPU. By default, a GPU if there is one.
        cuda_graphs: On a GPU, replay each step as a CUDA graph, where the model allows it.
        checkpointer: When the run is saved.
        callbacks: Told of each epoch's metrics, as `tensorboard` is.
        enable_default_callbacks: No effect.
        run_confidence_checks: No effect.
        grad_scaling: No effect: bfloat16 needs none.
    """

    default_implementation = "gradient_descent"

    stages: list[Stage] | None = None
    num_gradient_accumulation_steps: PositiveInt = 1
    use_amp: bool = False
    cuda_device: int | None = None
    checkpointer: Checkpointer | None = None
    callbacks: list[TrainerCallback] | None = None
    cuda_graphs: bool = False
    enable_default_callbacks: bool = False
    run_confidence_checks: bool = False
    grad_scaling: bool = False

    def __post_init__(self) -> None:
        checks = {name: getattr(self, name) for name in ("enable_default_callbacks", "run_confidence_checks")}
        note_unneeded("no callback runs unasked", **checks)
        note_unneeded("bfloat16 needs no scaling", grad_scaling=self.grad_scaling)

    def all_stages(self) -> list[Stage]:
        return [_inherit(stage, self) for stage in self.stages] if self.stages else [self]


Schedule.register("gradient_descent")(Schedule)

_Part = TypeVar("_Part", bound=Phase)


def _inherit(part: _Part, outer: Stage) -> _Part:
    unset = [field.name for field in dataclasses.fields(part) if getattr(part, field.name) is None]
    return dataclasses.replace(part, **{name: getattr(outer, name) for name in unset})
