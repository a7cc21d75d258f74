"""How the learning rate changes during training."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from overrides import override
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from gistnlp.config import Registrable, note_unneeded
from gistnlp.errors import ConfigurationError


@dataclass(frozen=True)
class Clock:
    """The progress of a stage, from which a scheduler computes the learning rate."""

    step: int
    """The number of the next update, counted from 1."""
    total_steps: int
    epoch: int
    """How many epochs have ended."""
    scores: Sequence[float]
    """The validation metric after each finished epoch, signed so that higher is better."""
    total_epochs: int = 1
    depth: int = 0
    """How many of the optimizer's parameter groups come after the one whose rate is asked for."""
    groups: int = 1
    """How many parameter groups the optimizer has."""


class LearningRateScheduler(Registrable):
    """Computes the learning rate from a `Clock`. It has no state, so a resumed run gets the same rates."""

    def rate(self, base: float, clock: Clock) -> float:
        """The learning rate of the next update. `base` is the optimizer's `lr`."""
        raise NotImplementedError


@LearningRateScheduler.register("noam")
@dataclass(kw_only=True)
class Noam(LearningRateScheduler):
    """The Transformer's schedule: linear warm-up, then decay with the inverse square root of the step. Ignores `lr`.

    Args:
        model_size: The model's width.
        warmup_steps: The step at which the rate peaks.
        factor: Multiplies the rate.
    """

    model_size: PositiveInt
    warmup_steps: PositiveInt
    factor: PositiveFloat = 1.0

    @override
    def rate(self, base: float, clock: Clock) -> float:
        return float(self.factor * self.model_size**-0.5 * min(clock.step**-0.5, clock.step * self.warmup_steps**-1.5))


@dataclass(kw_only=True)
class _OverSteps(LearningRateScheduler):
    """A schedule that runs from the first step to the last.

    Args:
        num_epochs: How many epochs the schedule lasts. By default, the stage's.
        num_steps_per_epoch: The steps in an epoch of the schedule. By default, the real number.
    """

    num_epochs: PositiveInt | None = None
    num_steps_per_epoch: PositiveInt | None = None

    def _steps(self, clock: Clock, epochs: int | None = None) -> int:
        """The number of steps in `epochs`, or by default in the whole schedule."""
        each = self.num_steps_per_epoch or clock.total_steps / clock.total_epochs
        return round(each * ((self.num_epochs or clock.total_epochs) if epochs is None else epochs))


@LearningRateScheduler.register("linear_with_warmup")
@dataclass(kw_only=True)
class LinearWithWarmup(_OverSteps):
    """Linear warm-up to the optimizer's learning rate, then linear decay to zero at the end of the stage.

    Args:
        warmup_steps: The length of the warm-up. It is 100 if neither this nor `warmup_ratio` is given.
        warmup_ratio: The length of the warm-up, as a fraction of all steps.
    """

    warmup_steps: NonNegativeInt | None = None
    warmup_ratio: Annotated[float, Field(ge=0, le=1)] | None = None

    def __post_init__(self) -> None:
        if self.warmup_steps is not None and self.warmup_ratio is not None:
            raise ConfigurationError("give warmup_steps or warmup_ratio, not both.")

    @override
    def rate(self, base: float, clock: Clock) -> float:
        total, steps = self._steps(clock), 100 if self.warmup_steps is None else self.warmup_steps
        warmup = steps if self.warmup_ratio is None else round(self.warmup_ratio * total)
        if clock.step <= warmup:
            return base * clock.step / warmup
        return base * max(0, total + 1 - clock.step) / max(1, total - warmup)


@LearningRateScheduler.register("polynomial_decay")
@dataclass(kw_only=True)
class PolynomialDecay(_OverSteps):
    """Linear warm-up from zero to the optimizer's learning rate, then polynomial decay to `end_learning_rate`.

    Args:
        power: The degree of the polynomial.
        warmup_steps: The length of the warm-up.
        end_learning_rate: The rate at the end of the schedule, and after it.
    """

    power: PositiveFloat = 1.0
    warmup_steps: NonNegativeInt = 0
    end_learning_rate: NonNegativeFloat = 0.0

    @override
    def rate(self, base: float, clock: Clock) -> float:
        done, total = clock.step - 1, self._steps(clock)
        if done < self.warmup_steps:
            return base * done / self.warmup_steps
        left = max(0, total - done) / max(1, total - self.warmup_steps)
        return float(self.end_learning_rate + (base - self.end_learning_rate) * left**self.power)


