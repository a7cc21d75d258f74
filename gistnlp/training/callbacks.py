"""Sending each epoch's metrics somewhere besides the run folder's JSON files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from overrides import override

from gistnlp.config import Registrable
from gistnlp.errors import ConfigurationError


class TrainerCallback(Registrable):
    """A hook that rank 0 calls after each epoch. A resumed run may call it again for the same epoch."""

    def on_epoch(self, folder: Path, metrics: Mapping[str, Any]) -> None:
        """Called after an epoch with the run's `folder` and the contents of `metrics_epoch_N.json`."""
        raise NotImplementedError


@TrainerCallback.register("tensorboard")
class TensorBoard(TrainerCallback):
    """Writes each epoch's metrics to the run's `log/`, for TensorBoard. It needs the extra `tensorboard`."""

    def __init__(self) -> None:
        try:
            from torch.utils.tensorboard import SummaryWriter
        except ImportError as error:
            raise ConfigurationError("this needs TensorBoard: pip install 'gistnlp[tensorboard]'.") from error
        self._writer = SummaryWriter

    @override
    def on_epoch(self, folder: Path, metrics: Mapping[str, Any]) -> None:
        # `purge_step` hides what an interrupted attempt logged for this epoch and later ones.
        with self._writer(str(folder / "log"), purge_step=metrics["epoch"]) as writer:
            for name, value in metrics.items():
                split, _, metric = name.partition("_")
                if split in ("training", "validation"):
                    writer.add_scalar(f"{split}/{metric}", value, metrics["epoch"])
