"""The detector that reads a question, and its losses."""

import statistics
from typing import Annotated, Any

import numpy as np
import torch
from overrides import override
from pydantic import Field, NonNegativeFloat, PositiveInt
from torch import Tensor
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
    Window,
    network_inputs,
)
from gistnlp.model import Model
from gistnlp.models.detectors.detector import Detector, Export
from gistnlp.models.detectors.evidence_network import EvidenceNetwork
from gistnlp.modules.backbones import load_network

_SCORED_SHARE = 0.1
_EPSILON = 1e-9


@Model.register("evidence_detector")
class EvidenceDetector(Detector):
    """Gives each sentence its probability of being evidence for a question, and marks the answer's words.

    It reads the `evidence` reader's records, and needs the extra `hf`.

    Args:
        model_name: A BERT model, preferably a cross-encoder: a name on the Hugging Face hub, or a folder.
        hidden_dim: The width of the layers that weigh the lexical features.
        calibration_weight: The weight of the binary cross-entropy loss, which calibrates scores as probabilities. The
            ranking loss has weight 1.
        prior_weight: The weight of the same two losses on the prior scores, which use only the lexical features.
        word_weight: The weight of the loss on the answer's words.
        least_read: In `Gist`, BERT reads at least this many windows: those with the highest priors. Sentences of the
            other windows keep their prior scores. `evaluate` and `predict` read every window.
        share_read: The fraction of all windows that BERT reads in addition to `least_read`. At 1, it reads everything.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        model_name: str,
        hidden_dim: PositiveInt = 64,
        calibration_weight: NonNegativeFloat = 0.3,
        prior_weight: NonNegativeFloat = 0.5,
        word_weight: NonNegativeFloat = 1.0,
        least_read: PositiveInt = 8,
        share_read: Annotated[float, Field(ge=0, le=1)] = 0.2,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        bert = load_network(vocab, model_name, None)
        if bert.config.model_type != "bert":
            raise ConfigurationError(f"{model_name!r} is a {bert.config.model_type} model. This needs a BERT model.")
        subwords_of(model_name, None, vocab)  # So that an archive holds the reader's tokenizer.
        self.network = EvidenceNetwork(bert, hidden_dim)
        self.calibration_weight, self.prior_weight, self.word_weight = calibration_weight, prior_weight, word_weight
        self.least_read, self.share_read = least_read, share_read

    def forward(self, windows: WindowBatch, evidence: EvidenceBatch | None = None) -> dict[str, Any]:
        limit = self.network.bert.positions.num_embeddings
        if any(group["ids"].size(1) > limit for group in windows.groups):
            raise ConfigurationError(f"The model reads at most {limit} subwords. Lower dataset_reader.max_length.")
        found = [self.network(**group) for group in windows.groups]
        padding = 0 * self.network.prior.bias  # Appended last, so that the padding index -1 selects it.
        priors, logits, word_logits = (
            torch.cat([*(outputs[part].flatten().float() for outputs in found), padding])[places]
            for part, places in enumerate([windows.sentences, windows.sentences, windows.subwords])
        )
        if evidence is None:
            return {"logits": logits}
        words = binary_cross_entropy_with_logits(word_logits, evidence.answers, evidence.has_answer, reduction="none")
        losses = (
            self._sentence_loss(logits, evidence)
            + self.prior_weight * self._sentence_loss(priors, evidence)
            + self.word_weight * words.sum(1) / evidence.has_answer.sum(1).clamp(min=1)
        )
        return {"logits": logits, "loss": losses.mean()}

    def _sentence_loss(self, logits: Tensor, evidence: EvidenceBatch) -> Tensor:
        """For each question, a ranking loss and a calibration loss.

        The ranking loss is the KL divergence from the distribution of evidence words over the sentences. Each sentence
        is weighted by its number of words, so its logit measures evidence per word, which is the right order in which
        to fill a budget of words.
        """
        masses = evidence.words * evidence.weights
        wanted = evidence.shares * masses
        wanted = wanted / wanted.sum(1, keepdim=True).clamp(min=_EPSILON)
        predicted = (logits + (masses + _EPSILON).log()).log_softmax(1)
        ranking = (torch.xlogy(wanted, wanted) - wanted * predicted).sum(1)
        errors = binary_cross_entropy_with_logits(logits, evidence.shares, evidence.weights, reduction="none")
        # A question with pages of evidence counts no more than one with a sentence of it.
        calibration = errors.sum(1) / (evidence.shares * evidence.weights).sum(1).clamp(min=1)
        return ranking + self.calibration_weight * calibration

    @override
    def decode(self, outputs: dict[str, Any], batch: dict[str, Any]) -> list[Record]:
        counts = (batch["windows"].sentences >= 0).sum(1).tolist()
        return [
            {"scores": row[:count]} for row, count in zip(outputs["logits"].sigmoid().tolist(), counts, strict=True)
        ]

    @override
    def score(self, predictions: list[Record], records: list[Record]) -> dict[str, float]:
        """`evidence_kept`: the fraction of evidence words that are in the top-scoring 10% of the text's words."""
        kept = []
        for prediction, record in zip(predictions, records, strict=True):
            order = np.argsort(np.negative(prediction["scores"]), kind="stable")
            shares, words = np.array(record["shares"])[order], np.array(record["words"])[order]
            if shares.any():
                taken = np.clip(_SCORED_SHARE * words.sum() - (words.cumsum() - words), 0, words)
                kept.append(float(shares @ taken / (shares @ words)))
        return {"evidence_kept": statistics.fmean(kept or [0])}

    @override
    def export(self, reader: DatasetReader) -> Export:
        if not isinstance(reader, EvidenceReader):
            raise ConfigurationError("An evidence_detector needs the `evidence` reader.")
        owners = [QUESTION_OWNER, QUESTION_OWNER, FIRST_OWNER, FIRST_OWNER + 1, FIRST_OWNER + 2]
        window = Window(np.array([[0] * len(owners), [0] * len(owners), owners]), np.zeros((3, FEATURE_COUNT), "f"))
        grid, rows = {0: "windows", 1: "length"}, {0: "sentences"}
        return Export(
            kind="evidence",
            description={
                "features_version": FEATURES_VERSION,
                "tokenizer": reader.encoder.description,
                "max_length": reader.encoder.max_length,
                "least_read": self.least_read,
                "share_read": self.share_read,
            },
            module=self.network,
            example_inputs=network_inputs([window, window]),
            dynamic_axes=dict.fromkeys(["ids", "matches", "owners", "word_logits"], grid)
            | dict.fromkeys(["features", "priors", "logits"], rows),
            output_names=["priors", "logits", "word_logits"],
        )
