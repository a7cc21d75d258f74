"""The contract for models."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import nn

from gistnlp.config import Registrable
from gistnlp.data import Dataset, Record, Vocabulary
from gistnlp.data.batching import BucketBatchSampler
from gistnlp.errors import ConfigurationError
from gistnlp.modules.parameters.applicators import InitializerApplicator, RegularizerApplicator

__all__ = ["Model"]


class Model(nn.Module, Registrable):
    """Something that the Trainer can train, and an archive can hold.

    `forward` takes the reader's fields as keyword arguments, without the targets at prediction time, and
    returns a dict. Given targets, the dict has `loss`: a mean over the batch's records, or over as many
    items as its `loss_weight` says. Any single number whose key ends in `_loss` is logged too, but not trained on.
    A model needs no running totals, so a run can stop at any step.

    Args:
        initializer: Gives parameters their first values, by name.
        regularizer: Adds penalties on parameters to the training loss, by name.
    """

    has_pretrained_weights = False
    """Set it on any module whose weights are already trained: initializers and word vectors then leave it alone."""
    archived_config: dict[str, Any] | None = None
    """The config that builds this model again, where that is not the one that named it."""

    def __init__(
        self,
        vocab: Vocabulary,
        initializer: InitializerApplicator | None = None,
        regularizer: RegularizerApplicator | None = None,
    ) -> None:
        super().__init__()
        self.vocab = vocab
        self.initializer_applicator = initializer or InitializerApplicator()
        self.regularizer_applicator = regularizer or RegularizerApplicator()

    def before_training(self, batches: Callable[[], Iterable[dict[str, Any]]]) -> None:
        """Gather statistics of the training data. It is called when a run starts or resumes; `batches` reads it all."""

    def decode(self, outputs: dict[str, Any], batch: dict[str, Any]) -> list[Record]:
        """One JSON-ready prediction for each record, from `forward`'s outputs and its inputs."""
        raise ConfigurationError(f"{type(self).__name__} makes no predictions. Give it a `decode` method.")

    def explain(self, outputs: dict[str, Any], batch: dict[str, Any]) -> list[Record]:
        """The same predictions, with the attention weights behind them."""
        raise ConfigurationError(f"{type(self).__name__} has no attention to show. Give it an `explain` method.")

    def score(self, predictions: list[Record], records: list[Record]) -> dict[str, float]:
        """The metrics of a whole file's predictions, against its records as the reader gave them."""
        return {}

    def slow_score(self, predictions: list[Record], records: list[Record]) -> dict[str, float]:
        """More metrics, which validation computes only if it stops early on one of them."""
        return {}

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        """For a model from AllenNLP: the metrics of the batches that `forward` has seen since the last reset."""
        return {}


@torch.no_grad()
def predict_dataset(
    model: Model, dataset: Dataset, device: torch.device, batch_size: int, decode: Callable[..., list[Record]]
) -> list[Record]:
    """What `decode` gives for each record. Records of similar length share a batch, so that little of it is padding."""
    gather = dataset.batcher(model.vocab, device)
    found: dict[int, Record] = {}
    for rows in BucketBatchSampler(batch_size=batch_size).batches(dataset.lengths(), None):
        batch = gather(rows)
        found.update(zip(rows, decode(model(**batch), batch), strict=True))
    return [found[row] for row in range(len(dataset))]
