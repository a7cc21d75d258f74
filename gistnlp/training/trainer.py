"""The one training loop."""

import logging
import math
import time
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gistnlp.archive import copy_weights, load_weights
from gistnlp.data import DataLoader, Dataset
from gistnlp.data.batching import Batches
from gistnlp.data.dataset import Batch
from gistnlp.devices import has_bfloat16
from gistnlp.display import format_metric
from gistnlp.errors import ConfigurationError, UserError, suggest
from gistnlp.model import Model
from gistnlp.progress import Progress
from gistnlp.training.checkpoints import load_checkpoint, random_state, save_checkpoint, set_random_state
from gistnlp.training.compiling import Compiled
from gistnlp.training.evaluation import Evaluator, running_metrics
from gistnlp.training.interrupts import DeferredSignals, TrainingInterrupted
from gistnlp.training.moving_average import using_weights
from gistnlp.training.ranks import Ranks
from gistnlp.training.run_folder import RunFolder
from gistnlp.training.schedule import Checkpointer, Schedule, Stage
from gistnlp.training.schedulers import Clock
from gistnlp.training.updater import Updater, mean_losses

logger = logging.getLogger(__name__)

_SURVEY_BATCH = 256


@dataclass
class _EpochState:
    iterations: int = 0
    tokens: int = 0
    seconds: float = 0.0
    losses: dict[str, Tensor] = field(default_factory=dict)
    """Each loss's total, and its total weight."""


@dataclass
class _StageState:
    epochs: int = 0
    iterations: int = 0
    scores: list[float] = field(default_factory=list)
    best_weights: dict[str, Tensor] = field(default_factory=dict)
    averages: dict[str, Tensor] = field(default_factory=dict)
    """The moving average of the weights, if the stage has one."""


@dataclass
class _RunState:
    stages: int = 0
    epochs: int = 0
    iterations: int = 0
    metrics: dict[str, Any] = field(default_factory=dict)


