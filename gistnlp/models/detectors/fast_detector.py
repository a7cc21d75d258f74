"""The detector that reads a question with no transformer."""

from typing import Annotated, Any

import numpy as np
from overrides import override
from pydantic import Field, NonNegativeFloat, PositiveInt
from torch import Tensor, nn

from gistnlp.config import InputFile
from gistnlp.data import DatasetReader, Record, Vocabulary
from gistnlp.data.fields.evidence import EvidenceBatch, FeatureBatch
from gistnlp.data.readers.evidence_features import EvidenceFeaturesReader, vectors_in
from gistnlp.errors import ConfigurationError
from gistnlp.gist.scoring.evidence import FAST_FEATURE_COUNT, FEATURES_VERSION
from gistnlp.model import Model
from gistnlp.models.detectors.detector import Detector, Export
from gistnlp.models.detectors.evidence_network import start_as_bm25
from gistnlp.models.detectors.evidence_scores import evidence_kept, sentence_losses, sentence_scores
from gistnlp.modules.dropout import Dropout


class _Network(nn.Module):
    """From each sentence's features to its logit: a linear model, plus a small network that corrects it."""

    def __init__(self, hidden_dim: int, dropout: float) -> None:
        super().__init__()
        self.linear = nn.Linear(FAST_FEATURE_COUNT, 1)
        self.hidden = nn.Sequential(
            Dropout(dropout),
            nn.Linear(FAST_FEATURE_COUNT, hidden_dim),
            nn.GELU(),
            nn.Linear(hidden_dim, hidden_dim),
            nn.GELU(),
            nn.Linear(hidden_dim, 1),
        )
        start_as_bm25(self.linear)

    def forward(self, features: Tensor) -> tuple[Tensor]:
        return ((self.linear(features) + self.hidden(features))[..., 0],)


@Model.register("fast_detector")
class FastDetector(Detector):
    """Gives each sentence its probability of being evidence, from the features of the `evidence_features` reader.

    Args:
        vectors: The reader's `vectors`, so that the archive holds them.
        hidden_dim: The width of the network's two layers.
        dropout: The share of the features that those layers do not get, in training.
        calibration_weight: The weight of the binary cross-entropy loss, which calibrates scores as probabilities. The
            ranking loss has weight 1.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        vectors: InputFile | None = None,
        hidden_dim: PositiveInt = 64,
        dropout: Annotated[float, Field(ge=0, lt=1)] = 0,
        calibration_weight: NonNegativeFloat = 0.3,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        self._vectors, self.calibration_weight = vectors_in(vectors, vocab), calibration_weight
        self.network = _Network(hidden_dim, dropout)

    def forward(self, features: FeatureBatch, evidence: EvidenceBatch | None = None) -> dict[str, Any]:
        logits = self.network(features.rows)[0].float()  # (batch, sentences)
        if evidence is None:
            return {"logits": logits}
        return {"logits": logits, "loss": sentence_losses(logits, evidence, self.calibration_weight).mean()}

    @override
    def decode(self, outputs: dict[str, Any], batch: dict[str, Any]) -> list[Record]:
        return sentence_scores(outputs["logits"], batch["features"].counts)

    @override
    def score(self, predictions: list[Record], records: list[Record]) -> dict[str, float]:
        return {"evidence_kept": evidence_kept(predictions, records)}

    @override
    def export(self, reader: DatasetReader) -> Export:
        if not isinstance(reader, EvidenceFeaturesReader) or reader.vectors.description != self._vectors.description:
            raise ConfigurationError("A fast_detector needs the `evidence_features` reader, with the same `vectors`.")
        return Export(
            kind="fast",
            description={"features_version": FEATURES_VERSION, "vectors": self._vectors.description},
            module=self.network,
            example_inputs={"features": np.zeros((3, FAST_FEATURE_COUNT), np.float32)},
            dynamic_axes={name: {0: "sentences"} for name in ("features", "logits")},
            output_names=["logits"],
        )
