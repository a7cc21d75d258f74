"""Sequence tagging: AllenNLP's simple tagger."""

from typing import Any, Literal

from overrides import override
from torch import Tensor, nn

from gistnlp.config import Lazy
from gistnlp.data import Label, Record, TextBatch, Vocabulary
from gistnlp.errors import ConfigurationError
from gistnlp.metrics.spans import TAG_PREFIXES, span_scores
from gistnlp.model import Model
from gistnlp.models.classification.classifier import known_labels
from gistnlp.modules import Seq2SeqEncoder, TextFieldEmbedder


@Model.register("simple_tagger")
class SimpleTagger(Model):
    """Embeds and encodes a sentence, and gives each word its likeliest tag.

    Args:
        text_field_embedder: Embeds the words.
        encoder: Reads them.
        calculate_span_f1: Score the spans that the tags mark. By default, if there is a `label_encoding`.
        label_encoding: How tags mark spans.
        label_namespace: The vocabulary's namespace of the tags.
        verbose_metrics: Also score each kind of span.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        text_field_embedder: TextFieldEmbedder,
        encoder: Lazy[Seq2SeqEncoder],
        calculate_span_f1: bool | None = None,
        label_encoding: Literal["BIO", "IOB1", "BIOUL", "BMES"] | None = None,
        label_namespace: str = "labels",
        verbose_metrics: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        self.tags = known_labels(vocab, label_namespace)
        if calculate_span_f1 and not label_encoding:
            raise ConfigurationError("calculate_span_f1 needs a label_encoding.")
        self.scores_spans = bool(label_encoding) and calculate_span_f1 is not False
        for tag in self.tags if label_encoding and self.scores_spans else []:
            if tag != "O" and not (tag[0] in TAG_PREFIXES[str(label_encoding)] and tag[1:2] in ("", "-", "_")):
                raise ConfigurationError(f"label_encoding is {label_encoding}, but the data has the tag {tag!r}.")
        self.verbose_metrics = verbose_metrics
        self.text_field_embedder = text_field_embedder
        self.encoder = encoder.construct(input_dim=text_field_embedder.get_output_dim())
        layer = nn.Linear(self.encoder.get_output_dim(), len(self.tags))
        self.tag_projection_layer = nn.ModuleDict({"_module": layer})  # Configs choose it by AllenNLP's name.

    def forward(self, tokens: TextBatch, tags: Tensor | None = None) -> dict[str, Any]:
        logits = self.tag_projection_layer["_module"](self.encoder(self.text_field_embedder(tokens), tokens.mask))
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
        spellings = {Label.normalize(tag): tag for tag in reversed(self.tags)}
        truth = [[spellings.get(tag, tag) for tag in map(Label.normalize, record["tags"])] for record in records]
        rows = list(zip(predictions, truth, strict=True))
        words = [pair for found, tags in rows for pair in zip(found["top_tags"], tags, strict=True)]
        scores = {
            "accuracy": sum(tag == top[0] for top, tag in words) / len(words),
            "accuracy3": sum(tag in top for top, tag in words) / len(words),
        }
        if self.scores_spans:
            scores |= span_scores(((found["tags"], tags) for found, tags in rows), self.verbose_metrics)
        return scores
