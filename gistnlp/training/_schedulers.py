"""How the learning rate changes during training."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from overrides import override
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from gistnlp.config import Registrable
from gistnlp.errors import ConfigurationError


@dataclass(frozen=True)
class Clock:
    """How far a stage has come."""

    step: int
    """The number of the coming update, from 1."""
    total_steps: int
    epoch: int
    """How many epochs have ended."""
    scores: Sequence[float]
    """The validation metric after each of them, signed so that higher is better."""


class LearningRateScheduler(Registrable):
    """Gives the rate as a function of the clock. It has no state, so nothing is lost when a run stops."""

    def rate(self, base: float, clock: Clock) -> float:
        """The rate of the coming update, where `base` is the optimizer's own."""
        raise NotImplementedError


@LearningRateScheduler.register("noam")
class Noam(LearningRateScheduler):
    """The transformer's schedule: a linear rise, then the inverse root of the step. It ignores `lr`.

    Args:
        model_size: The model's width.
        warmup_steps: The step at which the rate peaks.
        factor: Multiplies the rate.
    """

    def __init__(self, model_size: PositiveInt, warmup_steps: PositiveInt, factor: PositiveFloat = 1.0) -> None:
        self.scale = factor * model_size**-0.5
        self.warmup_steps = warmup_steps

    @override
    def rate(self, base: float, clock: Clock) -> float:
        return float(self.scale * min(clock.step**-0.5, clock.step * self.warmup_steps**-1.5))


@LearningRateScheduler.register("linear_with_warmup")
class LinearWithWarmup(LearningRateScheduler):
    """A linear rise to the optimizer's rate, then a linear fall to zero at the end of the stage.

    Args:
        warmup_steps: How many steps the rise takes; 100 if neither this nor the next is given.
        warmup_ratio: The same, as a share of all steps.
    """

    def __init__(
        self,
        warmup_steps: NonNegativeInt | None = None,
        warmup_ratio: Annotated[float, Field(ge=0, le=1)] | None = None,
    ) -> None:
        if warmup_steps is not None and warmup_ratio is not None:
            raise ConfigurationError("give warmup_steps or warmup_ratio, not both.")
        self.warmup_steps = 100 if warmup_steps is None else warmup_steps
        self.warmup_ratio = warmup_ratio

    @override
    def rate(self, base: float, clock: Clock) -> float:
        warmup = self.warmup_steps if self.warmup_ratio is None else round(self.warmup_ratio * clock.total_steps)
        if clock.step <= warmup:
            return base * clock.step / warmup
        return base * max(0, clock.total_steps + 1 - clock.step) / max(1, clock.total_steps - warmup)


@LearningRateScheduler.register("step")
class StepDecay(LearningRateScheduler):
    """Multiplies the rate at regular intervals.

    Args:
        step_size: The interval, in epochs.
        gamma: The factor.
    """

    def __init__(self, step_size: PositiveInt, gamma: PositiveFloat = 0.1) -> None:
        self.step_size = step_size
        self.gamma = gamma

    @override
    def rate(self, base: float, clock: Clock) -> float:
        return base * self.gamma ** (clock.epoch // self.step_size)


@LearningRateScheduler.register("reduce_on_plateau")
class ReduceOnPlateau(LearningRateScheduler):
    """Lowers the rate when the validation metric has stopped improving.

    Args:
        factor: Multiplies the rate.
        patience: How many epochs without a new best are tolerated.
        min_lr: The rate never falls below this.
    """

    def __init__(
        self,
        factor: Annotated[float, Field(gt=0, lt=1)] = 0.1,
        patience: NonNegativeInt = 10,
        min_lr: NonNegativeFloat = 0.0,
    ) -> None:
        self.factor = factor
        self.patience = patience
        self.min_lr = min_lr

    @override
    def rate(self, base: float, clock: Clock) -> float:
        best, waited = float("-inf"), 0
        for score in clock.scores:
            best, waited = (score, 0) if score > best else (best, waited + 1)
            if waited > self.patience:
                base, waited = max(self.min_lr, base * self.factor), 0
        return base
