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


def add_losses(totals: dict[str, Tensor], outputs: dict[str, Any], records: int) -> Any:
    """Add a batch's losses to `totals`, each a sum and its weight. Return the number of items that `loss` averages."""
    if not isinstance(outputs, dict) or "loss" not in outputs:
        raise ConfigurationError("Given targets, a model must return a dict that has a 'loss'.")
    weight = outputs.get("loss_weight", records)
    for name, value in outputs.items():
        if name == "loss" or (name.endswith("_loss") and torch.is_tensor(value) and value.numel() == 1):
            total = totals.setdefault(name, torch.zeros(2, dtype=torch.float64, device=value.device))
            total[0] += value.detach().sum() * weight
            total[1] += weight
    return weight


def mean_losses(totals: dict[str, Tensor]) -> dict[str, float]:
    return {name: float(total / weight.clamp(min=1e-12)) for name, (total, weight) in totals.items()}


class Updater:
    """Makes the updates of one phase."""

    def __init__(self, phase: Phase, model: Model, bfloat16: bool, ranks: Ranks = ALONE) -> None:
        self.phase, self.ranks = phase, ranks
        self.prefix = f"{phase.name}_" if phase.name else ""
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

    def update(self, batches: Sequence[tuple[Batch, int]], clock: Clock) -> dict[str, Tensor]:
        """Update the parameters from (batch, number of records) pairs. Returns each loss's total and total weight."""
        if scheduler := self.phase.learning_rate_scheduler:
            groups = self.optimizer.param_groups
            for depth, (group, base) in enumerate(zip(groups[::-1], self.base_rates[::-1], strict=True)):
                group["lr"] = scheduler.rate(base, replace(clock, depth=depth, groups=len(groups)))
        for _ in range(self.phase.steps or 1):
            losses = self._accumulate(batches)
            if self.phase.grad_clipping:
                torch.nn.utils.clip_grad_value_(self.parameters, self.phase.grad_clipping, foreach=True)
            if self.phase.grad_norm:
                torch.nn.utils.clip_grad_norm_(self.parameters, self.phase.grad_norm, foreach=True)
            self.optimizer.step()
            self.optimizer.zero_grad()
        return {self.prefix + name: totals for name, totals in losses.items()}

    def _accumulate(self, batches: Sequence[tuple[Batch, int]]) -> dict[str, Tensor]:
        """Accumulate gradients over these batches and all ranks, so that they equal those of one large batch."""
        device = self.parameters[0].device
        totals = torch.zeros(2, dtype=torch.float64, device=device)
        losses = {"loss": totals}
        is_pooled = len(batches) > 1 or self.ranks.size > 1
        for batch, records in batches:
            with mixed_precision(self.model, device) if self.bfloat16 else nullcontext():
                outputs = self.compute(**batch)
            weight = add_losses(losses, outputs, records)
            torch.autograd.backward(outputs["loss"] * (weight if is_pooled else 1), inputs=self.parameters)
            del outputs  # So that two batches' outputs are never in memory at once.
        if is_pooled:
            self.ranks.add_up(self.parameters, totals)
            logged = self.ranks.add_up_named({name: one for name, one in losses.items() if name != "loss"})
            losses |= {name: one.to(device) for name, one in logged.items()}
            for parameter in self.parameters:
                if parameter.grad is not None:
                    parameter.grad /= totals[1].clamp(min=1e-12)
        if self.penalties:
            penalty = torch.stack([regularizer(parameter) for regularizer, parameter in self.penalties]).sum()
            torch.autograd.backward(penalty)
            totals[0] += penalty.detach() * totals[1]
        return losses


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
