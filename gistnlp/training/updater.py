"""Running one phase: computing its loss, and updating its parameters with its optimizer."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, cast

import torch
from torch import Tensor

from gistnlp.config import Lazy
from gistnlp.data.dataset import Batch
from gistnlp.devices import mixed_precision
from gistnlp.errors import ConfigurationError
from gistnlp.model import Model
from gistnlp.modules.parameters.applicators import NamedParameters, warn_of_unused_patterns
from gistnlp.modules.parameters.names import named_parameters
from gistnlp.training.optimizers import Adam
from gistnlp.training.ranks import ALONE, Ranks
from gistnlp.training.schedule import Phase
from gistnlp.training.schedulers import Clock


def weighted_loss(outputs: dict[str, Any], records: int) -> tuple[Tensor, Any]:
    """A batch's mean loss, and the number of items that the mean is taken over."""
    if not isinstance(outputs, dict) or "loss" not in outputs:
        raise ConfigurationError("Given targets, a model must return a dict that has a 'loss'.")
    return outputs["loss"], outputs.get("loss_weight", records)


class Updater:
    """Makes the updates of one phase."""

    def __init__(self, phase: Phase, model: Model, bfloat16: bool, ranks: Ranks = ALONE) -> None:
        self.phase, self.ranks = phase, ranks
        self.metric = f"{phase.name}_loss" if phase.name else "loss"
        self.bfloat16 = bfloat16
        method = getattr(model, phase.loss, None) if phase.loss else model
        if not callable(method):
            raise ConfigurationError(f"trainer: loss is {phase.loss!r}, but {type(model).__name__} has no such method.")
        self.compute: Callable[..., dict[str, Any]] = method
        self.model = model
        named = _select(model, phase)
        optimizer = (phase.optimizer or Lazy(Adam)).construct(model_parameters=named)
        self.optimizer = cast(torch.optim.Optimizer, optimizer)
        self.parameters = [parameter for group in self.optimizer.param_groups for parameter in group["params"]]
        self.base_rates = [group["lr"] for group in self.optimizer.param_groups]
        changed = set(self.parameters)
        self.penalties = model.regularizer_applicator.terms([pair for pair in named if pair[1] in changed])

    def warn_of_unused_patterns(self) -> None:
        """Warn about regular expressions that match no parameter."""
        named = named_parameters(self.model)
        warn_of_unused_patterns(self.phase.no_grad or [], named, "trainer.no_grad")
        for patterns, _ in getattr(self.optimizer, "parameter_groups", None) or []:
            warn_of_unused_patterns(patterns, named, "parameter_groups")
        warn_of_unused_patterns(
            [pattern for pattern, _ in self.model.regularizer_applicator.regexes], named, "model.regularizer"
        )

    def update(self, batches: Sequence[tuple[Batch, int]], clock: Clock) -> Tensor:
        """Update the parameters from (batch, number of records) pairs. Returns their total loss and total weight."""
        if scheduler := self.phase.learning_rate_scheduler:
            groups = self.optimizer.param_groups
            for depth, (group, base) in enumerate(zip(groups[::-1], self.base_rates[::-1], strict=True)):
                group["lr"] = scheduler.rate(base, replace(clock, depth=depth, groups=len(groups)))
        for _ in range(self.phase.steps or 1):
            totals = self._accumulate(batches)
            if self.phase.grad_clipping:
                torch.nn.utils.clip_grad_value_(self.parameters, self.phase.grad_clipping, foreach=True)
            if self.phase.grad_norm:
                torch.nn.utils.clip_grad_norm_(self.parameters, self.phase.grad_norm, foreach=True)
            self.optimizer.step()
            self.optimizer.zero_grad()
        return totals

    def _accumulate(self, batches: Sequence[tuple[Batch, int]]) -> Tensor:
        """Accumulate gradients over these batches and all ranks, so that they equal those of one large batch."""
        device = self.parameters[0].device
        totals = torch.zeros(2, dtype=torch.float64, device=device)
        is_pooled = len(batches) > 1 or self.ranks.size > 1
        for batch, records in batches:
            with mixed_precision(self.model, device) if self.bfloat16 else nullcontext():
                loss, weight = weighted_loss(self.compute(**batch), records)
            torch.autograd.backward(loss * weight if is_pooled else loss, inputs=self.parameters)
            totals[0] += loss.detach() * weight
            totals[1] += weight
        if is_pooled:
            self.ranks.add_up(self.parameters, totals)
            for parameter in self.parameters:
                if parameter.grad is not None:
                    parameter.grad /= totals[1].clamp(min=1e-12)
        if self.penalties:
            penalty = torch.stack([regularizer(parameter) for regularizer, parameter in self.penalties]).sum()
            torch.autograd.backward(penalty)
            totals[0] += penalty.detach() * totals[1]
        return totals


def _select(model: Model, phase: Phase) -> NamedParameters:
    named = [
        (name, parameter)
        for name, parameter in named_parameters(model)
        if parameter.requires_grad and not any(pattern.search(name) for pattern in phase.no_grad or [])
    ]
    trainable = [name for name, _ in named]
    for pattern in phase.parameters or []:
        if not any(map(pattern.search, trainable)):
            parts = ", ".join(dict.fromkeys(name.partition(".")[0] for name in trainable))
            raise ConfigurationError(f"trainer: no parameter matches {pattern.pattern!r}. Names start with: {parts}.")
    if not trainable:
        raise ConfigurationError("The model has no trainable parameters.")
    return [pair for pair in named if not phase.parameters or any(rule.search(pair[0]) for rule in phase.parameters)]
