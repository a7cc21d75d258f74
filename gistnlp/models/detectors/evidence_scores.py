"""The loss and the metric of the detectors that read a question."""

import statistics

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from gistnlp.data import Record
from gistnlp.data.fields.evidence import EvidenceBatch

_SCORED_SHARE = 0.1
_EPSILON = 1e-9


def sentence_losses(logits: Tensor, evidence: EvidenceBatch, calibration_weight: float) -> Tensor:
    """For each question, a ranking loss plus a calibration loss.

    The ranking loss is the KL divergence from the distribution of evidence words over the sentences. Each sentence is
    weighted by its number of words, so its logit measures evidence per word, which is the right order in which to fill
    a budget of words.
    """
    masses = evidence.words * evidence.weights
    wanted = evidence.shares * masses
    wanted = wanted / wanted.sum(1, keepdim=True).clamp(min=_EPSILON)
    predicted = (logits + (masses + _EPSILON).log()).log_softmax(1)
    ranking = (torch.xlogy(wanted, wanted) - wanted * predicted).sum(1)
    errors = binary_cross_entropy_with_logits(logits, evidence.shares, evidence.weights, reduction="none")
    # A question with pages of evidence counts no more than one with a sentence of it.
    calibration = errors.sum(1) / (evidence.shares * evidence.weights).sum(1).clamp(min=1)
    return ranking + calibration_weight * calibration


def sentence_scores(logits: Tensor, counts: list[int]) -> list[Record]:
    """For each record, the probabilities of its sentences."""
    return [{"scores": row[:count]} for row, count in zip(logits.sigmoid().tolist(), counts, strict=True)]


def evidence_kept(predictions: list[Record], records: list[Record]) -> float:
    """The mean fraction of the evidence's words that are in the top-scoring 10% of the text's words."""
    kept = []
    for prediction, record in zip(predictions, records, strict=True):
        order = np.argsort(np.negative(prediction["scores"]), kind="stable")
        shares, words = np.array(record["shares"])[order], np.array(record["words"])[order]
        if shares.any():
            taken = np.clip(_SCORED_SHARE * words.sum() - (words.cumsum() - words), 0, words)
            kept.append(float(shares @ taken / (shares @ words)))
    return statistics.fmean(kept or [0])
