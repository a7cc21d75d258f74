"""Turning distinct token strings into ids."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from overrides import override
from pydantic import NonNegativeInt, PositiveInt

from gistnlp.config import Registrable, note_unneeded
from gistnlp.data.tokenizers.tokenizer import CharacterTokenizer
from gistnlp.data.vocabulary.vocabulary import Vocabulary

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
        rows = [[vocab.get_token_index(piece, self.namespace) for piece in self.pieces(token)] for token in tokens]
        table = np.zeros((len(rows), max([1, *map(len, rows)])), np.int32)
        for index, row in enumerate(rows):
            table[index, : len(row)] = row
        return table


@TokenIndexer.register("single_id")
class SingleIdTokenIndexer(TokenIndexer):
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
        self.namespace = namespace
        self.lowercase_tokens = lowercase_tokens

    @override
    def pieces(self, token: str) -> Sequence[str]:
        return [token.lower() if self.lowercase_tokens else token] if token else []

    @override
    def index(self, tokens: Sequence[str], vocab: Vocabulary) -> np.ndarray:
        pieces = map(self.pieces, tokens)
        return np.array([vocab.get_token_index(one[0], self.namespace) if one else 0 for one in pieces], np.int32)


@TokenIndexer.register("characters")
class TokenCharactersIndexer(TokenIndexer):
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
        self.character_tokenizer = character_tokenizer
        self.namespace = namespace
        self.min_padding_length = min_padding_length
        self.max_characters = max_characters

    @override
    def pieces(self, token: str) -> Sequence[str]:
        start = token[: self.max_characters]
        return self.character_tokenizer.tokenize(start) if self.character_tokenizer else start

    @override
    def index(self, tokens: Sequence[str], vocab: Vocabulary) -> np.ndarray:
        table = super().index(tokens, vocab)
        return np.pad(table, ((0, 0), (0, max(0, self.min_padding_length - table.shape[1]))))
