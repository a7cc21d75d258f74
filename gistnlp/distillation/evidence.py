"""Soft targets for the question-aware detector: which sentences are evidence, and which words are the answer."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from overrides import override
from pydantic import PositiveFloat, PositiveInt

from gistnlp.config import Registrable
from gistnlp.data.readers.marked_question import EVIDENCE_TARGETS_VERSION, Mark, MarkedQuestion
from gistnlp.files import Record, Row
from gistnlp.gist.scoring.evidence import sentence_features
from gistnlp.inference import ExtractiveReader
from gistnlp.inference.cross_encoders import load_cross_encoder

_LEAST_WEIGHT = 0.001
"""A span with less is not written."""


class Opinion(NamedTuple):
    """What one teacher finds for one question."""

    evidence: np.ndarray
    """For each sentence of the question's context, the probability that it is evidence."""
    answers: Sequence[Mark] = ()
    """Spans of the answer, each with its probability given that its sentence is evidence."""


class EvidenceTeacher(Registrable):
    """Says which sentences are evidence for a question."""

    def opinion(self, question: MarkedQuestion) -> Opinion | None:
        """None where it has nothing to say. The question's context has at least one sentence."""
        raise NotImplementedError


@EvidenceTeacher.register("marked_evidence")
class MarkedEvidence(EvidenceTeacher):
    """The evidence and the answers that the record itself gives. It needs no model."""

    @override
    def opinion(self, question: MarkedQuestion) -> Opinion | None:
        return None if question.evidence is None else Opinion(question.shares(), question.answers)


@EvidenceTeacher.register("cross_encoder")
class CrossEncoder(EvidenceTeacher):
    """The relevance that a cross-encoder gives each sentence by itself. It needs the extra `hf`.

    Args:
        model_name: A cross-encoder: a name on the Hugging Face hub, or a folder.
        temperature: Divides its logits before the sigmoid.
        cuda_device: A GPU's number, or -1 for the CPU. By default, a GPU if there is one.
        sentences: It reads only this many: first the marked evidence, and then the best by BM25. The rest get 0.
    """

    def __init__(
        self,
        model_name: str = "cross-encoder/ms-marco-MiniLM-L6-v2",
        temperature: PositiveFloat = 1.0,
        cuda_device: int | None = None,
        sentences: PositiveInt | None = None,
    ) -> None:
        self.temperature, self.sentences = temperature, sentences
        self._scorer, self._network = load_cross_encoder(model_name, cuda_device)

    @override
    def opinion(self, question: MarkedQuestion) -> Opinion:
        context, places = question.context, question.context.places()
        read = np.argsort(-question.shares() - sentence_features(context)[:, 0] / 2, kind="stable")[: self.sentences]
        pairs = [self._scorer.inputs(context.question, context.text_of(*places[number])) for number in read]
        evidence = np.zeros(context.size)
        evidence[read] = (self._network.of_pairs(pairs) / self.temperature).sigmoid().numpy()
        return Opinion(evidence)


@EvidenceTeacher.register("extractive_qa")
class ExtractiveQa(EvidenceTeacher):
    """Where an extractive question-answering model finds the answer, in all the documents. It needs the extra `hf`.

    Args:
        model_name: A name on the Hugging Face hub, or a folder.
        temperature: Divides its logits before the softmax.
        cuda_device: A GPU's number, or -1 for the CPU. By default, a GPU if there is one.
    """

    def __init__(
        self,
        model_name: str = "distilbert/distilbert-base-cased-distilled-squad",
        temperature: PositiveFloat = 1.0,
        cuda_device: int | None = None,
    ) -> None:
        self.reader, self.temperature = ExtractiveReader(model_name, cuda_device), temperature

    @override
    def opinion(self, question: MarkedQuestion) -> Opinion:
        context = question.context
        found = self.reader.scores([(context.question, part.document.text) for part in context.parts])
        no_answer = min((one.null_logits for one in found if len(one.logits)), key=sum, default=np.zeros(2))
        totals = np.logaddexp.reduce(np.vstack([no_answer, *(one.logits for one in found)]) / self.temperature)
        evidence, answers = [], []
        for document, (start, end) in context.places():
            own = slice(*found[document].offsets[:, 0].searchsorted([start, end]))
            logits = found[document].logits[own] / self.temperature  # (subwords, 2), for starting and for ending.
            evidence.append(np.exp(logits - totals).sum() / 2)
            if evidence[-1] >= _LEAST_WEIGHT:
                starts, ends = np.exp(logits - np.logaddexp.reduce(logits)).T
                inside = np.minimum(starts.cumsum() * ends[::-1].cumsum()[::-1], 1)  # It has begun and has not ended.
                spans = zip(found[document].offsets[own].tolist(), inside.tolist(), strict=True)
                answers += [Mark(document, first, last, weight) for (first, last), weight in spans]
        return Opinion(np.array(evidence), answers)


def evidence_targets(row: Row, teachers: Sequence[EvidenceTeacher], weights: Sequence[float]) -> Record:
    """A record for the `evidence` reader, whose spans have the weighted mean of the teachers' opinions."""
    question = MarkedQuestion.from_row(row)
    context = question.context
    opinions = [teacher.opinion(question) if context.size else None for teacher in teachers]
    voiced = [(opinion, weight) for opinion, weight in zip(opinions, weights, strict=True) if opinion]
    if context.size and not voiced:
        row.require("spans", list, "")  # Only `marked_evidence` is ever silent.
    total, answering = sum(weight for _, weight in voiced), sum(weight for one, weight in voiced if one.answers)
    evidence = sum((weight / total * opinion.evidence for opinion, weight in voiced), np.zeros(context.size))
    answers: dict[tuple[int, int, int], float] = defaultdict(float)
    for opinion, weight in voiced:
        for mark in set(opinion.answers):
            answers[mark[:3]] += mark.weight * weight / answering
    places = [(document, *span) for document, span in context.places()]
    return row.identity() | {
        "format_version": EVIDENCE_TARGETS_VERSION,
        "question": context.question,
        "documents": [part.document.text for part in context.parts],
        "spans": _spans(dict(zip(places, evidence.tolist(), strict=True))),
        "answer_spans": _spans(answers),
    }


def _spans(weights: dict[tuple[int, int, int], float]) -> list[list[float]]:
    return [[*place, round(min(weight, 1), 4)] for place, weight in sorted(weights.items()) if weight >= _LEAST_WEIGHT]
