"""Turning distinct token strings into ids."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
from overrides import override
from pydantic import NonNegativeInt, PositiveInt

from gistnlp.config import Registrable, note_unneeded
from gistnlp.data.tokenizers.tokenizer import CharacterTokenizer
from gistnlp.data.vocabulary.vocabulary import Vocabulary
from gistnlp.gist.scoring.indexing import WordIndexer, padded_ids

_NO_PADDING = "the cnn pooler pads short texts itself"


class TokenIndexer(Registrable):
    """Maps a token to ids. It runs once for each distinct string, not once for each occurrence."""

    default_implementation = "single_id"
    namespace: str

    def pieces(self, token: str) -> Sequence[str]:
        """The vocabulary entries that stand for `token`."""
        raise NotImplementedError

    def index(self, tokens: Sequence[str], vocab: Vocabulary) -> np.ndarray:
        """One row of ids for each token, padded with 0."""
        return padded_ids(self._ids(tokens, vocab))

    def _ids(self, tokens: Sequence[str], vocab: Vocabulary) -> list[list[int]]:
        return [[vocab.get_token_index(piece, self.namespace) for piece in self.pieces(token)] for token in tokens]


class PortableIndexer(TokenIndexer):
    """An indexer whose `rules` an exported detector can follow without torch."""

    rules: WordIndexer

    @override
    def pieces(self, token: str) -> Sequence[str]:
        return self.rules.pieces(token)

    @override
    def index(self, tokens: Sequence[str], vocab: Vocabulary) -> np.ndarray:
        return self.rules.table(self._ids(tokens, vocab))


@TokenIndexer.register("single_id")
class SingleIdTokenIndexer(PortableIndexer):
    """One id for each token.

    Args:
        namespace: The vocabulary's namespace.
        lowercase_tokens: Look tokens up in lower case.
        feature_name: Only `text`: tokens have no other features.
        token_min_padding_length: No effect: the `cnn` pooler pads short texts itself.
    """

    def __init__(
        self,
        namespace: str = "tokens",
        lowercase_tokens: bool = False,
        feature_name: Literal["text"] = "text",
        token_min_padding_length: NonNegativeInt = 0,
    ) -> None:
        note_unneeded(_NO_PADDING, token_min_padding_length=token_min_padding_length)
        self.namespace, self.rules = namespace, WordIndexer("single_id", lowercase_tokens)


@TokenIndexer.register("characters")
class TokenCharactersIndexer(PortableIndexer):
    """One id for each character of a token.

    Args:
        namespace: The vocabulary's namespace.
        min_padding_length: The minimum number of characters to pad each token to. The `cnn` pooler does not need it.
        max_characters: How many of a token's first characters are used.
        character_tokenizer: Splits a token into characters.
        token_min_padding_length: No effect: the `cnn` pooler pads short texts itself.
    """

    def __init__(
        self,
        namespace: str = "token_characters",
        min_padding_length: NonNegativeInt = 0,
        max_characters: PositiveInt = 32,
        character_tokenizer: CharacterTokenizer | None = None,
        token_min_padding_length: NonNegativeInt = 0,
    ) -> None:
        note_unneeded(_NO_PADDING, token_min_padding_length=token_min_padding_length)
        rules = (character_tokenizer or CharacterTokenizer()).rules
        self.namespace = namespace
        self.rules = replace(rules, max_characters=max_characters, least_width=max(1, min_padding_length))
