"""The encoder-decoder model: Dial2Desc (Pan et al. 2018), its baselines and the gist teacher are configs of it."""

from dataclasses import dataclass
from typing import Any

import torch
from overrides import override
from pydantic import PositiveFloat
from torch import Tensor

from gistnlp.config import Lazy
from gistnlp.data import PADDING_ID, UNKNOWN_ID, Record, TextBatch, Vocabulary
from gistnlp.devices import send
from gistnlp.errors import ConfigurationError
from gistnlp.generation import BeamSearch, Hypothesis
from gistnlp.language import detokenize
from gistnlp.model import Model
from gistnlp.models.generation.text_generator import UNKNOWN_WORD, TextGenerator
from gistnlp.modules import (
    Decoded,
    Decoder,
    DecoderState,
    Dropout,
    Embedding,
    Memory,
    OutputHead,
    Rate,
    Seq2SeqEncoder,
    TextFieldEmbedder,
)
from gistnlp.modules.masks import Layout

# Each contains a space, so that no tokenizer can produce it from a user's text.
_START, _END = "<start of text>", "<end of text>"
_INDEXER = "tokens"
_READ = "words read"
"""The key in a search's state of each hypothesis's start symbol and words."""
_UNFAMILIAR = "This is unlike what the model was trained on, so its output may be invented. Do not rely on it."


@dataclass(frozen=True)
class _Source:
    """An encoded batch, and its extended vocabulary."""

    memory: Memory
    ids: Tensor
    """(batch, length): each token's id in the extended vocabulary."""
    new_words: dict[str, int]
    """The ids of the source words that are not in the vocabulary."""