@LearningRateScheduler.register("slanted_triangular")
@dataclass(kw_only=True)
class SlantedTriangular(_OverSteps):
    """ULMFiT's schedule (Howard and Ruder 2018): a short linear rise to the optimizer's rate, then a long fall.

    Its layers are the optimizer's `parameter_groups`, from the lowest to the top.

    Args:
        cut_frac: The fraction of the steps in which the rate rises.
        ratio: The highest rate divided by the lowest.
        gradual_unfreezing: Train only the top layer in the first epoch, and one more in each epoch. Until all are
            trained, each epoch has a triangle of its own.
        discriminative_fine_tuning: Give each layer `decay_factor` times the rate of the one above it.
        decay_factor: The factor between the rates of neighbouring layers.
    """

    cut_frac: Annotated[float, Field(ge=0, lt=1)] = 0.1
    ratio: Annotated[float, Field(ge=1)] = 32
    gradual_unfreezing: bool = False
    discriminative_fine_tuning: bool = False
    decay_factor: PositiveFloat = 0.38

    @override
    def rate(self, base: float, clock: Clock) -> float:
        thawing = clock.groups - 1 if self.gradual_unfreezing else 0
        if clock.epoch < min(thawing, clock.depth):
            return 0.0
        start = self._steps(clock, min(clock.epoch, thawing))
        total = max(1, self._steps(clock, clock.epoch + 1 if clock.epoch < thawing else None) - start)
        done, peak = min(max(0, clock.step - 1 - start), total), int(total * self.cut_frac)
        height = done / peak if done < peak else (total - done) / (total - peak)
        base *= self.decay_factor**clock.depth if self.discriminative_fine_tuning else 1
        return base * (1 + height * (self.ratio - 1)) / self.ratio


@LearningRateScheduler.register("cosine")
@dataclass(kw_only=True)
class CosineWithRestarts(LearningRateScheduler):
    """Cosine annealing with warm restarts (Loshchilov and Hutter 2017). The rate changes after each epoch.

    Args:
        t_initial: The epochs in the first cycle. By default, the stage's, so that there is no restart.
        t_mul: Multiplies the length of the cycle at each restart.
        eta_min: The lowest rate.
        eta_mul: Multiplies the highest rate at each restart.
    """

    t_initial: PositiveInt | None = None
    t_mul: PositiveFloat = 1.0
    eta_min: NonNegativeFloat = 0.0
    eta_mul: PositiveFloat = 1.0

    @override
    def rate(self, base: float, clock: Clock) -> float:
        epoch, restarts, first = clock.epoch, 0, self.t_initial or clock.total_epochs
        while epoch >= (length := max(1, int(first * self.t_mul**restarts))):
            epoch, restarts = epoch - length, restarts + 1
        highest = base * self.eta_mul**restarts
        return self.eta_min + (highest - self.eta_min) * (1 + math.cos(math.pi * epoch / length)) / 2


@LearningRateScheduler.register("step")
@dataclass(kw_only=True)
class StepDecay(LearningRateScheduler):
    """Multiplies the learning rate by `gamma` every `step_size` epochs.

    Args:
        step_size: The interval, in epochs.
        gamma: The factor.
    """

    step_size: PositiveInt
    gamma: PositiveFloat = 0.1

    @override
    def rate(self, base: float, clock: Clock) -> float:
        return base * self.gamma ** (clock.epoch // self.step_size)


@LearningRateScheduler.register("multi_step")
@dataclass(kw_only=True)
class MultiStepDecay(LearningRateScheduler):
    """Multiplies the learning rate by `gamma` at each milestone.

    Args:
        milestones: The numbers of epochs after which the learning rate changes.
        gamma: The factor.
    """

    milestones: list[NonNegativeInt]
    gamma: PositiveFloat = 0.1

    @override
    def rate(self, base: float, clock: Clock) -> float:
        return base * self.gamma ** sum(milestone <= clock.epoch for milestone in self.milestones)


@LearningRateScheduler.register("exponential")
@dataclass(kw_only=True)
class ExponentialDecay(StepDecay):
    """Multiplies the learning rate by `gamma` after every epoch."""

    step_size: PositiveInt = 1


@LearningRateScheduler.register("reduce_on_plateau")
@dataclass(kw_only=True)
class ReduceOnPlateau(LearningRateScheduler):
    """Lowers the learning rate when the validation metric has stopped improving.

    Args:
        factor: Multiplies the rate.
        patience: How many epochs without a new best are tolerated.
        min_lr: The rate never falls below this.
        threshold: By how much a score must beat the best to be the new best.
        threshold_mode: Whether `threshold` is relative to the best score (`rel`) or absolute (`abs`).
        cooldown: How many epochs to wait after a change before counting again.
        eps: A smaller change than this is not made.
        mode: No effect: the sign of `validation_metric` says which way is better.
        verbose: No effect.
    """

    factor: Annotated[float, Field(gt=0, lt=1)] = 0.1
    patience: NonNegativeInt = 10
    min_lr: NonNegativeFloat = 0.0
    threshold: NonNegativeFloat = 1e-4
    threshold_mode: Literal["rel", "abs"] = "rel"
    cooldown: NonNegativeInt = 0
    eps: NonNegativeFloat = 1e-8
    mode: Literal["min", "max"] | None = None
    verbose: bool = False

    def __post_init__(self) -> None:
        reason = "reduce_on_plateau follows the sign of validation_metric, and logs nothing"
        note_unneeded(reason, mode=self.mode, verbose=self.verbose)

    @override
    def rate(self, base: float, clock: Clock) -> float:
        to_beat, waited, cooling = float("-inf"), 0, 0
        for score in clock.scores:
            waited = 0 if score > to_beat or cooling else waited + 1
            cooling = max(0, cooling - 1)
            if score > to_beat:
                to_beat = score + self.threshold * (abs(score) if self.threshold_mode == "rel" else 1)
            if waited > self.patience:
                lower = max(self.min_lr, base * self.factor)
                base, waited, cooling = lower if base - lower > self.eps else base, 0, self.cooldown
        return base
