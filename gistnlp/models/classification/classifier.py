"""Document classification: AllenNLP's basic classifier, and section 4.2 of the Gist Detector paper."""

from typing import Any

from overrides import override
from pydantic import PositiveInt
from torch import Tensor, nn

from gistnlp.config import Lazy
from gistnlp.data import Record, TextBatch, Vocabulary
from gistnlp.errors import ConfigurationError
from gistnlp.model import Model
from gistnlp.models.classification.labels import known_labels, label_predictions, label_scores
from gistnlp.modules import Dropout, FeedForward, GistBlend, Rate, Seq2SeqEncoder, Seq2VecEncoder, TextFieldEmbedder


@Model.register("basic_classifier")
class BasicClassifier(Model):
    """Embeds a text, pools it into one vector, and maps that to a label.

    Args:
        text_field_embedder: Embeds the tokens.
        seq2vec_encoder: Pools their states.
        seq2seq_encoder: Reads the tokens before they are pooled.
        feedforward: Hidden layers between the pooled vector and the labels.
        dropout: Dropout on the pooled vector.
        input_dropout: Dropout on the embeddings.
        gist: Blends the pooled vector with the states' gist-weighted sum.
        num_labels: The number of labels. Set it if labels are numbers and the highest is missing from the training
            data.
        label_namespace: The vocabulary's namespace of the labels.
        namespace: No effect: batches hold the tokens themselves.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        text_field_embedder: TextFieldEmbedder,
        seq2vec_encoder: Lazy[Seq2VecEncoder],
        seq2seq_encoder: Lazy[Seq2SeqEncoder] | None = None,
        feedforward: Lazy[FeedForward] | None = None,
        dropout: Rate | None = None,
        input_dropout: Rate = 0.0,
        gist: GistBlend | None = None,
        num_labels: PositiveInt | None = None,
        label_namespace: str = "labels",
        namespace: str = "tokens",
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        self.labels = known_labels(vocab, label_namespace, num_labels)
        # These attributes have AllenNLP's names, because configs choose parameters by them.
        self._text_field_embedder = text_field_embedder
        width = text_field_embedder.get_output_dim()
        self._seq2seq_encoder = seq2seq_encoder.construct(input_dim=width) if seq2seq_encoder else None
        width = self._seq2seq_encoder.get_output_dim() if self._seq2seq_encoder else width
        self._seq2vec_encoder = pooler = seq2vec_encoder.construct(input_dim=width)
        if gist and pooler.get_output_dim() != width and not isinstance(pooler, Seq2SeqEncoder):
            raise ConfigurationError(
                f"gist adds states that are {width} wide to a pooled vector of {pooler.get_output_dim()}. "
                "Make the two equal, or use an lstm, gru or boe pooler."
            )
        width = pooler.get_output_dim()
        self._feedforward = feedforward.construct(input_dim=width) if feedforward else None
        width = self._feedforward.get_output_dim() if self._feedforward else width
        self._classification_layer = nn.Linear(width, len(self.labels))
        self.input_dropout, self.dropout = Dropout(input_dropout), Dropout(dropout or 0.0)
        self.gist = gist

    def forward(self, tokens: TextBatch, label: Tensor | None = None) -> dict[str, Any]:
        outputs: dict[str, Any] = {}
        states = self.input_dropout(self._text_field_embedder(tokens))
        if self._seq2seq_encoder:
            states = self._seq2seq_encoder(states, tokens.mask)  # Equation 15.
        if self.gist:
            vector, states = self._seq2vec_encoder.pool(states, tokens.mask)
            outputs["weights"] = self.gist(tokens)
            vector = self.gist.blend_vector(vector, states, outputs["weights"])  # Equation 17.
        else:
            vector = self._seq2vec_encoder(states, tokens.mask)  # Equation 16.
        vector = self.dropout(vector)
        outputs["logits"] = self._classification_layer(self._feedforward(vector) if self._feedforward else vector)
        if label is not None:
            outputs["loss"] = nn.functional.cross_entropy(outputs["logits"].float(), label)
        return outputs

    @override
    def decode(self, outputs: dict[str, Any], batch: dict[str, Any]) -> list[Record]:
        return label_predictions(self.labels, outputs["logits"])

    @override
    def explain(self, outputs: dict[str, Any], batch: dict[str, Any]) -> list[Record]:
        if not self.gist:
            raise ConfigurationError("This classifier has no `gist`, so it has no word weights to show.")
        weights = self.gist.explanations(batch["tokens"], outputs["weights"])
        return [record | shown for record, shown in zip(self.decode(outputs, batch), weights, strict=True)]

    @override
    def score(self, predictions: list[Record], records: list[Record]) -> dict[str, float]:
        return label_scores(predictions, records)
