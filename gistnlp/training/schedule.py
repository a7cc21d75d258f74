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
from gistnlp.training.callbacks import TrainerCallback
from gistnlp.training.lora import Lora
from gistnlp.training.moving_average import MovingAverage
from gistnlp.training.optimizers import Optimizer
from gistnlp.training.schedulers import LearningRateScheduler


def _signed(metric: str) -> str:
    if not re.fullmatch(r"[+-].+", metric):
        raise ValueError("start it with + if higher is better, or - if lower is, as in +cider")
    return metric


Signed = Annotated[str, AfterValidator(_signed)]


@dataclass(kw_only=True)
class Phase(Configurable):
    """One kind of update, such as a generator's or a discriminator's. Unset values are inherited from its stage.

    Args:
        name: Its name in logs and metrics.
        optimizer: The optimizer. By default, `adam`.
        learning_rate_scheduler: The learning rate schedule.
        grad_norm: Clip the gradient's norm to this value.
        grad_clipping: Clip each element of the gradient to this absolute value.
        loss: The model's method that computes the loss. By default, `forward`.
        parameters: Regular expressions. Only parameters whose names match one are updated. By default, all are.
        no_grad: Regular expressions. Parameters whose names match one are frozen.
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
    """A series of epochs that starts from the previous stage's best weights. Unset values come from the trainer.

    Args:
        num_epochs: The maximum number of epochs. By default, 20.
        patience: Stop after this many epochs without a new best.
        validation_metric: Chooses the best epoch: `+name` if higher is better, or `-name`. A list is summed.
            By default, `-loss`.
        phases: Updates that take turns on each batch. By default, there is one.
        data_loader: Replaces the config's data loader.
        moving_average: Validate and keep an average of the weights over the steps, in place of the latest weights.
    """

    num_epochs: PositiveInt | None = None
    patience: PositiveInt | None = None
    validation_metric: Signed | Annotated[list[Signed], Field(min_length=1)] | None = None
    phases: list[Phase] | None = None
    data_loader: DataLoader | None = None
    moving_average: MovingAverage | None = None

    @property
    def epochs(self) -> int:
        return self.num_epochs or 20

    @property
    def signs(self) -> dict[str, int]:
        """The metrics that choose the best epoch, each with 1 if higher is better, or else -1."""
        metrics = self.validation_metric or "-loss"
        return {name[1:]: int(f"{name[0]}1") for name in ([metrics] if isinstance(metrics, str) else metrics)}

    def all_phases(self) -> list[Phase]:
        """The stage's phases, with unset values inherited from it. A stage without `phases` has one."""
        if not self.phases:
            return [_inherit(Phase(), self)]
        if len({phase.name for phase in self.phases}) < len(self.phases):
            raise ConfigurationError("trainer: each of a stage's phases needs a name of its own.")
        return [_inherit(phase, self) for phase in self.phases]


@dataclass(kw_only=True)
class Checkpointer(Registrable):
    """When checkpoints are saved, besides on Ctrl-C and at the end of a stage. The newest one is always kept.

    Args:
        save_every_num_seconds: The longest time between checkpoints.
        save_every_num_batches: The maximum number of iterations between checkpoints.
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
    """A config's `trainer`. Without `stages` or `phases`, it is a single stage with a single phase.

    Args:
        stages: Stages that run one after another. By default, there is one.
        num_gradient_accumulation_steps: How many batches make one update.
        use_amp: Compute in bfloat16 where the hardware has it. Weights, and a GPU's LSTMs and GRUs, stay in float32.
        compile: Train the transformer layers through `torch.compile`. The first steps may take minutes.
        cuda_device: A GPU's number, or -1 for the CPU. By default, a GPU if there is one.
        checkpointer: When checkpoints are saved.
        callbacks: Hooks that follow the run, such as `tensorboard`, `wandb` and `mlflow`.
        lora: Train low-rank adapters in place of each pretrained network's weights.
        cuda_graphs: No effect. A stored run folder may name it.
        enable_default_callbacks: No effect.
        run_confidence_checks: No effect.
        grad_scaling: No effect: bfloat16 needs none.
    """

    default_implementation = "gradient_descent"

    stages: list[Stage] | None = None
    num_gradient_accumulation_steps: PositiveInt = 1
    use_amp: bool = False
    compile: bool = False
    cuda_device: int | None = None
    checkpointer: Checkpointer | None = None
    callbacks: list[TrainerCallback] | None = None
    lora: Lora | None = None
    cuda_graphs: bool = False
    enable_default_callbacks: bool = False
    run_confidence_checks: bool = False
    grad_scaling: bool = False

    def __post_init__(self) -> None:
        checks = {name: getattr(self, name) for name in ("enable_default_callbacks", "run_confidence_checks")}
        note_unneeded("no callback runs by default", **checks)
        note_unneeded("steps are not replayed as CUDA graphs", cuda_graphs=self.cuda_graphs)
        note_unneeded("bfloat16 needs no scaling", grad_scaling=self.grad_scaling)

    def all_stages(self) -> list[Stage]:
        return [_inherit(stage, self) for stage in self.stages] if self.stages else [self]


Schedule.register("gradient_descent")(Schedule)

_Part = TypeVar("_Part", bound=Phase)


def _inherit(part: _Part, outer: Stage) -> _Part:
    unset = [field.name for field in dataclasses.fields(part) if getattr(part, field.name) is None]
    return dataclasses.replace(part, **{name: getattr(outer, name) for name in unset})
