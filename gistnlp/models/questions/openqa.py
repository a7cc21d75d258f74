"""The model that joins the selector and the reader, and its three losses."""

import statistics
from typing import Any

import torch
from overrides import override
from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor

from gistnlp.config import Lazy
from gistnlp.data import Record, TextBatch, Vocabulary
from gistnlp.data.fields.paragraphs import ParagraphBatch
from gistnlp.errors import ConfigurationError
from gistnlp.metrics.answers import answer_scores, ranking_scores
from gistnlp.model import Model
from gistnlp.models.questions.evidence import EvidenceSource, PairEvidence
from gistnlp.models.questions.pair_encoder import PairEncoder
from gistnlp.models.questions.selector_and_reader import Reader, Selector
from gistnlp.models.questions.spans import Gold, best_answer, best_spans
from gistnlp.modules import GistBlend, GistSource
from gistnlp.modules.masks import NEVER

_EPSILON = 1e-16


@Model.register("openqa")
class OpenQa(Model):
    """Ranks a question's paragraphs, extracts spans from them, and sums the probabilities of equal answer strings.

    A training phase may use the loss `reader_loss` or `selector_loss`. The default is the joint loss.

    Args:
        selector: Encodes paragraphs to rank them.
        reader: Encodes paragraphs to find spans.
        gist_source: The weights that both blends share. By default, the bundled word detector's.
            `evidence_detector` reads the question too.
        selector_gist: Blends the gist into the selector's summary of a paragraph.
        reader_gist: Blends the gist into the reader's start and end probabilities.
        rank_feature: Also give the selector each paragraph's retrieval rank.
        top_paragraphs: How many of the top-ranked paragraphs are read for an answer. By default, all are.
        joint_paragraphs: How many random paragraphs of a question the joint loss trains on. By default, all.
        selector_weight: The weight of the selector's own loss in the joint loss.
        max_answer_tokens: The longest answer.
        spans_per_paragraph: How many of a paragraph's best spans are summed.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        selector: PairEncoder,
        reader: PairEncoder,
        gist_source: Lazy[GistSource] | None = None,
        selector_gist: Lazy[GistBlend] | None = None,
        reader_gist: Lazy[GistBlend] | None = None,
        rank_feature: bool = False,
        top_paragraphs: PositiveInt | None = None,
        joint_paragraphs: PositiveInt | None = None,
        selector_weight: NonNegativeFloat = 0.5,
        max_answer_tokens: PositiveInt = 15,
        spans_per_paragraph: PositiveInt = 10,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        source = (
            (gist_source or Lazy(GistSource.by_name("detector"))).construct() if selector_gist or reader_gist else None
        )
        self.selector = Selector(
            selector, selector_gist.construct(source=source) if selector_gist else None, rank_feature
        )
        self.reader = Reader(reader, reader_gist.construct(source=source) if reader_gist else None)
        self.top_paragraphs, self.joint_paragraphs = top_paragraphs, joint_paragraphs
        self.selector_weight = selector_weight
        self.max_answer_tokens, self.spans_per_paragraph = max_answer_tokens, spans_per_paragraph

    def forward(self, question: TextBatch, paragraphs: ParagraphBatch, matches: Tensor | None = None) -> dict[str, Any]:
        among = paragraphs.mask
        if self.training:
            among = _highest(torch.rand(among.shape, device=among.device), among, self.joint_paragraphs)
        evidence = self._evidence(question, paragraphs)
        selection = self.selector(question, paragraphs, among, evidence)
        answering = _highest(selection, among, self.top_paragraphs)
        if matches is None:
            spans = self.reader(question, paragraphs, answering, evidence)
            return {"selection": selection, "read": answering, "spans": spans}
        gold = Gold.of(matches, paragraphs, among)
        read = gold.positive if self.training else gold.positive | answering  # The others add nothing to the loss.
        spans = self.reader(question, paragraphs, read, evidence)
        likelihood = (selection.exp() * gold.likelihoods(spans, read)).sum(-1)
        losses = self.selector_weight * _divergence(selection, gold.positive) - (likelihood + _EPSILON).log()
        outputs = {"selection": selection, "read": read & answering, "spans": spans[answering[read]]}
        return outputs | self._mean(losses[gold.positive.any(-1)])

    def reader_loss(self, question: TextBatch, paragraphs: ParagraphBatch, matches: Tensor) -> dict[str, Any]:
        """The negative log-probability of each positive paragraph's likeliest gold span."""
        gold = Gold.of(matches, paragraphs, paragraphs.mask)
        spans = self.reader(question, paragraphs, gold.positive, self._evidence(question, paragraphs))
        likelihoods = gold.likelihoods(spans, gold.positive)
        return self._mean(-(likelihoods[gold.positive] + _EPSILON).log())

    def selector_loss(self, question: TextBatch, paragraphs: ParagraphBatch, matches: Tensor) -> dict[str, Any]:
        """The divergence of the selector from a uniform choice among the positive paragraphs."""
        positive = Gold.of(matches, paragraphs, paragraphs.mask).positive
        selection = self.selector(question, paragraphs, paragraphs.mask, self._evidence(question, paragraphs))
        return self._mean(_divergence(selection, positive)[positive.any(-1)])

    def _evidence(self, question: TextBatch, paragraphs: ParagraphBatch) -> PairEvidence | None:
        gist = self.reader.gist or self.selector.gist
        return gist.source.evidence(question, paragraphs) if gist and isinstance(gist.source, EvidenceSource) else None

    def _mean(self, losses: Tensor) -> dict[str, Any]:
        if not len(losses):  # A zero that can still be differentiated.
            return {"loss": 0 * (self.reader.bilinear.bias + self.selector.bilinear.bias[0]).sum(), "loss_weight": 0}
        return {"loss": losses.mean(), "loss_weight": len(losses)}

    @override
    def decode(self, outputs: dict[str, Any], batch: dict[str, Any]) -> list[Record]:
        paragraphs, selection, read = batch["paragraphs"], outputs["selection"], outputs["read"]
        scores, first, last = best_spans(outputs["spans"], self.max_answer_tokens, self.spans_per_paragraph)
        rows, offsets = paragraphs.rows[read], paragraphs.offsets
        starts, ends = offsets[rows[:, None], first, 0], offsets[rows[:, None], last.clamp(max=offsets.size(1) - 1), 1]
        columns = (read.nonzero(), rows, scores * selection[read].exp()[:, None], starts, ends)
        candidates: list[list[Record]] = [[] for _ in read]
        for (owner, slot), row, *spans in zip(*(column.tolist() for column in columns), strict=True):
            text = paragraphs.original(row)
            candidates[owner] += [
                {"answer": text[start:end], "score": score, "paragraph": slot, "start": start, "end": end}
                for score, start, end in zip(*spans, strict=True)
                if score > 0
            ]
        orders = selection.argsort(descending=True, stable=True).tolist()
        rankings = (order[:count] for order, count in zip(orders, paragraphs.mask.sum(1).tolist(), strict=True))
        return [best_answer(found) | {"ranking": ranking} for found, ranking in zip(candidates, rankings, strict=True)]

    @override
    def explain(self, outputs: dict[str, Any], batch: dict[str, Any]) -> list[Record]:
        if not (gist := self.reader.gist or self.selector.gist):
            raise ConfigurationError("This model has neither `selector_gist` nor `reader_gist`, so it has no weights.")
        paragraphs, predictions = batch["paragraphs"], self.decode(outputs, batch)
        slots = torch.tensor([prediction["paragraph"] if prediction["answer"] else 0 for prediction in predictions])
        places = torch.arange(len(slots)), slots
        rows, evidence = paragraphs.rows[places], self._evidence(batch["question"], paragraphs)
        positions = torch.arange(paragraphs.text.mask.size(1), device=rows.device)
        text = paragraphs.text.select(rows, positions, paragraphs.text.mask[rows])
        shown = gist.explanations(text, gist(text, evidence.tokens[places] if evidence else None))
        return [one | (own if one["answer"] else {}) for one, own in zip(predictions, shown, strict=True)]

    @override
    def score(self, predictions: list[Record], records: list[Record]) -> dict[str, float]:
        rows = list(map(question_scores, predictions, records))
        return {name: statistics.fmean(row[name] for row in rows) for name in rows[0]}


def question_scores(prediction: Record, record: Record) -> dict[str, float]:
    """One question's exact match, F1 and paragraph ranking metrics."""
    positives = {slot for slot, _, _ in record["matches"]}
    return answer_scores(prediction["answer"], record["answers"]) | ranking_scores(prediction["ranking"], positives)


def _highest(scores: Tensor, among: Tensor, count: int | None) -> Tensor:
    """A mask of each row's `count` highest scores, out of the positions where `among` is true."""
    order = scores.masked_fill(~among, NEVER).argsort(descending=True, stable=True)
    return among & torch.zeros_like(among).scatter(1, order[:, :count], True)


def _divergence(selection: Tensor, positive: Tensor) -> Tensor:
    counts = positive.sum(-1).clamp(min=1)
    return -(selection * positive).sum(-1) / counts - counts.log()
