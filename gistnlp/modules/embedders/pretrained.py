"""AllenNLP's embedders for pretrained transformers."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal, Self

import torch
from overrides import override
from torch import Tensor, nn

from gistnlp.data import DatasetReader, TextBatch, Vocabulary
from gistnlp.data.hub import WindowLength, subwords_of
from gistnlp.data.indexers.pretrained import (
    PretrainedIndexer,
    PretrainedTransformerIndexer,
    PretrainedTransformerMismatchedIndexer,
)
from gistnlp.data.tokenizers.pretrained import PretrainedTransformerTokenizer
from gistnlp.devices import send
from gistnlp.errors import ConfigurationError
from gistnlp.modules.backbones import gather_rows, load_network, read_in_windows, window_of
from gistnlp.modules.embedders.embedder import TokenEmbedder


class _ScalarMix(nn.Module):
    """ELMo's scalar mix: a learned weighted mean of layers, times a learned scale (Peters et al. 2018)."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self.scalar_parameters, self.gamma = nn.Parameter(torch.zeros(count)), nn.Parameter(torch.ones(1))

    def forward(self, layers: Sequence[Tensor]) -> Tensor:
        return self.gamma * (torch.stack(list(layers), -1) * self.scalar_parameters.softmax(0)).sum(-1)


class _PretrainedEmbedder(TokenEmbedder):
    """Reads a text with a pretrained encoder, or with the encoder of an encoder-decoder.

    Args:
        model_name: A name on the Hugging Face hub, or a folder. It needs the extra `hf`.
        max_length: A longer text is read in consecutive windows of this many subwords. By default, the model's limit
            up to 1,024, or 512 if it has none.
        sub_module: Only `encoder`, which is also the default for an encoder-decoder.
        train_parameters: Whether training changes the encoder.
        eval_mode: Switch its dropout off in training too.
        last_layer_only: Return the last layer's states. If false, return a learned mixture of all layers.
        gradient_checkpointing: Save memory in training, by computing states again for the backward pass.
        tokenizer_kwargs: Passed to transformers' `AutoTokenizer`.
        transformer_kwargs: Passed to transformers' `AutoModel`.
    """

    _indexer: ClassVar[type[PretrainedIndexer]]
    _name: ClassVar[str]

    def __init__(
        self,
        vocab: Vocabulary,
        model_name: str,
        max_length: WindowLength | None = None,
        sub_module: Literal["encoder"] | None = None,
        train_parameters: bool = True,
        eval_mode: bool = False,
        last_layer_only: bool = True,
        gradient_checkpointing: bool | None = None,
        tokenizer_kwargs: dict[str, Any] | None = None,
        transformer_kwargs: dict[str, Any] | None = None,
    ) -> None:
        super().__init__()
        self.model_name, self.eval_mode = model_name, eval_mode
        network = load_network(vocab, model_name, transformer_kwargs)
        self.subwords = subwords_of(model_name, tokenizer_kwargs, vocab)
        self.window, self.output_dim = window_of(network, max_length), network.config.hidden_size
        if gradient_checkpointing:
            network.gradient_checkpointing_enable(gradient_checkpointing_kwargs={"use_reentrant": False})
        self._scalar_mix = None if last_layer_only else _ScalarMix(network.config.num_hidden_layers)
        self.transformer_model = network.get_encoder() if network.config.is_encoder_decoder else network
        self.transformer_model.requires_grad_(train_parameters).has_pretrained_weights = True
        if pooler := getattr(network, "pooler", None):  # Nothing here uses it. bert_pooler has its own copy.
            pooler.requires_grad_(False)
        self.train()

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.transformer_model.train(mode and not self.eval_mode)
        return self

    @override
    def check_reader(self, reader: DatasetReader, name: str) -> None:
        indexer, tokenizer = reader.token_indexers[name], reader.tokenizer
        if not isinstance(indexer, self._indexer) or indexer.model_name != self.model_name:
            raise ConfigurationError(
                f"The token embedder {name!r} needs dataset_reader.token_indexers.{name} to be a {self._name} "
                f"with the model_name {self.model_name!r}."
            )
        splits_with = tokenizer.model_name if isinstance(tokenizer, PretrainedTransformerTokenizer) else None
        if splits_with != (self.model_name if self._indexer is PretrainedTransformerIndexer else None):
            raise ConfigurationError(
                f"dataset_reader.tokenizer does not fit the token embedder {name!r}. pretrained_transformer needs the "
                "tokenizer of that type and model_name, and pretrained_transformer_mismatched one that gives words."
            )

    def _read(self, texts: list[list[int]]) -> tuple[Tensor, list[list[int]]]:
        return read_in_windows(self.transformer_model, self.subwords, texts, self.window, self._scalar_mix)


@TokenEmbedder.register("pretrained_transformer")
class PretrainedTransformerEmbedder(_PretrainedEmbedder):
    """A pretrained encoder's state for each subword of the `pretrained_transformer` tokenizer."""

    _indexer, _name = PretrainedTransformerIndexer, "pretrained_transformer"

    @override
    def embed(self, text: TextBatch, name: str) -> Tensor:
        first, last, cpu_text = self.subwords.first, self.subwords.last, text.on_cpu()
        texts, shown = [], []
        for row in cpu_text.ids_of(name)[cpu_text.words].tolist():
            ids = [index - 1 for index in row if index]
            # Each window gets special tokens. Their states are returned only if the input text had them too.
            start = len(first) if ids[: len(first)] == first else 0
            end = len(ids) - len(last) if ids[start:][len(ids) - start - len(last) :] == last else len(ids)
            texts.append(ids[start:end])
            shown.append(slice(len(first) - start, len(first) - start + len(ids)))
        states, places = self._read(texts)
        return gather_rows(states, [rows[part] for rows, part in zip(places, shown, strict=True)], text.mask.size(1))


@TokenEmbedder.register("pretrained_transformer_mismatched")
class PretrainedTransformerMismatchedEmbedder(_PretrainedEmbedder):
    """One vector for each word, from a pretrained encoder's states for its subwords.

    Args:
        sub_token_mode: `avg` takes the mean of a word's subword states, and `first` takes the first.
    """

    _indexer, _name = PretrainedTransformerMismatchedIndexer, "pretrained_transformer_mismatched"

    def __init__(self, sub_token_mode: Literal["avg", "first"] = "avg", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.sub_token_mode = sub_token_mode

    @override
    def embed(self, text: TextBatch, name: str) -> Tensor:
        cpu_text = text.on_cpu()
        pieces = cpu_text.ids_of(name)[cpu_text.words]  # (batch, length, subwords)
        real, skipped = pieces > 0, len(self.subwords.first)
        texts = [(row[kept] - 1).tolist() for row, kept in zip(pieces, real, strict=True)]
        states, places = self._read(texts)
        rows = [row for ids, found in zip(texts, places, strict=True) for row in found[skipped : skipped + len(ids)]]
        sizes = real.sum(2).flatten()
        starts, index = sizes.cumsum(0) - sizes, torch.tensor(rows, dtype=torch.long)
        if self.sub_token_mode == "first":
            index, starts = index[starts[sizes > 0]], (sizes > 0).cumsum(0) - (sizes > 0).long()
        words = nn.functional.embedding_bag(send(index, states.device), states.float(), send(starts, states.device))
        return words.view(*text.mask.shape, -1)