class Trainer:
    """Trains a model on a schedule. `run`, `stage` and `epoch` record progress, so it can resume at any iteration."""

    def __init__(
        self,
        schedule: Schedule,
        model: Model,
        dataset: Dataset,
        loader: DataLoader,
        validation: Evaluator | None,
        folder: RunFolder,
        device: torch.device,
        seed: int,
        ranks: Ranks,
    ) -> None:
        self.schedule, self.model, self.loader, self.validation = schedule, model, loader, validation
        self.folder, self.device, self.seed, self.ranks = folder, device, seed, ranks
        self.stages = schedule.all_stages()
        self.callbacks = (schedule.callbacks or []) if ranks.is_rank_zero else []
        self.checkpointer = schedule.checkpointer or Checkpointer()
        self.bfloat16 = schedule.use_amp and has_bfloat16(device)
        if schedule.use_amp and not self.bfloat16:
            logger.info("This processor has no bfloat16, so use_amp is off and training is in float32.")
        self.compiled = Compiled(model) if schedule.compile else None
        self.gather = dataset.batcher(model.vocab, device)
        self.lengths = dataset.lengths()
        # Throughput counts the tokens that the model reads, not those that it predicts.
        inputs = [lengths * (not dataset.reader.fields[key].target) for key, lengths in self.lengths.items()]
        self.sizes = np.sum(inputs, axis=0)
        everything = np.array_split(np.arange(len(dataset)), -(-len(dataset) // _SURVEY_BATCH))
        model.before_training(lambda: (self.gather(rows.tolist()) for rows in everything))
        self.data_digest = dataset.digest()
        self.run, self.stage, self.epoch = _RunState(), _StageState(), _EpochState()
        self.updaters: list[Updater] = []
        self.signals = DeferredSignals()
        self.saved_at = time.monotonic()

    def check(self) -> None:
        """Raise errors now that would otherwise appear only after an epoch, or in a later stage."""
        if len(set(self.ranks.gather(self.data_digest))) > 1:
            raise ConfigurationError("The machines have different training data. Give each the same file.")
        running_metrics(self.model, self.ranks)
        for stage in self.stages:
            self._plan(stage, 0)
            for updater in self._updaters(stage):
                updater.warn_of_unused_patterns()
            if self.validation:
                sample = [index for batch in self.validation.batches[:2] for index in batch][:2]
                metrics = self.validation.run(stage.signs, [sample]).metrics
                for name in stage.signs.keys() - metrics.keys():
                    raise ConfigurationError(
                        f"trainer.validation_metric: the model has no metric {name!r}. {suggest(name, metrics)}"
                    )
            elif stage.patience:
                logger.warning("trainer.patience has no effect without a validation_data_path.")

    def train(self) -> dict[str, Any]:
        """Train to the end, leave the last stage's best weights in the model, and return the metrics."""
        with self.signals:
            self._begin()
            for stage in self.stages[self.run.stages :]:
                self.updaters = self.updaters or self._updaters(stage)
                if stage.moving_average and not self.stage.averages:
                    stage.moving_average.update(self.stage.averages, self.model, 0)
                while not self._has_ended(stage):
                    self._train_epoch(stage)
                    self._end_epoch(stage)
                    self._save_if(self.checkpointer.save_completed_epochs)
                self.model.load_state_dict(self.stage.best_weights or self.stage.averages, strict=False)
                self.run.stages += 1
                self.stage, self.updaters = _StageState(), []
                self._save_if(True)
        return self.run.metrics

    def _begin(self) -> None:
        """Broadcast rank 0's weights to every rank, and restore its checkpoint if there is one."""
        self.ranks.copy_from_rank_zero(self.model.state_dict().values())
        path = self.folder.checkpoint
        if state := self.ranks.on_rank_zero(lambda: load_checkpoint(path) if path.exists() else None):
            self._restore(state)
        elif self.folder.recover:
            logger.info("%s has no checkpoint yet, so the run starts from the beginning.", self.folder.path)
        for callback in self.callbacks:
            callback.on_start(self.folder.path, self.folder.config, self.model, is_resumed=bool(state))

    def _updaters(self, stage: Stage) -> list[Updater]:
        return [Updater(phase, self.model, self.bfloat16, self.ranks) for phase in stage.all_phases()]

    def _plan(self, stage: Stage, epoch: int) -> list[Batches]:
        """The batches of each iteration of one of the stage's epochs."""
        batches = (stage.data_loader or self.loader).batches(self.lengths, [self.seed, self.run.stages, epoch])
        size = self.schedule.num_gradient_accumulation_steps * self.ranks.size
        return [batches[start : start + size] for start in range(0, len(batches), size)]

    def _has_ended(self, stage: Stage) -> bool:
        scores = self.stage.scores
        if stage.patience and scores and len(scores) - 1 - scores.index(max(scores)) >= stage.patience:
            logger.info("Stopping early: no better %s in %d epochs.", " and ".join(stage.signs), stage.patience)
            return True
        return self.stage.epochs >= stage.epochs

    def _title(self, stage: Stage) -> str:
        return f"Epoch {self.stage.epochs + 1}/{stage.epochs}" + (f" of {stage.name}" if stage.name else "")

    def _train_epoch(self, stage: Stage) -> None:
        self.model.train()
        running_metrics(self.model, self.ranks)
        plan, epoch = self._plan(stage, self.stage.epochs), self.epoch
        done_before = self.stage.iterations - epoch.iterations
        total = done_before + len(plan) * (stage.epochs - self.stage.epochs)
        with Progress(self._title(stage), total, "tokens", self.stage.iterations) as progress:
            for group in plan[epoch.iterations :]:
                started = time.perf_counter()
                batches = [(self.gather(indices), len(indices)) for indices in self.ranks.share(group)]
                self._step(stage, batches, total)
                tokens = sum(int(self.sizes[indices].sum()) for indices in group)
                epoch.iterations += 1
                epoch.tokens += tokens
                if self.device.type == "cuda" and epoch.iterations == len(plan):
                    # GPU work is asynchronous, so wait for it before reading the timer.
                    torch.cuda.synchronize(self.device)
                epoch.seconds += time.perf_counter() - started
                progress.advance(tokens, lambda: _describe(self._mean_losses()))
                self._save_if(self._checkpoint_is_due())

    def _step(self, stage: Stage, batches: list[tuple[Batch, int]], total: int) -> None:
        """One iteration: each phase's update from the same batches."""
        self.stage.iterations += 1
        self.run.iterations += 1
        clock = Clock(self.stage.iterations, total, self.stage.epochs, self.stage.scores, stage.epochs)
        with self.compiled.applied() if self.compiled else nullcontext():
            losses = {name: totals for one in self.updaters for name, totals in one.update(batches, clock).items()}
        self.epoch.losses |= {name: totals + self.epoch.losses.get(name, 0) for name, totals in losses.items()}
        if stage.moving_average:
            stage.moving_average.update(self.stage.averages, self.model, self.stage.iterations)
        self.ranks.copy_from_rank_zero(self.model.buffers())
        for callback in (callback for callback in self.callbacks if callback.wants_step(self.run.iterations)):
            rates = {f"{one.prefix}learning_rate": one.optimizer.param_groups[-1]["lr"] for one in self.updaters}
            position = {"step": self.run.iterations, "epoch": self.run.epochs}
            callback.on_step(self.folder.path, position | mean_losses(losses) | rates)

    def _mean_losses(self) -> dict[str, float]:
        losses = mean_losses(self.epoch.losses)
        if not all(map(math.isfinite, losses.values())):
            raise UserError("Training diverged: the loss is not finite. Lower the learning rate, or set grad_norm.")
        return losses

    def _end_epoch(self, stage: Stage) -> None:
        """Validate, note a new best, and write the epoch's metrics."""
        losses, speed = self._mean_losses(), self.epoch.tokens / self.epoch.seconds
        metrics, counted = self.run.metrics, running_metrics(self.model, self.ranks)
        summary = f"{self._title(stage)}: {_describe(losses)}, {speed:,.0f} tokens/s"
        if self.validation:
            scores = self._validate(stage, self.validation)
            metrics |= {f"validation_{name}": value for name, value in scores.items()}
            summary += f"; validation {_describe({name: scores[name] for name in ('loss', *stage.signs)})}"
            score = sum(sign * scores[name] for name, sign in stage.signs.items())
            score = -math.inf if math.isnan(score) else score
            if not self.stage.scores or score > max(self.stage.scores):
                with using_weights(self.model, self.stage.averages):
                    self.stage.best_weights = copy_weights(self.model)
                metrics["best_epoch"] = self.run.epochs
                metrics |= {f"best_validation_{name}": value for name, value in scores.items()}
                summary += " (best)"
            self.stage.scores.append(score)
        metrics |= {f"training_{name}": value for name, value in (counted | losses).items()}
        metrics |= {"epoch": self.run.epochs, "training_tokens_per_second": speed}
        metrics |= {"training_seconds": metrics.get("training_seconds", 0) + self.epoch.seconds}
        metrics |= {"stage": stage.name} if stage.name else {}
        if self.ranks.is_rank_zero:
            self.folder.write_json(f"metrics_epoch_{self.run.epochs}.json", metrics)
        for callback in self.callbacks:
            callback.on_epoch(self.folder.path, dict(metrics))
        logger.info("%s", summary)
        self.run.epochs += 1
        self.stage.epochs += 1
        self.epoch = _EpochState()

    def _validate(self, stage: Stage, validation: Evaluator) -> dict[str, float]:
        """Validation may be repeated after a resume, so it leaves the random number generators as they were."""
        with ExitStack() as restore:

            def stop_if_asked() -> None:
                if self.signals.received and self.ranks.size == 1:  # Several ranks stop when all have validated.
                    restore.close()
                    self._save_if(True)

            restore.callback(set_random_state, random_state(self.device), self.device)
            restore.enter_context(using_weights(self.model, self.stage.averages))
            return validation.run(stage.signs, None, stop_if_asked, self.ranks).metrics

    def _checkpoint_is_due(self) -> bool:
        seconds, batches = self.checkpointer.save_every_num_seconds, self.checkpointer.save_every_num_batches
        if batches and self.stage.iterations % batches == 0:
            return True
        return seconds is not None and time.monotonic() - self.saved_at >= seconds

    def _save_if(self, is_due: bool) -> None:
        """Save a checkpoint if one is due on any rank, or if any rank has received a signal. After a signal, stop."""
        due, signal_number = self.ranks.highest(is_due, self.signals.received or 0)
        if due or signal_number:
            generators = self.ranks.gather(random_state(self.device))
            self.ranks.on_rank_zero(lambda: self._save(generators))
            self.saved_at = time.monotonic()
        if signal_number:
            raise TrainingInterrupted(signal_number, self.folder.path)

    def _save(self, generators: list[dict[str, Any]]) -> None:
        state = {
            "data": self.data_digest,
            "weights": copy_weights(self.model),
            "optimizers": [updater.optimizer.state_dict() for updater in self.updaters],
            "random": generators[0],
            "other_ranks": generators[1:],
            **{name: vars(getattr(self, name)) for name in ("run", "stage", "epoch")},
        }
        save_checkpoint(self.folder.checkpoint, state)
        self.folder.keep_checkpoint(f"e{self.run.epochs}_b{self.epoch.iterations}", self.checkpointer)

    def _restore(self, state: dict[str, Any]) -> None:
        generators = [state["random"], *state.get("other_ranks", [])]
        if len(generators) != self.ranks.size:
            raise ConfigurationError(
                f"This run began with {len(generators)} process(es), and now has {self.ranks.size}, which would change "
                "its batches. Start as many as before, or pass --force."
            )
        if state["data"] != self.data_digest:
            raise ConfigurationError("The training data has changed since this run began. Restore it, or pass --force.")
        self.run, self.stage = _RunState(**state["run"]), _StageState(**state["stage"])
        self.epoch = _EpochState(**state["epoch"])
        for tensors in (self.epoch.losses, self.stage.averages):
            tensors.update({name: tensor.to(self.device) for name, tensor in tensors.items()})
        load_weights(self.model, state["weights"], str(self.folder.checkpoint))
        if state["optimizers"]:
            self.updaters = self._updaters(self.stages[self.run.stages])
            for updater, saved in zip(self.updaters, state["optimizers"], strict=True):
                updater.optimizer.load_state_dict(saved)
        set_random_state(generators[self.ranks.rank], self.device)
        logger.info("Resuming after %d epochs and %d iterations.", self.run.epochs, self.epoch.iterations)


def _describe(values: dict[str, float]) -> str:
    return ", ".join(f"{name} {format_metric(name, value)}" for name, value in values.items())
