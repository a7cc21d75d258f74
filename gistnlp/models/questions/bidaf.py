"""Bidirectional attention flow, BiDAF (Seo et al. 2017): the first baseline of the Gist Detector paper's Table 2."""

from statistics import fmean
from typing import Any

import torch
from overrides import override
from pydantic import NonNegativeInt, PositiveInt
from torch import Tensor, nn

from gistnlp.config import Lazy, note_unneeded
from gistnlp.data import Record, TextBatch, Vocabulary
from gistnlp.data.fields.paragraphs import ParagraphBatch
from gistnlp.errors import ConfigurationError
from gistnlp.metrics.answers import answer_scores
from gistnlp.model import Model
from gistnlp.models.questions.spans import Gold, best_spans
from gistnlp.modules import Attention, Dropout, GistBlend, Rate, Seq2SeqEncoder, TextFieldEmbedder, masked
from gistnlp.modules.feedforward import Highway
from gistnlp.modules.parameters.names import time_distributed

_EPSILON = 1e-30


@Model.register("bidaf")
class Bidaf(Model):
    """Finds the span of a `passage` that answers a `question`.

    Args:
        text_field_embedder: Embeds both texts.
        num_highway_layers: How many highway layers follow the embeddings.
        phrase_layer: Reads each text.
        matrix_attention: Scores each of the question's words for each of the passage's. The paper's is `linear`, with
            the combination `x,y,x*y`.
        modeling_layer: Reads the passage with what it attended to, and leads to the answer's start.
        span_end_encoder: Reads it again with the predicted start, and leads to the answer's end.
        dropout: Dropout after each encoder, and before each of the two predictions.
        gist: Blends the passage's gist into the probabilities of the start and the end.
        max_answer_tokens: The longest answer.
        mask_lstms: No effect: padding never changes a result.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        text_field_embedder: TextFieldEmbedder,
        num_highway_layers: NonNegativeInt,
        phrase_layer: Lazy[Seq2SeqEncoder],
        matrix_attention: Lazy[Attention],
        modeling_layer: Lazy[Seq2SeqEncoder],
        span_end_encoder: Lazy[Seq2SeqEncoder],
        dropout: Rate = 0.2,
        gist: GistBlend | None = None,
        max_answer_tokens: PositiveInt = 30,
        mask_lstms: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        note_unneeded("padding never changes a result", mask_lstms=not mask_lstms)
        # These attributes have AllenNLP's names, because configs choose parameters by them.
        self._text_field_embedder = text_field_embedder
        self._highway_layer = time_distributed(Highway(text_field_embedder.get_output_dim(), num_highway_layers))
        self._phrase_layer = phrase_layer.construct(input_dim=text_field_embedder.get_output_dim())
        width = self._phrase_layer.get_output_dim()
        self._matrix_attention = matrix_attention.construct(vector_dim=width, matrix_dim=width)
        self._modeling_layer = modeling_layer.construct(input_dim=4 * width)
        modeled = self._modeling_layer.get_output_dim()
        self._span_end_encoder = span_end_encoder.construct(input_dim=4 * width + 3 * modeled)
        self._span_start_predictor = time_distributed(nn.Linear(4 * width + modeled, 1))
        self._span_end_predictor = time_distributed(nn.Linear(4 * width + self._span_end_encoder.get_output_dim(), 1))
        self.dropout, self.gist, self.max_answer_tokens = Dropout(dropout), gist, max_answer_tokens

    def forward(self, question: TextBatch, passage: ParagraphBatch, span: Tensor | None = None) -> dict[str, Any]:
        rows = passage.rows[:, 0]  # A passage that several questions share is encoded once.
        words, asked = self.dropout(self._encode(passage.text)[rows]), self.dropout(self._encode(question))
        mask = passage.text.mask[rows]
        similarity = self._matrix_attention.logits(words, self._matrix_attention.prepare(asked, question.mask))
        of_question = similarity.softmax(-1) @ asked  # (batch, length, width)
        of_passage = masked(similarity.amax(-1), mask).softmax(-1)[:, None] @ words  # (batch, 1, width)
        merged = torch.cat([words, of_question, words * of_question, words * of_passage], -1)

        def distribution(predictor: nn.Module, states: Tensor) -> Tensor:
            return masked(predictor(self.dropout(torch.cat([merged, states], -1)))[..., 0].float(), mask).softmax(-1)

        modeled = self.dropout(self._modeling_layer(merged, mask))
        starts = distribution(self._span_start_predictor, modeled)
        start = (starts[:, None].to(modeled.dtype) @ modeled).expand_as(modeled)
        ending = self._span_end_encoder(torch.cat([merged, modeled, start, modeled * start], -1), mask)
        outputs = {"spans": torch.stack([starts, distribution(self._span_end_predictor, self.dropout(ending))], 1)}
        if self.gist:  # The Gist Detector paper's equation 18.
            outputs["weights"] = self.gist(passage.text)[rows]
            outputs["spans"] = self.gist.blend_scores(outputs["spans"], outputs["weights"][:, None])
        if span is None:
            return outputs
        gold = Gold.of(span, passage, passage.mask)
        losses = -(gold.likelihoods(outputs["spans"], torch.ones_like(passage.mask))[gold.positive] + _EPSILON).log()
        return outputs | {"loss": losses.sum() / max(1, len(losses)), "loss_weight": len(losses)}

    def _encode(self, text: TextBatch) -> Tensor:
        return self._phrase_layer(self._highway_layer(self._text_field_embedder(text)), text.mask)

    @override
    def decode(self, outputs: dict[str, Any], batch: dict[str, Any]) -> list[Record]:
        passage, rows = batch["passage"], batch["passage"].rows[:, 0]
        scores, first, last = (part[:, 0] for part in best_spans(outputs["spans"], self.max_answer_tokens, 1))
        columns = (rows, scores * passage.mask[:, 0], passage.offsets[rows, first, 0], passage.offsets[rows, last, 1])
        return [
            {"answer": passage.original(row)[start:end], "score": score, "start": start, "end": end}
            for row, score, start, end in zip(*(column.tolist() for column in columns), strict=True)
        ]

    @override
    def explain(self, outputs: dict[str, Any], batch: dict[str, Any]) -> list[Record]:
        if not self.gist:
            raise ConfigurationError("This model has no `gist`, so it has no word weights to show.")
        texts, passages = batch["passage"].text.tokens(), batch["passage"].rows[:, 0].tolist()
        rows = zip(self.decode(outputs, batch), passages, outputs["weights"].tolist(), strict=True)
        return [found | {"tokens": texts[row], "weights": weights[: len(texts[row])]} for found, row, weights in rows]

    @override
    def score(self, predictions: list[Record], records: list[Record]) -> dict[str, float]:
        rows = [answer_scores(one["answer"], row["answers"]) for one, row in zip(predictions, records, strict=True)]
        return {name: fmean(row[name] for row in rows) for name in rows[0]}
