"""Initialising and penalising the parameters whose names match regular expressions."""

import logging
import re
from collections.abc import Iterator, Sequence
from typing import TypeVar

import torch
from overrides import override
from pydantic import NonNegativeFloat
from torch import Tensor, nn

from gistnlp.config import Registrable
from gistnlp.errors import ConfigurationError
from gistnlp.modules.parameters.initializers import Initializer, fresh_modules
from gistnlp.modules.parameters.names import named_parameters
from gistnlp.registry import Configurable

logger = logging.getLogger(__name__)

T = TypeVar("T")
NamedParameters = Sequence[tuple[str, nn.Parameter]]
"""(name, parameter) pairs, with the names that a config's regular expressions are matched against."""


def warn_of_unused_patterns(patterns: Sequence[re.Pattern[str]], parameters: NamedParameters, setting: str) -> None:
    """Warn about each regular expression that matches no parameter."""
    for pattern in patterns:
        if not any(pattern.search(name) for name, _ in parameters):
            logger.warning("%s: no parameter matches %r. --dry-run lists their names.", setting, pattern.pattern)


def _first_matches(
    rules: Sequence[tuple[re.Pattern[str], T]], parameters: NamedParameters
) -> Iterator[tuple[str, nn.Parameter, T]]:
    for name, parameter in parameters:
        for rule in [rule for pattern, rule in rules if pattern.search(name)][:1]:
            yield name, parameter, rule


class InitializerApplicator(Configurable):
    """Initialises parameters, after word vectors have been read. Parameters loaded from an archive are left alone.

    Args:
        regexes: Pairs of a regular expression and an initializer. A parameter gets the first that matches its name.
        prevent_regexes: Patterns of parameters to leave alone.
    """

    def __init__(
        self,
        regexes: list[tuple[re.Pattern[str], Initializer]] | None = None,
        prevent_regexes: list[re.Pattern[str]] | None = None,
    ) -> None:
        self.regexes, self.prevent_regexes = regexes or [], prevent_regexes or []

    def __call__(self, model: nn.Module) -> None:
        fresh = {id(parameter) for module in fresh_modules(model) for parameter in module.parameters(recurse=False)}
        parameters = [pair for pair in named_parameters(model) if id(pair[1]) in fresh]
        warn_of_unused_patterns(
            [pattern for pattern, _ in self.regexes] if fresh else [], parameters, "model.initializer"
        )
        for name, parameter, fill in _first_matches(self.regexes, parameters):
            if not any(pattern.search(name) for pattern in self.prevent_regexes):
                try:
                    fill(parameter.data)
                except (ValueError, RuntimeError) as error:
                    raise ConfigurationError(
                        f"model.initializer cannot set {name}, of shape {list(parameter.shape)}: {error}."
                    ) from error


class Regularizer(Registrable):
    """A penalty on a parameter.

    Args:
        alpha: Its weight in the loss.
    """

    default_implementation = "l2"

    def __init__(self, alpha: NonNegativeFloat = 0.01) -> None:
        self.alpha = alpha

    def __call__(self, parameter: Tensor) -> Tensor:
        raise NotImplementedError


@Regularizer.register("l1")
class L1Regularizer(Regularizer):
    """The sum of the absolute values."""

    @override
    def __call__(self, parameter: Tensor) -> Tensor:
        return self.alpha * parameter.abs().sum()


@Regularizer.register("l2")
class L2Regularizer(Regularizer):
    """The sum of the squares."""

    @override
    def __call__(self, parameter: Tensor) -> Tensor:
        return self.alpha * torch.square(parameter).sum()


class RegularizerApplicator(Configurable):
    """Adds penalties to the training loss.

    Args:
        regexes: Pairs of a regular expression and a regularizer. A parameter gets the first that matches its name.
    """

    def __init__(self, regexes: list[tuple[re.Pattern[str], Regularizer]] | None = None) -> None:
        self.regexes = regexes or []

    def terms(self, parameters: NamedParameters) -> list[tuple[Regularizer, nn.Parameter]]:
        """A (regularizer, parameter) pair for each parameter whose name matches a pattern."""
        return [(regularizer, parameter) for _, parameter, regularizer in _first_matches(self.regexes, parameters)]
