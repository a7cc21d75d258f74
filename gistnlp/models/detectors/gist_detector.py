"""The gist detector (section 3.2 of the Gist Detector paper): how much each word of a text matters."""

from statistics import fmean
from typing import Annotated, Any

import numpy as np
import torch
from overrides import override
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor, nn

from gistnlp.config import Lazy
from gistnlp.data import DatasetReader, Record, TextBatch, Vocabulary
from gistnlp.devices import send
from gistnlp.gist import Scorer
from gistnlp.gist.scoring.scored_text import RankBy
from gistnlp.gist.scoring.windows import Windowing
from gistnlp.model import Model
from gistnlp.models.detectors.detector import Detector, Export
from gistnlp.models.detectors.word_networks import exported_attention, torch_word_scorer, word_export
from gistnlp.modules import Attention, Dropout, Linear, Rate, Seq2SeqEncoder, TextFieldEmbedder, masked
from gistnlp.modules.attention.multi_head import MultiHeadAttention
from gistnlp.modules.embedders.surface_features import ExportedText

_LEAST_SCORE = 1e-30


@Model.register("gist_detector")
class GistDetector(Detector):
    """Learns a distribution over a text's tokens from soft targets.

    A token's score is its probability times the number of tokens, so 1 is average in a text of any length.
    A text longer than `window` is read in overlapping windows, whose scores are cross-faded.

    Args:
        text_field_embedder: Embeds the tokens.
        encoder: Reads them in order.
        attention: The self-attention over the encoder's states. By default, `multi_head`.
        num_attention_heads: How many heads the default self-attention has.
        hidden_dim: The inner width of the two-layer head.
        temperature: Softens the distribution in the loss, as the teacher's was. Scores do not use it.
        window: The most tokens that are read at once.
        dropout: Dropout on the embeddings and the encoder's states.
        overlap: The fraction of `window` that neighbouring windows share. A text is then read in as few equal windows
            as that allows. By default, windows have their full size and overlap by half.
        lead_bias: How far the model's mean score falls from the start of a window to its end. Scores are divided by
            this trend, so that a token's position in its window has no effect. It matters when windows overlap little.
        ranking: How `compress` ranks sentences. For a `summary`, it also prefers a text's opening and its recurring
            words, and avoids repeats. With `scores` it goes by this model's scores alone, which suits other tasks.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        text_field_embedder: TextFieldEmbedder,
        encoder: Lazy[Seq2SeqEncoder],
        attention: Lazy[Attention] | None = None,
        num_attention_heads: PositiveInt = 8,
        hidden_dim: PositiveInt = 256,
        temperature: PositiveFloat = 1.0,
        window: Annotated[int, Field(ge=2)] = 400,
        dropout: Rate = 0.0,
        overlap: Annotated[float, Field(ge=0, le=0.5)] | None = None,
        lead_bias: Annotated[float, Field(ge=0, lt=2)] = 0.0,
        ranking: RankBy = "summary",
    ) -> None:
        super().__init__(vocab)
        self.embedder = text_field_embedder
        self.encoder = encoder.construct(input_dim=text_field_embedder.get_output_dim())
        width = self.encoder.get_output_dim()
        attention = attention or Lazy(MultiHeadAttention, num_heads=num_attention_heads)
        self.attention = attention.construct(vector_dim=width, matrix_dim=width)
        self.head = nn.Sequential(Linear(width, hidden_dim), nn.ReLU(), Linear(hidden_dim, 1))
        self.dropout = Dropout(dropout)
        self.temperature = temperature
        self.window = window
        self.overlap = overlap
        self.lead_bias = lead_bias
        self.ranking = ranking

    @property
    def _windowing(self) -> Windowing:
        return Windowing(self.window, self.overlap, self.lead_bias)

    def forward(self, tokens: TextBatch, salience: Tensor | None = None) -> dict[str, Any]:
        """Each token's `log_scores`, (batch, length), and the `loss` if `salience` is given."""
        log_scores = self._read(tokens) if tokens.mask.size(1) <= self.window else self._read_in_windows(tokens)
        if salience is None:
            return {"log_scores": log_scores}
        totals = salience.sum(1, keepdim=True)  # A text with no salient token adds nothing to the loss.
        log_probs = masked(log_scores / self.temperature, tokens.mask).log_softmax(-1)
        losses = -(salience / totals.clamp(min=_LEAST_SCORE) * log_probs).sum(1)  # Equation 13.
        count = (totals > 0).sum()
        return {"log_scores": log_scores, "loss": losses.sum() / count.clamp(min=1), "loss_weight": count}

    @override
    def decode(self, outputs: dict[str, Any], batch: dict[str, Any]) -> list[Record]:
        lengths = (batch["tokens"].words > 0).sum(1).tolist()
        return [
            {"scores": row[:length].exp().tolist()} for row, length in zip(outputs["log_scores"], lengths, strict=True)
        ]

    @override
    def score(self, predictions: list[Record], records: list[Record]) -> dict[str, float]:
        from sklearn.metrics import average_precision_score

        found: dict[str, list[float]] = {"kl": [], "uniform_kl": [], "average_precision": []}
        for prediction, record in zip(predictions, records, strict=True):
            target, scores = np.array(record["salience"], float), np.array(prediction["scores"])
            if not target.any():
                continue
            target, ours = target / target.sum(), scores.clip(min=_LEAST_SCORE) ** (1 / self.temperature)
            used = target > 0
            for name, guess in (("kl", ours / ours.sum()), ("uniform_kl", np.full(len(target), 1 / len(target)))):
                found[name].append(np.dot(target[used], np.log(target[used] / guess[used])))
            found["average_precision"].append(
                average_precision_score(target >= min(target.mean(), target.max()), scores)
            )
        return {name: fmean(values or [0.0]) for name, values in found.items()}

    @override
    def export(self, reader: DatasetReader) -> Export:
        return word_export(self, reader, self._windowing, self.ranking)

    @override
    def scorer(self, reader: DatasetReader) -> Scorer:
        return torch_word_scorer(self, reader, self._windowing, self.ranking)

    def _read(self, text: TextBatch) -> Tensor:
        """(batch, length): the logs of the scores of texts that fit in a window."""
        states = self.dropout(self.encoder(self.dropout(self.embedder(text)), text.mask))  # Equation 9.
        states = states + self._contexts(states, text)  # Equation 10.
        logits = masked(self.head(states)[..., 0].float(), text.mask)
        return logits.log_softmax(-1) + text.mask.sum(1, keepdim=True).float().log()  # Equation 11, times the length.

    def _contexts(self, states: Tensor, text: TextBatch) -> Tensor:
        if isinstance(text, ExportedText) and type(self.attention) is MultiHeadAttention:
            return exported_attention(self.attention, states)
        return self.attention.contexts(states, self.attention.prepare(states, text.mask))

    def _read_in_windows(self, text: TextBatch) -> Tensor:
        totals = torch.zeros(text.mask.numel(), device=text.mask.device)
        for batch in self._windowing.batches(text.mask.sum(1).tolist()):
            rows, positions, mask, weights = (send(torch.from_numpy(part), totals.device) for part in batch)
            scores = self._read(text.select(rows, positions, mask)).exp() * weights.float()
            totals.index_add_(0, (rows[:, None] * text.mask.size(1) + positions).flatten(), scores.flatten())
        return totals.clamp(min=_LEAST_SCORE).log().view(text.mask.shape)