@Model.register("seq2seq")
class Seq2Seq(TextGenerator):
    """Encodes a `source` text and generates a `target`, word by word, with beam search.

    Args:
        source_embedder: Embeds the source. The decoder's words are those of its `tokens` embedder.
        encoder: Encodes the source.
        decoder: Reads the target while it attends to the source.
        head: Turns the decoder's states into words. By default, `pointer_generator`.
        target_embedder: Embeds the target. By default, the source's `tokens` embedder does.
        dropout: Dropout on the embeddings.
        allow_unknown: Let search choose the unknown word, which is written `<unk>`.
        familiar_rarity: A source whose words are rarer than this is unlike the training data, and its prediction gets
            `warnings`. A text's rarity is the mean natural logarithm of its words' ranks in the vocabulary.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        source_embedder: Lazy[TextFieldEmbedder],
        encoder: Lazy[Seq2SeqEncoder],
        decoder: Lazy[Decoder],
        head: Lazy[OutputHead] | None = None,
        target_embedder: Lazy[Embedding] | None = None,
        dropout: Rate = 0.0,
        allow_unknown: bool = False,
        familiar_rarity: PositiveFloat | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        self.familiar_rarity = familiar_rarity
        self.start, self.end = vocab.add_token_to_namespace(_START), vocab.add_token_to_namespace(_END)
        self.source_embedder = source_embedder.construct(vocab=vocab)
        shared = self.source_embedder.token_embedders.get(_INDEXER)
        if not isinstance(shared, Embedding) or shared.namespace != "tokens":
            raise ConfigurationError("source_embedder needs an `embedding` named `tokens`, in the namespace `tokens`.")
        self.target_embedder = target_embedder.construct(vocab=vocab) if target_embedder else shared
        self.encoder = encoder.construct(input_dim=self.source_embedder.get_output_dim())
        self.decoder = decoder.construct(
            input_dim=self.target_embedder.get_output_dim(), memory_dim=self.encoder.get_output_dim()
        )
        self.head = (head or Lazy(OutputHead)).construct(
            input_dim=self.decoder.get_output_dim(),
            gate_dim=self.decoder.get_gate_dim(),
            embedding=self.target_embedder,
        )
        self.dropout = Dropout(dropout)
        self.forbidden = [PADDING_ID, self.start] + ([] if allow_unknown else [UNKNOWN_ID])

    def forward(self, source: TextBatch, target: TextBatch | None = None) -> dict[str, Any]:
        """Given a target, the outputs also hold the `attention` logits of its `steps`, for distillation."""
        return self._run(source, target, coverage=True)

    def without_coverage(self, source: TextBatch, target: TextBatch) -> dict[str, Any]:
        """The `loss` of the training stages that come before coverage is switched on."""
        return self._run(source, target, coverage=False)

    def _run(self, source: TextBatch, target: TextBatch | None, coverage: bool) -> dict[str, Any]:
        new_words: dict[str, int] = {}
        memory = self.encoder.encode(self.dropout(self.source_embedder(source)), source)
        encoded = _Source(memory, self._extended_ids(source, new_words), new_words)
        if target is None:
            return {"source": encoded}
        targets = torch.nn.functional.pad(self._extended_ids(target, dict(new_words)), (0, 1))
        targets.scatter_(1, target.mask.sum(1, keepdim=True), self.end)
        mask = torch.nn.functional.pad(target.mask, (1, 0), value=True)
        decoded = self._force(memory, targets, mask, coverage)
        losses = self.head.losses(decoded, encoded.ids, targets, mask)
        outputs = {"source": encoded, "attention": decoded.attention, "steps": mask}
        count = len(losses) if mask.is_cpu else mask.sum()
        return outputs | {"loss": losses.sum() / count, "loss_weight": count}  # Dial2Desc's equation 20.

    @override
    def decode(self, outputs: dict[str, Any], batch: dict[str, Any]) -> list[Record]:
        return self._with_warnings(super().decode(outputs, batch), outputs["source"])

    @override
    def explain(self, outputs: dict[str, Any], batch: dict[str, Any]) -> list[Record]:
        source, text = outputs["source"], batch["source"]
        results = self._generate(source)
        best = [torch.tensor([*found[0].tokens, self.end], device=source.ids.device) for found in results]
        decoded = self._force(source.memory, torch.nn.utils.rnn.pad_sequence(best, batch_first=True))
        predictions = []
        for row, (found, tokens) in enumerate(zip(results, text.tokens(), strict=True)):
            steps, length = len(found[0].tokens), len(tokens)
            prediction = self._prediction(found, source) | {
                "source_tokens": tokens,
                "output_tokens": self._words(found[0].tokens, source),
                "copy_weights": decoded.attention[row, :steps, :length].float().softmax(-1).tolist(),
            }
            if self.head.gate:
                gate = self.head.gate_logits(decoded.gate_features[row, :steps])
                prediction["copy_probabilities"] = (-gate).sigmoid().tolist()
            if source.memory.co_attention is not None:
                weights = source.memory.co_attention[row, :length, :length].float().softmax(-1)
                prediction["co_attention"] = _co_attention(weights, text.segments[row, :length], tokens)
            predictions.append(prediction)
        return self._with_warnings(predictions, source)

    def _with_warnings(self, predictions: list[Record], source: _Source) -> list[Record]:
        if not self.familiar_rarity:
            return predictions
        totals = source.ids.clamp(1, self.head.vocab_size).log().sum(1)  # Padding adds 0.
        is_unlike = (totals > self.familiar_rarity * (source.ids != PADDING_ID).sum(1)).tolist()
        return [
            one | {"warnings": [_UNFAMILIAR]} if own else one for one, own in zip(predictions, is_unlike, strict=True)
        ]

    def _extended_ids(self, text: TextBatch, new_words: dict[str, int]) -> Tensor:
        """(batch, length). Words outside the vocabulary are numbered after it, and added to `new_words`."""
        table = [
            new_words.setdefault(string, self.head.vocab_size + len(new_words)) if index == UNKNOWN_ID else index
            for string, index in zip(text.strings, text.on_cpu().ids_of(_INDEXER).tolist(), strict=True)
        ]
        return send(torch.tensor(table), text.words.device)[text.words]

    def _embed_target(self, ids: Tensor) -> Tensor:
        return self.dropout(self.target_embedder(ids.masked_fill(ids >= self.head.vocab_size, UNKNOWN_ID)))

    def _force(self, memory: Memory, targets: Tensor, mask: Tensor | None = None, coverage: bool = True) -> Decoded:
        """Teacher forcing: the decoder's outputs when each step reads the previous target word."""
        inputs = self._embed_target(torch.nn.functional.pad(targets[:, :-1], (1, 0), value=self.start))
        fixed, state = self.decoder.start(memory)
        if (outputs := len(targets) // len(memory.mask)) > 1:
            state = {name: tensor.repeat_interleave(outputs, 0) for name, tensor in state.items()}
        if not coverage:
            state.pop("coverage", None)
        return self.decoder(inputs, fixed, state, mask)[0]

    @override
    def log_probs(self, source: Any, outputs: list[list[int]]) -> Tensor:
        rows = [torch.tensor([*tokens, self.end]) for tokens in outputs]
        targets = send(torch.nn.utils.rnn.pad_sequence(rows, batch_first=True), source.ids.device)
        mask, ids = targets != PADDING_ID, source.ids.repeat_interleave(len(outputs) // len(source.ids), 0)
        losses = self.head.losses(self._force(source.memory, targets, mask), ids, targets, mask, plain=True)
        return -Layout(mask.shape, mask).pad(losses[:, None]).sum((1, 2))

    @override
    def search(self, source: Any, beam_search: BeamSearch) -> list[list[Hypothesis]]:
        (fixed, first_state), ids = self.decoder.start(source.memory), source.ids
        size = self.head.vocab_size + len(source.new_words)
        forbidden = send(torch.tensor(self.forbidden), ids.device)

        def step(tokens: Tensor, state: DecoderState) -> tuple[Tensor, DecoderState]:
            read = torch.cat([state.pop(_READ), tokens[:, None]], 1)
            decoded, state = self.decoder(self._embed_target(tokens[:, None]), fixed, state)
            log_probs = self.head.log_probs(decoded, ids, size, written=read[:, 1:])
            return log_probs.index_fill_(1, forbidden, -torch.inf), state | {_READ: read}

        def narrow(rows: Tensor) -> None:
            nonlocal fixed, ids
            fixed, ids = self.decoder.narrow(fixed, rows), ids[rows]

        # A subclass with a `start` of its own may hold what an inherited `narrow` does not know of.
        can_narrow = "narrow" in vars(type(self.decoder))
        start = ids.new_full([len(ids)], self.start)
        first_state = first_state | {_READ: ids[:, :0]}
        results = beam_search.search(start, first_state, step, self.end, narrow if can_narrow else None)
        empty = (source.ids[:, 0] == PADDING_ID).tolist()  # An empty source gets an empty output.
        return [[Hypothesis([], 0.0)] if blank else found for found, blank in zip(results, empty, strict=True)]

    def _words(self, ids: list[int], source: _Source) -> list[str]:
        size = self.head.vocab_size
        new_words = list(source.new_words) if max(ids, default=0) >= size else []
        known = self.vocab.get_token_from_index
        return [UNKNOWN_WORD if i == UNKNOWN_ID else known(i) if i < size else new_words[i - size] for i in ids]

    @override
    def text_of(self, tokens: list[int], source: Any) -> str:
        return detokenize(self._words(tokens, source))


def _co_attention(weights: Tensor, segments: Tensor, tokens: list[str]) -> list[Record]:
    """For each utterance, its tokens' weights over those of its partner: the paper's Figure 4."""
    maps = []
    for segment in segments.unique():
        rows = segments == segment
        columns = segments == segments[weights[rows][0].argmax()]
        own, other = ([tokens[index] for index in part.nonzero()[:, 0].tolist()] for part in (rows, columns))
        maps.append({"tokens": own, "partner_tokens": other, "weights": weights[rows][:, columns].tolist()})
    return maps
