"""Running a model's training steps through `torch.compile`."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import nn

from gistnlp.devices import replaced_methods
from gistnlp.errors import ConfigurationError

logger = logging.getLogger(__name__)


class Compiled:
    """The compiled methods of a model's transformer layers, and those that its modules name in `compiled_methods`.

    Layers of one kind share their kernels, which keeps compiling short. The code around them handles strings and loops
    over a batch's steps, and would be compiled again for most batches.
    """

    def __init__(self, model: nn.Module) -> None:
        pretrained = {name for one in model.modules() for name in getattr(one, "_no_split_modules", None) or ()}
        methods = [
            (layer, name)
            for layer in model.modules()
            for name in (["forward"] if type(layer).__name__ in pretrained else getattr(layer, "compiled_methods", ()))
        ]
        self._methods: list[tuple[nn.Module, str, Callable[..., Any]]] = [
            (layer, name, torch.compile(getattr(layer, name), dynamic=True)) for layer, name in methods
        ]
        if not methods:
            logger.warning(
                "trainer.compile has no effect: the model has no transformer layer, and no module has compiled_methods."
            )

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Outside this context, as in validation and in the archive, the model is unchanged."""
        from torch._dynamo.exc import BackendCompilerFailed

        with replaced_methods(self._methods):
            try:
                yield
            except BackendCompilerFailed as error:
                cause = str(error.inner_exception).strip().partition("\n")[0]
                advice = "It needs a C++ compiler on a CPU, and Triton on a GPU. To train without it, set it to false."
                raise ConfigurationError(f"trainer.compile failed: {cause}\n{advice}") from error
