"""The base class of models that give each word a tag."""

from typing import Any

from overrides import override

from gistnlp.config import Lazy
from gistnlp.data import Label, Record, Vocabulary
from gistnlp.data.tag_schemes import TagScheme, is_tag
from gistnlp.errors import ConfigurationError
from gistnlp.metrics.spans import span_scores
from gistnlp.model import Model
from gistnlp.models.classification.labels import known_labels
from gistnlp.modules import Seq2SeqEncoder, TextFieldEmbedder


class Tagger(Model):
    """Embeds and encodes a sentence, and scores the predicted tags by word and by span.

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
        label_encoding: TagScheme | None = None,
        label_namespace: str = "labels",
        verbose_metrics: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        self.tags, self.label_encoding = known_labels(vocab, label_namespace), label_encoding
        self.scores_spans = self._uses_spans("calculate_span_f1", calculate_span_f1)
        self.verbose_metrics = verbose_metrics
        self.text_field_embedder = text_field_embedder
        self.encoder = encoder.construct(input_dim=text_field_embedder.get_output_dim())

    def _uses_spans(self, setting: str, value: bool | None) -> bool:
        """The value of a setting that needs tags of spans, and that is on by default if there is a `label_encoding`."""
        if value and not self.label_encoding:
            raise ConfigurationError(f"{setting} needs a label_encoding.")
        is_used = bool(self.label_encoding) and value is not False
        for tag in self.tags if is_used else []:
            if not is_tag(tag, self.label_encoding):
                raise ConfigurationError(f"label_encoding is {self.label_encoding}, but the data has the tag {tag!r}.")
        return is_used

    def _true_tags(self, records: list[Record]) -> list[list[str]]:
        spellings = {Label.normalize(tag): tag for tag in reversed(self.tags)}
        return [[spellings.get(tag, tag) for tag in map(Label.normalize, record["tags"])] for record in records]

    @override
    def score(self, predictions: list[Record], records: list[Record]) -> dict[str, float]:
        rows = [(found["tags"], tags) for found, tags in zip(predictions, self._true_tags(records), strict=True)]
        right = [found == tag for row in rows for found, tag in zip(*row, strict=True)]
        scores = {"accuracy": sum(right) / len(right)}
        return scores | span_scores(rows, self.verbose_metrics) if self.scores_spans else scores
