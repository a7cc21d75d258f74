"""The contract for following a run from outside."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gistnlp.config import Registrable
from gistnlp.model import Model


class TrainerCallback(Registrable):
    """Hooks that rank 0 calls with the run's `folder`. A resumed run repeats the calls since its last checkpoint."""

    def on_start(self, folder: Path, config: Mapping[str, Any], model: Model, is_resumed: bool) -> None:
        """Called before the first step, and again when a run is resumed from a checkpoint."""

    def on_step(self, folder: Path, metrics: Mapping[str, Any]) -> None:
        """Called after an update, with its `step`, its `epoch`, and each phase's losses and `learning_rate`."""

    def on_epoch(self, folder: Path, metrics: Mapping[str, Any]) -> None:
        """Called after an epoch, with the contents of `metrics_epoch_N.json`."""

    def on_end(self, folder: Path, metrics: Mapping[str, Any] | None) -> None:
        """Called last, with the contents of `metrics.json`, or with None if the run was stopped or has failed."""

    def wants_step(self, step: int) -> bool:
        """Whether `on_step` is called for a step, counted from 1. Reading a loss makes the CPU wait for a GPU."""
        return type(self).on_step is not TrainerCallback.on_step
