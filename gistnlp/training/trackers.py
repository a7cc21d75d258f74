"""Callbacks for experiment trackers: TensorBoard, Weights & Biases and MLflow."""

import importlib
import logging
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal

from overrides import override
from pydantic import PositiveInt

from gistnlp.errors import ConfigurationError
from gistnlp.model import Model
from gistnlp.paths import write_text
from gistnlp.training.callbacks import TrainerCallback
from gistnlp.training.settings import dotted_leaves

logger = logging.getLogger(__name__)

Axis = Literal["step", "epoch", "end"]


@dataclass(kw_only=True)
class _Tracker(TrainerCallback):
    """Sends metrics to an experiment tracker, as `step/loss`, `training/loss`, `validation/loss` and `test/loss`.

    Args:
        summary_interval: The losses and learning rates are logged once in this many steps.
    """

    extra: ClassVar[str]
    module: ClassVar[str]

    summary_interval: PositiveInt = 10

    def __post_init__(self) -> None:
        try:
            self._library: Any = importlib.import_module(self.module)
        except ImportError as error:
            raise ConfigurationError(f"this needs {self.extra}: pip install 'gistnlp[{self.extra}]'.") from error
        self._run: Any = None

    def _log(self, folder: Path, values: dict[str, float], axis: Axis, position: int) -> None:
        raise NotImplementedError

    @override
    def wants_step(self, step: int) -> bool:
        return step == 1 or step % self.summary_interval == 0

    @override
    def on_step(self, folder: Path, metrics: Mapping[str, Any]) -> None:
        values = {f"step/{name}": value for name, value in metrics.items() if name not in ("step", "epoch")}
        self._log(folder, values, "step", metrics["step"])

    @override
    def on_epoch(self, folder: Path, metrics: Mapping[str, Any]) -> None:
        self._log(folder, _by_split(metrics, "training", "validation"), "epoch", metrics["epoch"])

    @override
    def on_end(self, folder: Path, metrics: Mapping[str, Any] | None) -> None:
        if values := _by_split(metrics or {}, "best_validation", "test"):
            self._log(folder, values, "end", 0)

    def _id_file(self, folder: Path) -> Path:
        """Holds the tracker's id of the run, so that a resumed run goes on under it."""
        return folder / f".{self.extra}_id"

    def _earlier_id(self, folder: Path, is_resumed: bool) -> str | None:
        return self._id_file(folder).read_text() if is_resumed and self._id_file(folder).exists() else None


def _by_split(metrics: Mapping[str, Any], *splits: str) -> dict[str, float]:
    pairs = ((split, name) for split in splits for name in metrics if name.startswith(f"{split}_"))
    return {f"{split}/{name.removeprefix(f'{split}_')}": metrics[name] for split, name in pairs}


def _settings(config: Mapping[str, Any]) -> dict[str, Any]:
    """The config by dotted key, without the callbacks' own settings, which may hold a password."""
    return {key: value for key, value in dotted_leaves(dict(config)) if not key.startswith("trainer.callbacks")}


def _run_name(folder: Path) -> str:
    """With the parent's name for one of several seeds."""
    return "/".join(folder.resolve().parts[-2 if folder.name.startswith("seed_") else -1 :])


@TrainerCallback.register("tensorboard")
class TensorBoard(_Tracker):
    """Writes metrics to the run's `log/`, for TensorBoard. It needs the extra `tensorboard`."""

    extra, module = "tensorboard", "torch.utils.tensorboard"

    @override
    def on_start(self, folder: Path, config: Mapping[str, Any], model: Model, is_resumed: bool) -> None:
        self._run = {}

    @override
    def _log(self, folder: Path, values: dict[str, float], axis: Axis, position: int) -> None:
        if axis not in self._run:  # `purge_step` hides what an earlier attempt logged from this position on.
            directory = folder / "log" / ("" if axis == "epoch" else axis)
            self._run[axis] = self._library.SummaryWriter(str(directory), purge_step=position, flush_secs=5)
        for name, value in values.items():
            self._run[axis].add_scalar(name, value, position)

    @override
    def on_end(self, folder: Path, metrics: Mapping[str, Any] | None) -> None:
        super().on_end(folder, metrics)
        for writer in (self._run or {}).values():
            writer.close()


