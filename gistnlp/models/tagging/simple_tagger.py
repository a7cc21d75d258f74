"""Sequence tagging: AllenNLP's simple tagger."""

from typing import Any

from overrides import override
from torch import Tensor, nn

from gistnlp.data import Record, TextBatch
from gistnlp.model import Model
from gistnlp.models.tagging.tagger import Tagger
from gistnlp.modules.parameters.names import time_distributed


@Model.register("simple_tagger")
class SimpleTagger(Tagger):
    """Embeds and encodes a sentence, and gives each word its likeliest tag."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.tag_projection_layer = time_distributed(nn.Linear(self.encoder.get_output_dim(), len(self.tags)))

    def forward(self, tokens: TextBatch, tags: Tensor | None = None) -> dict[str, Any]:
        logits = self.tag_projection_layer(self.encoder(self.text_field_embedder(tokens), tokens.mask))
        if tags is None:
            return {"logits": logits}
        losses = nn.functional.cross_entropy(logits.float().transpose(1, 2), tags, reduction="none") * tokens.mask
        return {"logits": logits, "loss": (losses.sum(1) / tokens.mask.sum(1)).mean()}

    @override
    def decode(self, outputs: dict[str, Any], batch: dict[str, Any]) -> list[Record]:
        ranked = outputs["logits"].topk(min(3, len(self.tags))).indices.tolist()
        predictions = []
        for words, row in zip(batch["tokens"].tokens(), ranked, strict=True):
            top = [[self.tags[index] for index in indices] for indices in row[: len(words)]]
            predictions.append({"words": words, "tags": [tags[0] for tags in top], "top_tags": top})
        return predictions

    @override
    def score(self, predictions: list[Record], records: list[Record]) -> dict[str, float]:
        rows = zip(predictions, self._true_tags(records), strict=True)
        right = [tag in top for found, tags in rows for top, tag in zip(found["top_tags"], tags, strict=True)]
        return super().score(predictions, records) | {"accuracy3": sum(right) / len(right)}
