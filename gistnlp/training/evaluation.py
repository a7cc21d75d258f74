"""Scoring a model on a file."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import torch

from gistnlp.archive import Archive, load_archive, reader_key_of
from gistnlp.config import Overrides, parse
from gistnlp.data import DataLoader, Dataset, Record
from gistnlp.data.batching import Batches
from gistnlp.data.cache import read_dataset
from gistnlp.model import Model
from gistnlp.paths import StrPath
from gistnlp.progress import Progress
from gistnlp.training.ranks import ALONE, Ranks
from gistnlp.training.updater import weighted_loss


@dataclass(frozen=True)
class Evaluation:
    """A model's metrics, and its predictions in the order of the file."""

    metrics: dict[str, float]
    predictions: list[Record]


class Evaluator:
    """Evaluates a model on one data set. It can be run repeatedly, for example after each epoch."""

    def __init__(self, model: Model, dataset: Dataset, loader: DataLoader, device: torch.device) -> None:
        self.model = model
        self.batches = loader.batches(dataset.lengths())
        self._gather = dataset.batcher(model.vocab, device)
        self._records = dataset.records()
        self._present = dataset.reader.present

    def run(
        self,
        wanted: Collection[str] = (),
        batches: Batches | None = None,
        after_batch: Callable[[], object] = str,
        ranks: Ranks = ALONE,
    ) -> Evaluation:
        """Evaluate `batches`, or by default all of them. Slow metrics are skipped if the others cover `wanted`."""
        losses, found = zip(
            *ranks.gather(self._predict(ranks.share(batches or self.batches), after_batch)), strict=True
        )
        total, weights = map(sum, zip(*losses, strict=True))
        numbered = sorted(pair for part in found for pair in part.items())
        records, predictions = [self._records[index] for index, _ in numbered], [one for _, one in numbered]
        metrics = ranks.on_rank_zero(lambda: self._score(total / (weights or 1), predictions, records, wanted))
        return Evaluation(metrics, list(map(self._present, records, predictions)))

    def _predict(
        self, batches: Sequence[list[int]], after_batch: Callable[[], object]
    ) -> tuple[tuple[float, float], dict[int, Record]]:
        """The total loss with its weight, and each record's prediction."""
        model = self.model.eval()
        total, weights = 0.0, 0.0
        found: dict[int, Record] = {}
        with torch.no_grad(), Progress("Evaluating", len(batches), "records") as progress:
            for indices in batches:
                batch = self._gather(indices)
                outputs = model(**batch)
                loss, weight = weighted_loss(outputs, len(indices))
                total, weights = total + float(loss) * float(weight), weights + float(weight)
                if type(model).decode is not Model.decode:
                    found.update(zip(indices, model.decode(outputs, batch), strict=True))
                progress.advance(len(indices))
                after_batch()
        return (total, weights), found

    def _score(
        self, loss: float, predictions: list[Record], records: list[Record], wanted: Collection[str]
    ) -> dict[str, float]:
        metrics = {"loss": loss}
        if predictions:
            metrics |= self.model.score(predictions, records)
            if not wanted or not metrics.keys() >= set(wanted):
                metrics |= self.model.slow_score(predictions, records)
        return {name: float(value) for name, value in metrics.items()}


def evaluate(
    archive: StrPath,
    data: StrPath,
    overrides: Overrides = None,
    cuda_device: int | None = None,
    batch_size: int | None = None,
) -> Evaluation:
    """Score a trained model. The result has `metrics` and `predictions`.

    Args:
        archive: A `model.tar.gz`, a run folder, a URL or `bundled:NAME`.
        data: The records, with their targets.
        overrides: Changes to the config's model, reader or data loaders.
        cuda_device: A GPU's number, or -1 for the CPU. By default, a GPU if there is one.
        batch_size: Records in a batch. By default, batches are made as for validation.
    """
    return evaluator_for(load_archive(archive, overrides, cuda_device), data, batch_size).run()


def evaluator_for(archive: Archive, data: StrPath, batch_size: int | None = None) -> Evaluator:
    """An evaluator for `data`, which is read and batched with the archive's validation settings."""
    key = "validation_data_loader" if archive.config.get("validation_data_loader") else "data_loader"
    settings = {"batch_sampler": {"type": "bucket", "batch_size": batch_size}} if batch_size else archive.config[key]
    loader = parse(DataLoader, settings, key).construct()
    dataset = read_dataset(archive.dataset_reader, data, "evaluate", archive.config[reader_key_of(archive.config)])
    return Evaluator(archive.model, dataset, loader, archive.device)
