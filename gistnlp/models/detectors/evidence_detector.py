"""The detector that reads a question."""

import dataclasses
from typing import Annotated, Any

import numpy as np
import torch
from overrides import override
from pydantic import Field, NonNegativeFloat, PositiveInt
from torch.nn.functional import binary_cross_entropy_with_logits

from gistnlp.data import DatasetReader, Record, Vocabulary
from gistnlp.data.fields.evidence import EvidenceBatch, WindowBatch
from gistnlp.data.hub import subwords_of
from gistnlp.data.readers.evidence import EvidenceReader
from gistnlp.errors import ConfigurationError
from gistnlp.gist.scoring.evidence import (
    FEATURE_COUNT,
    FEATURES_VERSION,
    FIRST_OWNER,
    QUESTION_OWNER,
    FirstStage,
    Window,
    network_inputs,
)
from gistnlp.model import Model
from gistnlp.models.detectors.detector import Detector, Export
from gistnlp.models.detectors.evidence_network import EvidenceNetwork
from gistnlp.models.detectors.evidence_scores import evidence_kept, sentence_losses, sentence_scores
from gistnlp.modules.backbones import load_network, window_of


@Model.register("evidence_detector")
class EvidenceDetector(Detector):
    """Gives each sentence its probability of being evidence for a question, and marks the answer's words.

    It reads the `evidence` reader's records, and needs the extra `hf`.

    Args:
        model_name: An encoder, preferably a cross-encoder: a name on the Hugging Face hub, or a folder.
        hidden_dim: The width of the layers that weigh the lexical features.
        calibration_weight: The weight of the binary cross-entropy loss, which calibrates scores as probabilities. The
            ranking loss has weight 1.
        prior_weight: The weight of the same two losses on the prior scores, which use only the lexical features.
        word_weight: The weight of the loss on the answer's words.
        feature_dropout: The share of training batches without the lexical features, so that the encoder must read.
        least_read: In `Gist`, the encoder reads at least this many windows: those with the highest priors. Sentences of
            the other windows keep their prior scores. `evaluate` and `predict` read every window.
        share_read: The fraction of all windows that it reads in addition to `least_read`. At 1, it reads everything.
        first_stage: In `Gist`, `bundled:fast` gives the priors, and these settings say how its logits and the encoder's
            are added. By default, the priors are the model's own, and the encoder's logits replace them.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        model_name: str,
        hidden_dim: PositiveInt = 64,
        calibration_weight: NonNegativeFloat = 0.3,
        prior_weight: NonNegativeFloat = 0.5,
        word_weight: NonNegativeFloat = 1.0,
        feature_dropout: Annotated[float, Field(ge=0, lt=1)] = 0,
        least_read: PositiveInt = 8,
        share_read: Annotated[float, Field(ge=0, le=1)] = 0.2,
        first_stage: FirstStage | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        bert = load_network(vocab, model_name, None)
        if bert.config.is_encoder_decoder:
            raise ConfigurationError(f"{model_name!r} is an encoder-decoder. This needs an encoder, such as BERT.")
        self._longest, self.feature_dropout = window_of(bert, None), feature_dropout
        subwords_of(model_name, None, vocab)  # So that an archive holds the reader's tokenizer.
        self.network = EvidenceNetwork(bert, hidden_dim)
        self.calibration_weight, self.prior_weight, self.word_weight = calibration_weight, prior_weight, word_weight
        self.least_read, self.share_read, self.first_stage = least_read, share_read, first_stage

    def forward(self, windows: WindowBatch, evidence: EvidenceBatch | None = None) -> dict[str, Any]:
        if any(group["ids"].size(1) > self._longest for group in windows.groups):
            raise ConfigurationError(
                f"The model reads at most {self._longest} subwords. Lower dataset_reader.max_length."
            )
        has_features = not (self.training and self.feature_dropout and torch.rand(()) < self.feature_dropout)
        found = [self.network(**group | {"features": group["features"] * has_features}) for group in windows.groups]
        padding = 0 * self.network.prior.bias  # Appended last, so that the padding index -1 selects it.
        priors, logits, word_logits = (
            torch.cat([*(outputs[part].flatten().float() for outputs in found), padding])[places]
            for part, places in enumerate([windows.sentences, windows.sentences, windows.subwords])
        )
        if evidence is None:
            return {"logits": logits}
        words = binary_cross_entropy_with_logits(word_logits, evidence.answers, evidence.has_answer, reduction="none")
        losses = (
            sentence_losses(logits, evidence, self.calibration_weight)
            + has_features * self.prior_weight * sentence_losses(priors, evidence, self.calibration_weight)
            + self.word_weight * words.sum(1) / evidence.has_answer.sum(1).clamp(min=1)
        )
        return {"logits": logits, "loss": losses.mean()}

    @override
    def decode(self, outputs: dict[str, Any], batch: dict[str, Any]) -> list[Record]:
        return sentence_scores(outputs["logits"], (batch["windows"].sentences >= 0).sum(1).tolist())

    @override
    def score(self, predictions: list[Record], records: list[Record]) -> dict[str, float]:
        return {"evidence_kept": evidence_kept(predictions, records)}

    @override
    def export(self, reader: DatasetReader) -> Export:
        if not isinstance(reader, EvidenceReader):
            raise ConfigurationError("An evidence_detector needs the `evidence` reader.")
        owners = [QUESTION_OWNER, QUESTION_OWNER, FIRST_OWNER, FIRST_OWNER + 1, FIRST_OWNER + 2]
        window = Window(np.array([[0] * len(owners), [0] * len(owners), owners]), np.zeros((3, FEATURE_COUNT), "f"))
        grid, rows = {1: "length"}, {0: "sentences"}
        return Export(
            kind="evidence",
            description={
                "features_version": FEATURES_VERSION,
                "tokenizer": reader.encoder.description,
                "max_length": reader.encoder.max_length,
                "headings": reader.encoder.headings,
                "first_stage": self.first_stage and dataclasses.asdict(self.first_stage),
                "least_read": self.least_read,
                "share_read": self.share_read,
            },
            module=self.network,
            example_inputs=network_inputs([window]),
            dynamic_axes=dict.fromkeys(["ids", "matches", "owners", "word_logits"], grid)
            | dict.fromkeys(["features", "priors", "logits"], rows),
            output_names=["priors", "logits", "word_logits"],
            quantised="bert",
        )
