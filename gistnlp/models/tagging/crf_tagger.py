"""Sequence tagging with a conditional random field on the encoder's states (Lample et al. 2016)."""

import logging
from itertools import pairwise
from typing import Any

import torch
from overrides import override
from pydantic import PositiveInt
from torch import Tensor, nn

from gistnlp.config import Lazy
from gistnlp.data import Record, TextBatch
from gistnlp.data.tag_schemes import may_follow, spans
from gistnlp.model import Model
from gistnlp.models.tagging.tagger import Tagger
from gistnlp.modules import Dropout, FeedForward, Rate
from gistnlp.modules.heads.crf import ConditionalRandomField
from gistnlp.modules.masks import NEVER
from gistnlp.modules.parameters.names import time_distributed

logger = logging.getLogger(__name__)


@Model.register("crf_tagger")
class CrfTagger(Tagger):
    """Embeds and encodes a sentence, and finds its likeliest sequence of tags.

    Args:
        feedforward: Layers between the encoder and the tags' logits.
        include_start_end_transitions: Learn which tags start and end a sentence.
        constrain_crf_decoding: Predict only sequences that `label_encoding` allows. By default, if there is one.
        dropout: Dropout on the embeddings and on the encoder's states.
        top_k: Above 1, a prediction also lists this many of the best sequences, as `top_k_tags`.
    """

    def __init__(
        self,
        feedforward: Lazy[FeedForward] | None = None,
        include_start_end_transitions: bool = True,
        constrain_crf_decoding: bool | None = None,
        dropout: Rate | None = None,
        top_k: PositiveInt = 1,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        width = self.encoder.get_output_dim()
        self._feedforward = feedforward.construct(input_dim=width) if feedforward else None
        width = self._feedforward.get_output_dim() if self._feedforward else width
        self.tag_projection_layer = time_distributed(nn.Linear(width, len(self.tags)))
        is_constrained = self._uses_spans("constrain_crf_decoding", constrain_crf_decoding)
        self.scheme, allowed = self.label_encoding if is_constrained else None, None
        if self.scheme:
            tags = [*self.tags, "O"]
            allowed = torch.tensor([[may_follow(previous, tag, self.scheme) for tag in tags] for previous in tags])
        self.crf = ConditionalRandomField(len(self.tags), allowed, include_start_end_transitions)
        self.dropout, self.top_k = Dropout(dropout or 0.0), top_k

    def forward(self, tokens: TextBatch, tags: Tensor | None = None) -> dict[str, Any]:
        states = self.dropout(self.encoder(self.dropout(self.text_field_embedder(tokens)), tokens.mask))
        features = self._feedforward(states) if self._feedforward else states
        logits = self.tag_projection_layer(features).float()
        if tags is None:
            return {"logits": logits}
        return {"logits": logits, "loss": -self.crf(logits, tags, tokens.mask).mean()}

    @override
    def decode(self, outputs: dict[str, Any], batch: dict[str, Any]) -> list[Record]:
        paths, scores = self.crf.viterbi(outputs["logits"], batch["tokens"].mask, self.top_k)
        return list(map(self._prediction, batch["tokens"].tokens(), paths.tolist(), scores.tolist()))

    def _prediction(self, words: list[str], paths: list[list[int]], scores: list[float]) -> Record:
        ranked = [[self.tags[index] for index in path[: len(words)]] for path in paths]
        prediction: Record = {"words": words, "tags": ranked[0]}
        if self.scores_spans:
            prediction["spans"] = [
                {"label": kind, "start": first, "end": last + 1, "text": " ".join(words[first : last + 1])}
                for kind, first, last in sorted(spans(ranked[0]), key=lambda span: span[1])
            ]
        if self.top_k > 1:
            possible = [pair for pair in zip(ranked, scores, strict=True) if words and pair[1] > NEVER / 2]
            prediction["top_k_tags"] = [{"tags": tags, "score": score} for tags, score in possible]
        return prediction

    @override
    def score(self, predictions: list[Record], records: list[Record]) -> dict[str, float]:
        if scheme := self.scheme:
            pairs = (pair for tags in self._true_tags(records) for pair in pairwise(["O", *tags, "O"]))
            if forbidden := [pair for pair in pairs if not may_follow(*pair, scheme)]:
                logger.warning(
                    "label_encoding is %s, but the data breaks that scheme %d time(s), first with %r before %r. Such "
                    "tags are never predicted. Name the data's scheme, or set the reader's convert_to_coding_scheme.",
                    *(scheme, len(forbidden), *forbidden[0]),
                )
        return super().score(predictions, records)