@TrainerCallback.register("wandb")
@dataclass(kw_only=True)
class WeightsAndBiases(_Tracker):
    """Sends the config and metrics to Weights & Biases. It needs the extra `wandb`, and follows `WANDB_MODE`.

    Args:
        project: The project's name.
        entity: The user or team that owns it.
        group: A name for several runs.
        name: The run's name. By default, its folder's.
        notes: A description of the run.
        tags: The run's tags.
        wandb_kwargs: Passed to `wandb.init`, as in `{mode: 'offline'}`.
    """

    extra = module = "wandb"

    project: str | None = None
    entity: str | None = None
    group: str | None = None
    name: str | None = None
    notes: str | None = None
    tags: list[str] | None = None
    wandb_kwargs: dict[str, Any] | None = None

    @override
    def on_start(self, folder: Path, config: Mapping[str, Any], model: Model, is_resumed: bool) -> None:
        options = {key: getattr(self, key) for key in ("project", "entity", "group", "notes", "tags")}
        options |= {"name": self.name or _run_name(folder), "dir": folder, "config": _settings(config)}
        if earlier := self._earlier_id(folder, is_resumed):
            options |= {"id": earlier, "resume": "allow"}
        try:
            self._run = self._library.init(**options | (self.wandb_kwargs or {}))
        except self._library.Error as error:
            raise ConfigurationError(f"wandb could not start: {error} WANDB_MODE=offline needs no account.") from error
        write_text(self._id_file(folder), self._run.id)
        for prefix, axis in (("step", "step"), ("training", "epoch"), ("validation", "epoch")):
            self._run.define_metric(f"{prefix}/*", step_metric=axis)

    @override
    def _log(self, folder: Path, values: dict[str, float], axis: Axis, position: int) -> None:
        self._run.log(values if axis == "end" else values | {axis: position})

    @override
    def on_end(self, folder: Path, metrics: Mapping[str, Any] | None) -> None:
        super().on_end(folder, metrics)
        if self._run:
            self._run.finish(exit_code=int(metrics is None))


@TrainerCallback.register("mlflow")
@dataclass(kw_only=True)
class Mlflow(_Tracker):
    """Sends the config and metrics to MLflow. It needs the extra `mlflow`.

    Args:
        tracking_uri: The server or store. By default, MLflow's own choice, which follows `MLFLOW_TRACKING_URI`.
        experiment_name: The experiment, which is made if it is new.
        run_name: The run's name. By default, its folder's.
        tags: The run's tags.
    """

    extra = module = "mlflow"

    tracking_uri: str | None = None
    experiment_name: str = "gistnlp"
    run_name: str | None = None
    tags: dict[str, str] | None = None

    @override
    def on_start(self, folder: Path, config: Mapping[str, Any], model: Model, is_resumed: bool) -> None:
        try:
            client = self._client = self._library.MlflowClient(self.tracking_uri)
            if earlier := self._earlier_id(folder, is_resumed):
                client.update_run(earlier, "RUNNING")
            else:
                found = client.get_experiment_by_name(self.experiment_name)
                experiment = found.experiment_id if found else client.create_experiment(self.experiment_name)
                run = client.create_run(experiment, tags=self.tags, run_name=self.run_name or _run_name(folder))
                param = self._library.entities.Param
                params = [param(_mlflow_name(key), str(value)) for key, value in _settings(config).items()]
                client.log_batch(run.info.run_id, params=params)
        except (self._library.MlflowException, ImportError) as error:
            raise ConfigurationError(
                f"mlflow could not start: {error}\nSet the callback's tracking_uri to a server, or for a local "
                "database, run: pip install mlflow"
            ) from error
        self._run = earlier or run.info.run_id
        write_text(self._id_file(folder), self._run)

    @override
    def _log(self, folder: Path, values: dict[str, float], axis: Axis, position: int) -> None:
        now, metric = int(1000 * time.time()), self._library.entities.Metric
        metrics = [metric(_mlflow_name(key), value, now, position) for key, value in values.items()]
        self._send(self._client.log_batch, metrics)

    @override
    def on_end(self, folder: Path, metrics: Mapping[str, Any] | None) -> None:
        super().on_end(folder, metrics)
        if self._run:
            self._send(self._client.set_terminated, "KILLED" if metrics is None else "FINISHED")

    def _send(self, method: Callable[..., object], value: object) -> None:
        """A server that goes down must not end the training."""
        try:
            if self._run:
                method(self._run, value)
        except self._library.MlflowException as error:
            logger.warning("mlflow has failed, so it gets no more of this run's metrics: %s", error)
            self._run = None


def _mlflow_name(name: str) -> str:
    return re.sub(r"[^\w./ -]", "_", name)
