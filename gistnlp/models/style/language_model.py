"""A recurrent language model, as Shen et al. (2017) use to judge fluency."""

import math
from typing import Any

from overrides import override

from gistnlp.config import Lazy
from gistnlp.data import Record, TextBatch, Vocabulary
from gistnlp.errors import ConfigurationError
from gistnlp.model import Model
from gistnlp.models.style.words import WordSoftmax, shifted
from gistnlp.modules import Dropout, Embedding, Rate, Seq2SeqEncoder
from gistnlp.modules.encoders.recurrent import RecurrentEncoder


@Model.register("recurrent_language_model")
class LanguageModel(Model):
    """Predicts each word from those before it. The end of a text is neither learned nor scored.

    Args:
        embedding: The word vectors.
        encoder: An `lstm` or a `gru` that reads in one direction.
        head: Turns its states into words.
        dropout: Dropout on the encoder's inputs and outputs.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        embedding: Lazy[Embedding],
        encoder: Lazy[Seq2SeqEncoder],
        head: Lazy[WordSoftmax] | None = None,
        dropout: Rate = 0.0,
    ) -> None:
        super().__init__(vocab)
        self.embedding = embedding.construct(vocab=vocab)
        self.encoder = encoder.construct(input_dim=self.embedding.get_output_dim())
        if not isinstance(self.encoder, RecurrentEncoder) or self.encoder.is_bidirectional():
            raise ConfigurationError("this encoder could see the word to predict. Use a one-way `lstm` or `gru`.")
        self.head = (head or Lazy(WordSoftmax)).construct(
            input_dim=self.encoder.get_output_dim(), embedding=self.embedding
        )
        self.dropout = Dropout(dropout)

    def forward(self, tokens: TextBatch) -> dict[str, Any]:
        inputs, targets, _ = (part[:, :-1] for part in shifted(tokens))
        real = tokens.words > 0
        states = self.encoder(self.dropout(self.embedding(inputs)), tokens.mask)
        losses = self.head.losses(self.dropout(states[real]), targets[real])
        return {"loss": losses.sum() / max(1, len(losses)), "loss_weight": len(losses), "losses": losses}

    @override
    def decode(self, outputs: dict[str, Any], batch: dict[str, Any]) -> list[Record]:
        texts = outputs["losses"].split((batch["tokens"].words > 0).sum(1).tolist())
        return [{"log_probability": float((-losses).sum()), "tokens": len(losses)} for losses in texts]

    @override
    def score(self, predictions: list[Record], records: list[Record]) -> dict[str, float]:
        log_probability, tokens = (sum(one[key] for one in predictions) for key in ("log_probability", "tokens"))
        return {"perplexity": math.exp(min(-log_probability / tokens, 700))} if tokens else {}
