"""A pretrained encoder-decoder, such as T5 or BART, for descriptions and summaries."""

import inspect
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import torch
from overrides import override
from torch import Tensor, nn

from gistnlp.data import Record, TextBatch, Vocabulary
from gistnlp.data.hub import WindowLength, subwords_of
from gistnlp.devices import send
from gistnlp.errors import ConfigurationError
from gistnlp.generation import BeamSearch, Hypothesis
from gistnlp.model import Model
from gistnlp.models.generation.int8_search import Int8Search
from gistnlp.models.generation.text_generator import TextGenerator
from gistnlp.modules import DecoderState
from gistnlp.modules.backbones import gather_rows, load_network, read_in_windows, window_of

_IGNORED = -100


class _Encoded(NamedTuple):
    states: Tensor
    """(batch, subwords, width)"""
    owners: Tensor
    """(batch, subwords): which word each is part of, counted from 1. The prefix and special tokens have 0."""
    mask: Tensor


@dataclass(frozen=True)
class _Source:
    """A batch of texts."""

    words: list[list[str]]
    encoded: _Encoded | None
    """None where a search in int8 may follow, which does its own encoding."""


@Model.register("pretrained_seq2seq")
class PretrainedSeq2Seq(TextGenerator):
    """A Hugging Face encoder-decoder. It splits the reader's words into its own subwords. It needs the extra `hf`.

    The steps and the n-grams of its search count subwords.

    Args:
        model_name: A name on the Hugging Face hub, or a folder.
        prefix: An instruction to put before each source, such as `summarize:`.
        max_length: A longer source is encoded in consecutive windows of this many subwords, and the decoder
            attends to them all. By default, the model's limit.
        transformer_kwargs: Passed to transformers' `AutoModelForSeq2SeqLM`.
        int8: On a CPU, generate with a copy of a T5 that is quantised to 8 bits, through CTranslate2. Other networks,
            constraints other than `repeated-ngram-blocking`, and sources longer than `max_length` stay in float32.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        model_name: str,
        prefix: str = "",
        max_length: WindowLength | None = None,
        transformer_kwargs: dict[str, Any] | None = None,
        int8: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        self.network = load_network(vocab, model_name, transformer_kwargs, generates=True)
        self.subwords = subwords = subwords_of(model_name, None, vocab)
        self.window = window_of(self.network, max_length)
        self.prefix = [index for word in prefix.split() for index in subwords.of_word(word)]
        config = self.network.config
        self.end, self.padding = config.eos_token_id, config.pad_token_id
        self.lead = [config.decoder_start_token_id, *subwords.first]
        """What the decoder reads before a text's first subword."""
        self.max_steps = (getattr(config, "max_position_embeddings", None) or 1 << 20) - len(self.lead)
        if self.beam_search.max_steps > self.max_steps:
            raise ConfigurationError(f"beam_search.max_steps may be at most {self.max_steps} for this model.")
        # The output layer may have more rows than there are subwords.
        spare = range(subwords.backend.get_vocab_size(), self.network.get_output_embeddings().out_features)
        self.forbidden = sorted({*subwords.special, *spare} - {self.end})
        self._cache_key = (
            "cache" if "cache" in inspect.signature(self.network.forward).parameters else "past_key_values"
        )
        self._int8 = Int8Search(self.network, self.end, self.forbidden) if int8 else None

    @override
    def train(self, mode: bool = True) -> Self:
        if mode and self._int8:
            self._int8.forget()  # A fused optimizer may change the weights without counting a new version.
        return super().train(mode)

    def forward(self, source: TextBatch, target: TextBatch | None = None) -> dict[str, Any]:
        """Given a target, and outside training, the outputs also hold the `attention` logits of its `steps`."""
        if source.join_subwords:
            raise ConfigurationError(
                "pretrained_seq2seq splits words itself. Give its reader the tokenizer whitespace."
            )
        words = source.tokens()
        if target is None:
            return {"source": _Source(words, None if self._may_quantise() else self._encode(words))}
        encoded = self._encode(words)
        texts = [[index for word in words for index in self.subwords.of_word(word)] for words in target.tokens()]
        texts = [ids[: self.max_steps] for ids in texts]
        found, labels = self._force(encoded, texts)
        loss = nn.functional.cross_entropy(found.logits.flatten(0, 1).float(), labels.flatten(), ignore_index=_IGNORED)
        outputs = {"source": _Source(words, encoded), "loss": loss, "loss_weight": sum(map(len, texts)) + len(texts)}
        if self.training:
            return outputs
        return outputs | {"attention": self._attention(found, encoded, words).log(), "steps": labels != _IGNORED}

    @override
    def explain(self, outputs: dict[str, Any], batch: dict[str, Any]) -> list[Record]:
        source, start = outputs["source"], len(self.lead) - 1
        results = self._generate(source)
        best = [found[0].tokens for found in results]
        encoded = source.encoded or self._encode(source.words)
        weights = self._attention(self._force(encoded, best)[0], encoded, source.words)
        return [
            self._prediction(found, source)
            | {
                "source_tokens": words,
                "output_tokens": [self.subwords.backend.decode([index]).strip() for index in ids],
                "copy_weights": rows[start : start + len(ids), : len(words)].tolist(),
            }
            for found, ids, words, rows in zip(results, best, source.words, weights, strict=True)
        ]

    def _may_quantise(self) -> bool:
        return bool(self._int8) and not self.training and not torch.is_grad_enabled()

    def _ids_of(self, words: list[str]) -> list[int]:
        return self.prefix + [index for word in words for index in self.subwords.of_word(word)]

    def _encode(self, words: list[list[str]]) -> _Encoded:
        texts, owners = list(map(self._ids_of, words)), []
        for row in words:
            numbers = [number for number, word in enumerate(row, start=1) for _ in self.subwords.of_word(word)]
            owners.append(torch.tensor([0] * (len(self.subwords.first) + len(self.prefix)) + numbers, dtype=torch.long))
        states, places = read_in_windows(self.network.get_encoder(), self.subwords, texts, self.window)
        sizes = torch.tensor(list(map(len, places))).clamp(min=1)
        length, device = int(sizes.max()), states.device
        padded = torch.stack([nn.functional.pad(row, (0, length - len(row))) for row in owners])
        mask = torch.arange(length) < sizes[:, None]
        return _Encoded(gather_rows(states, places, length), send(padded, device), send(mask, device))

    def _force(self, source: _Encoded, texts: list[list[int]]) -> tuple[Any, Tensor]:
        """Teacher forcing: the network's outputs for the given targets, and the labels to predict."""
        length, outputs, device = max(map(len, texts)), len(texts) // len(source.mask), source.mask.device
        inputs = [self.lead + ids + [self.padding] * (length - len(ids)) for ids in texts]
        labels = [
            [_IGNORED] * (len(self.lead) - 1) + [*ids, self.end] + [_IGNORED] * (length - len(ids)) for ids in texts
        ]
        found = self.network(
            encoder_outputs=(source.states.repeat_interleave(outputs, 0),),
            attention_mask=source.mask.repeat_interleave(outputs, 0),
            decoder_input_ids=send(torch.tensor(inputs), device),
            output_attentions=not self.training,
            use_cache=False,
        )
        return found, send(torch.tensor(labels), device)

    def _attention(self, found: Any, source: _Encoded, texts: list[list[str]]) -> Tensor:
        """(batch, steps, words): the mean of all heads and layers, with subwords summed into words."""
        mean = torch.stack([layer.float().mean(1) for layer in found.cross_attentions]).mean(0)
        words = mean.new_zeros(*mean.shape[:2], max(1, *map(len, texts)) + 1)
        words = words.scatter_add_(2, source.owners[:, None].expand_as(mean), mean)[..., 1:].clamp(min=1e-30)
        return words / words.sum(-1, keepdim=True)

    @override
    def log_probs(self, source: Any, outputs: list[list[int]]) -> Tensor:
        found, labels = self._force(source.encoded or self._encode(source.words), outputs)
        logits = found.logits.float().transpose(1, 2)
        return -nn.functional.cross_entropy(logits, labels, ignore_index=_IGNORED, reduction="none").sum(1)

    @override
    def search(self, source: Any, beam_search: BeamSearch) -> list[list[Hypothesis]]:
        found: dict[int, list[Hypothesis]] = {}
        if self._int8 and self._may_quantise() and self._int8.supports(beam_search):
            framed = (self.subwords.first + self._ids_of(words) + self.subwords.last for words in source.words)
            if short := {row: ids for row, ids in enumerate(framed) if len(ids) <= self.window}:
                found |= zip(short, self._int8.search(list(short.values()), beam_search), strict=True)
        if rows := [row for row in range(len(source.words)) if row not in found]:
            encoded = (not found and source.encoded) or self._encode([source.words[row] for row in rows])
            found |= zip(rows, self._search(encoded, beam_search), strict=True)
        # An empty source gets an empty output.
        return [found[row] if words else [Hypothesis([], 0.0)] for row, words in enumerate(source.words)]

    def _search(self, source: _Encoded, beam_search: BeamSearch) -> list[list[Hypothesis]]:
        cache: Any = None
        states, mask, is_narrowed = source.states, source.mask, False
        forbidden = send(torch.tensor(self.forbidden, dtype=torch.long), mask.device)

        def step(tokens: Tensor, state: DecoderState) -> tuple[Tensor, DecoderState]:
            nonlocal cache, states, mask, is_narrowed
            inputs, parents = tokens[:, None], state["rows"]
            if cache is None:
                inputs = tokens.new_tensor(self.lead).expand(len(tokens), -1)
            elif len(parents) == len(mask) and not is_narrowed:
                # Hypotheses of one source share their cross-attention cache.
                cache.self_attention_cache.reorder_cache(parents)
            else:
                cache.reorder_cache(parents)
                states, mask, is_narrowed = states[parents], mask[parents], False
            arguments = {"encoder_outputs": (states,), "attention_mask": mask, self._cache_key: cache}
            found = self.network(decoder_input_ids=inputs, use_cache=True, **arguments)
            cache = found[self._cache_key]
            log_probs = found.logits[:, -1].float().log_softmax(-1).index_fill_(1, forbidden, -torch.inf)
            return log_probs, {"rows": torch.arange(len(tokens), device=tokens.device)}

        def narrow(rows: Tensor) -> None:
            nonlocal is_narrowed
            is_narrowed = True

        rows = torch.arange(len(mask), device=mask.device)
        return beam_search.search(torch.full_like(rows, self.lead[-1]), {"rows": rows}, step, self.end, narrow)

    @override
    def text_of(self, tokens: list[int], source: Any) -> str:
        return str(self.subwords.backend.decode(tokens).strip())
