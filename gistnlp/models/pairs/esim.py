"""The enhanced sequential inference model, ESIM (Chen et al. 2017)."""

from typing import Any

import torch
from overrides import override
from torch import Tensor, nn

from gistnlp.config import Lazy
from gistnlp.data import Record, TextBatch, Vocabulary
from gistnlp.errors import ConfigurationError
from gistnlp.model import Model
from gistnlp.models.classification.labels import known_labels, label_predictions, label_scores
from gistnlp.modules import Attention, Dropout, FeedForward, Rate, Seq2SeqEncoder, TextFieldEmbedder, masked
from gistnlp.modules.attention.interaction import interact
from gistnlp.modules.attention.similarities import DotProductAttention
from gistnlp.modules.masks import Layout


@Model.register("esim")
class Esim(Model):
    """Aligns the words of a `premise` and a `hypothesis`, compares them, and pools the comparisons into a label.

    Args:
        text_field_embedder: Embeds both texts.
        encoder: Reads each text.
        projection_feedforward: Narrows each word's comparison with the other text.
        inference_encoder: Reads the comparisons.
        output_feedforward: Hidden layers on the pooled states of both texts.
        matrix_attention: Weighs the other text's words. By default, `dot_product`.
        output_logit: Gives the labels' logits. By default, one linear layer.
        dropout: Dropout on the pooled states, and on the input of both encoders, with one mask for a whole text.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        text_field_embedder: TextFieldEmbedder,
        encoder: Lazy[Seq2SeqEncoder],
        projection_feedforward: Lazy[FeedForward],
        inference_encoder: Lazy[Seq2SeqEncoder],
        output_feedforward: Lazy[FeedForward],
        matrix_attention: Lazy[Attention] | None = None,
        output_logit: Lazy[FeedForward] | None = None,
        dropout: Rate = 0.5,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        self.labels, self.dropout = known_labels(vocab, "labels"), Dropout(dropout)
        # These attributes have AllenNLP's names, because configs choose parameters by them.
        self._text_field_embedder = text_field_embedder
        self._encoder = encoder.construct(input_dim=text_field_embedder.get_output_dim())
        width, attention = self._encoder.get_output_dim(), matrix_attention or Lazy(DotProductAttention)
        self._matrix_attention = attention.construct(vector_dim=width, matrix_dim=width)
        self._projection_feedforward = projection_feedforward.construct(input_dim=4 * width)
        self._inference_encoder = inference_encoder.construct(input_dim=self._projection_feedforward.get_output_dim())
        self._output_feedforward = output_feedforward.construct(input_dim=4 * self._inference_encoder.get_output_dim())
        linear = Lazy(FeedForward, num_layers=1, hidden_dims=len(self.labels), activations=nn.Identity())
        self._output_logit = (output_logit or linear).construct(input_dim=self._output_feedforward.get_output_dim())
        if (outputs := self._output_logit.get_output_dim()) < len(self.labels):
            raise ConfigurationError(
                f"output_logit has {outputs} outputs, but the data has {len(self.labels)} labels. Leave it out."
            )

    def forward(self, premise: TextBatch, hypothesis: TextBatch, label: Tensor | None = None) -> dict[str, Any]:
        first, second = (
            self._encoder(self._drop_features(self._text_field_embedder(text)), text.mask)
            for text in (premise, hypothesis)
        )
        of_premise, alignment = self._infer(first, premise.mask, second, hypothesis.mask)
        of_hypothesis, _ = self._infer(second, hypothesis.mask, first, premise.mask)
        features = self._output_feedforward(self.dropout(torch.cat([of_premise, of_hypothesis], -1)))
        outputs = {"logits": self._output_logit(features)[:, : len(self.labels)].float(), "alignment": alignment}
        return outputs if label is None else outputs | {"loss": nn.functional.cross_entropy(outputs["logits"], label)}

    def _infer(self, states: Tensor, mask: Tensor, other: Tensor, other_mask: Tensor) -> tuple[Tensor, Tensor]:
        """One text's pooled comparison with the other, and the logits of its attention over the other."""
        layout = Layout(mask.shape, mask)
        features, logits = interact(self._matrix_attention, states, layout, other, other_mask)
        projected = layout.pad(self._projection_feedforward(torch.cat(features, -1)))
        composed = self._inference_encoder(self._drop_features(projected), mask)  # (batch, length, width)
        mean = (composed * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        return torch.cat([mean, masked(composed, mask[..., None]).amax(1)], -1), logits

    def _drop_features(self, states: Tensor) -> Tensor:
        return states * self.dropout(torch.ones_like(states[:, :1]))

    @override
    def decode(self, outputs: dict[str, Any], batch: dict[str, Any]) -> list[Record]:
        return label_predictions(self.labels, outputs["logits"])

    @override
    def explain(self, outputs: dict[str, Any], batch: dict[str, Any]) -> list[Record]:
        texts = zip(batch["premise"].tokens(), batch["hypothesis"].tokens(), strict=True)
        rows = zip(self.decode(outputs, batch), texts, outputs["alignment"].float().softmax(-1), strict=True)
        return [
            prediction
            | {"premise_tokens": own, "hypothesis_tokens": other, "alignment": grid[: len(own), : len(other)].tolist()}
            for prediction, (own, other), grid in rows
        ]

    @override
    def score(self, predictions: list[Record], records: list[Record]) -> dict[str, float]:
        return label_scores(predictions, records)
