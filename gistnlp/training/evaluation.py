"""Scoring a model on a file."""

import inspect
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor

from gistnlp.archive import Archive, load_archive, reader_key_of
from gistnlp.config import Overrides, parse
from gistnlp.data import DataLoader, Dataset, Record
from gistnlp.data.batching import Batches
from gistnlp.data.cache import read_dataset
from gistnlp.data.records import Data
from gistnlp.errors import ConfigurationError
from gistnlp.model import Model
from gistnlp.paths import StrPath
from gistnlp.progress import Progress
from gistnlp.training.ranks import ALONE, Ranks
from gistnlp.training.updater import add_losses, mean_losses


@dataclass(frozen=True)
class Evaluation:
    """A model's metrics on `count` records, and its predictions in the order of the file."""

    metrics: dict[str, float]
    predictions: list[Record]
    count: int
    scored: list[tuple[Record, Record]] = field(repr=False)
    """Each prediction with its record, as `Model.score` was given them."""


class Evaluator:
    """Evaluates a model on one data set. It can be run repeatedly, for example after each epoch."""

    def __init__(self, model: Model, dataset: Dataset, loader: DataLoader, device: torch.device) -> None:
        if type(model).score is not Model.score and type(model).decode is Model.decode:
            raise ConfigurationError(f"{type(model).__name__} has `score`, which needs predictions. Add `decode`.")
        self.model = model
        self.batches = loader.batches(dataset.lengths())
        self._gather = dataset.batcher(model.vocab, device)
        self.records = dataset.records()
        self.reader = dataset.reader

    def run(
        self,
        wanted: Collection[str] = (),
        batches: Batches | None = None,
        after_batch: Callable[[], object] = str,
        ranks: Ranks = ALONE,
    ) -> Evaluation:
        """Evaluate `batches`, or by default all of them. Slow metrics are skipped if the others cover `wanted`."""
        batches = batches or self.batches
        running_metrics(self.model, ranks)  # Forget the batches that came before.
        losses, found = self._predict(ranks.share(batches), after_batch)
        metrics = mean_losses(ranks.add_up_named(losses)) | running_metrics(self.model, ranks)
        numbered = sorted(pair for part in ranks.gather(found) for pair in part.items())
        records, predictions = [self.records[index] for index, _ in numbered], [one for _, one in numbered]
        metrics = ranks.on_rank_zero(lambda: self._score(metrics, predictions, records, wanted))
        shown = list(map(self.reader.present, records, predictions))
        return Evaluation(metrics, shown, sum(map(len, batches)), list(zip(predictions, records, strict=True)))

    def _predict(
        self, batches: Sequence[list[int]], after_batch: Callable[[], object]
    ) -> tuple[dict[str, Tensor], dict[int, Record]]:
        """Each loss's total with its weight, and each record's prediction."""
        model = self.model.eval()
        losses: dict[str, Tensor] = {}
        found: dict[int, Record] = {}
        with torch.no_grad(), Progress("Evaluating", len(batches), "records") as progress:
            for indices in batches:
                batch = self._gather(indices)
                outputs = model(**batch)
                add_losses(losses, outputs, len(indices))
                if type(model).decode is not Model.decode:
                    found.update(zip(indices, model.decode(outputs, batch), strict=True))
                progress.advance(len(indices))
                after_batch()
        return losses, found

    def _score(
        self, metrics: dict[str, float], predictions: list[Record], records: list[Record], wanted: Collection[str]
    ) -> dict[str, float]:
        if predictions:
            metrics |= self.model.score(predictions, records)
            if not wanted or not metrics.keys() >= set(wanted):
                metrics |= self.model.slow_score(predictions, records)
        return {name: float(value) for name, value in metrics.items()}


def running_metrics(model: Model, ranks: Ranks) -> dict[str, float]:
    """What a model with AllenNLP's `get_metrics` has counted since the last call."""
    if type(model).get_metrics is Model.get_metrics:
        return {}
    if ranks.size > 1 or not inspect.signature(model.get_metrics).parameters:
        cause = "sees the batches of one process only" if ranks.size > 1 else "takes no `reset`"
        raise ConfigurationError(
            f"{type(model).__name__}.get_metrics {cause}, so its metrics would be wrong. Compute them in `score`."
        )
    return {name: float(value) for name, value in model.get_metrics(True).items() if not name.startswith("_")}


def evaluate(
    archive: StrPath,
    data: Data,
    overrides: Overrides = None,
    cuda_device: int | None = None,
    batch_size: int | None = None,
) -> Evaluation:
    """Score a trained model on all of `data`. The result has `metrics`, `predictions` and the `count` of records.

    Args:
        archive: A `model.tar.gz`, a run folder, a URL or `bundled:NAME`.
        data: The records, with their targets: a file, a list, or a Hugging Face dataset.
        overrides: Changes to the config's model, reader or data loaders.
        cuda_device: A GPU's number, or -1 for the CPU. By default, a GPU if there is one.
        batch_size: Records in a batch. By default, batches are made as for validation.
    """
    return evaluator_for(load_archive(archive, overrides, cuda_device), data, batch_size).run()


def evaluator_for(archive: Archive, data: Data, batch_size: int | None = None) -> Evaluator:
    """An evaluator for `data`, which is read and batched with the archive's validation settings."""
    key = "validation_data_loader" if archive.config.get("validation_data_loader") else "data_loader"
    settings = {"batch_sampler": {"type": "bucket", "batch_size": batch_size}} if batch_size else archive.config[key]
    loader = parse(DataLoader, settings, key).construct()
    dataset = read_dataset(archive.dataset_reader, data, "evaluate", archive.config[reader_key_of(archive.config)])
    return Evaluator(archive.model, dataset, loader, archive.device)
