"""AllenNLP's indexers for pretrained transformers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from overrides import override

from gistnlp.data.hub import WindowLength, require_extra, subwords_of
from gistnlp.data.indexers.indexer import TokenIndexer
from gistnlp.data.vocabulary.vocabulary import Vocabulary
from gistnlp.gist.scoring.indexing import padded_ids

_MAX_WORD_PIECES = 32


class PretrainedIndexer(TokenIndexer):
    """Ids from a pretrained model's own vocabulary, plus 1, so that 0 is padding.

    Args:
        model_name: A name on the Hugging Face hub, or a folder. It needs the extra `hf`.
        namespace: No effect: the ids are not in gistnlp's vocabulary.
        max_length: No effect: the embedder's `max_length` makes the windows.
        tokenizer_kwargs: Passed to transformers' `AutoTokenizer`.
    """

    def __init__(
        self,
        model_name: str,
        namespace: str = "tags",
        max_length: WindowLength | None = None,
        tokenizer_kwargs: dict[str, Any] | None = None,
    ) -> None:
        require_extra()
        self.model_name, self.namespace, self._options = model_name, namespace, tokenizer_kwargs

    @override
    def pieces(self, token: str) -> Sequence[str]:
        return []


@TokenIndexer.register("pretrained_transformer")
class PretrainedTransformerIndexer(PretrainedIndexer):
    """One id for each subword that the `pretrained_transformer` tokenizer has made."""

    @override
    def index(self, tokens: Sequence[str], vocab: Vocabulary) -> np.ndarray:
        subwords = subwords_of(self.model_name, self._options, vocab)
        return np.array([subwords.id_of(token) + 1 if token else 0 for token in tokens], np.int32)


@TokenIndexer.register("pretrained_transformer_mismatched")
class PretrainedTransformerMismatchedIndexer(PretrainedIndexer):
    """The ids of the first 32 subwords of each word."""

    @override
    def index(self, tokens: Sequence[str], vocab: Vocabulary) -> np.ndarray:
        subwords = subwords_of(self.model_name, self._options, vocab)
        return padded_ids([index + 1 for index in subwords.of_word(token)[:_MAX_WORD_PIECES]] for token in tokens)
