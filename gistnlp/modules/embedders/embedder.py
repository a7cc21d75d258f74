"""Turning tokens into vectors."""

import itertools
import logging
from typing import Annotated

import numpy as np
import torch
from overrides import override
from pydantic import NonNegativeInt, PositiveFloat, PositiveInt
from torch import Tensor, nn

from gistnlp.config import FromParent, InputFile, Lazy, Registrable, note_unneeded
from gistnlp.data import PADDING_ID, UNKNOWN_ID, Dataset, DatasetReader, TextBatch, Vocabulary
from gistnlp.data.indexers.pretrained import PretrainedIndexer
from gistnlp.data.vocabulary.vectors import read_vectors, words_with_vectors
from gistnlp.errors import ConfigurationError, DataError
from gistnlp.modules.dropout import Dropout, Rate
from gistnlp.modules.encoders.poolers import Seq2VecEncoder
from gistnlp.modules.onednn import Linear
from gistnlp.modules.sized import SizedModule
from gistnlp.paths import is_missing

logger = logging.getLogger(__name__)


class TokenEmbedder(SizedModule, Registrable):
    """Gives each token a vector. `forward` sees each distinct token of a batch once."""

    default_implementation = "embedding"

    def embed(self, text: TextBatch, name: str) -> Tensor:
        """(batch, length, width), from the indexer called `name`. Override it if context matters."""
        return nn.functional.embedding(text.words, self(text.ids_of(name)))

    def initialize(self, dataset: Dataset) -> None:
        """Called once before training starts, for example to read word vectors. Loading an archive skips it."""

    def check_reader(self, reader: DatasetReader, name: str) -> None:
        """Raise a `ConfigurationError` if the reader's indexer `name` gives ids that this embedder cannot use."""
        indexer = reader.token_indexers[name]
        for table in self.modules():
            if not isinstance(table, Embedding):
                continue
            if isinstance(indexer, PretrainedIndexer):
                raise ConfigurationError(f"The indexer {name!r} needs a token embedder of its own type.")
            if len(table.weight) < table.vocab.get_vocab_size(indexer.namespace):
                if table.namespace == indexer.namespace:
                    raise ConfigurationError(
                        f"Words were added to {table.namespace!r} after the token embedder {name!r} was made. "
                        "Give all embedders of that namespace the same pretrained_file and pretrained_words."
                    )
                raise ConfigurationError(
                    f"The token embedder {name!r} is made for the namespace {table.namespace!r}, but its indexer "
                    f"uses {indexer.namespace!r}. Set its vocab_namespace."
                )


@TokenEmbedder.register("embedding")
class Embedding(TokenEmbedder):
    """A table of vectors, random or read from a file in GloVe's format.

    Args:
        embedding_dim: The width of the table.
        pretrained_file: A path or URL of word vectors to start from.
        trainable: Whether training changes the table.
        projection_dim: Map the vectors linearly to this width.
        vocab_namespace: The namespace of the ids. By default `tokens`, or `token_characters` for characters.
        scaled: Initialise the table small, and multiply vectors by the square root of their width, as the Transformer
            does.
        word_dropout: The share of tokens that training replaces with the unknown word, which trains that word's vector.
        default_namespace: The namespace to use if `vocab_namespace` is not given.
        num_embeddings: The minimum number of rows. By default, there is one for each id.
        padding_index: A row that starts at zero and is never trained.
        max_norm: Vectors with a larger norm are scaled down to this norm when they are looked up.
        norm_type: The p of the p-norm for `max_norm`.
        scale_grad_by_freq: Divide a row's gradient by how often the batch has its word.
        sparse: No effect: gradients are dense.
        pretrained_words: Add this many of `pretrained_file`'s first words to the vocabulary, so that a word which
            training never saw has its own vector.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        embedding_dim: PositiveInt,
        pretrained_file: InputFile | None = None,
        trainable: bool = True,
        projection_dim: PositiveInt | None = None,
        vocab_namespace: str | None = None,
        scaled: bool = False,
        word_dropout: Rate = 0.0,
        default_namespace: Annotated[str, FromParent("default_namespace")] = "tokens",
        num_embeddings: PositiveInt | None = None,
        padding_index: NonNegativeInt | None = None,
        max_norm: PositiveFloat | None = None,
        norm_type: PositiveFloat = 2.0,
        scale_grad_by_freq: bool = False,
        sparse: bool = False,
        pretrained_words: NonNegativeInt = 0,
    ) -> None:
        super().__init__()
        note_unneeded("gradients are dense", sparse=sparse)
        self.vocab = vocab
        self.namespace = vocab_namespace or default_namespace
        self.pretrained_file = pretrained_file
        self.word_dropout = word_dropout
        self.scale = embedding_dim**0.5 if scaled else 1.0
        key = f"pretrained words: {self.namespace}"
        if pretrained_file and pretrained_words and key not in vocab.embedded:  # An archive's vocabulary has them.
            vocab.embedded.add(key, pretrained_words)
            for word in itertools.islice(words_with_vectors(pretrained_file), pretrained_words):
                vocab.add_token_to_namespace(word, self.namespace)
        rows = max(vocab.get_vocab_size(self.namespace), num_embeddings or 0)
        if (padding_index or 0) >= rows:
            raise ConfigurationError(f"padding_index is {padding_index}, but the table has {rows} rows.")
        self.padding_index = padding_index
        self._lookup = (padding_index, max_norm, norm_type, scale_grad_by_freq)
        self.weight = nn.Parameter(torch.empty(rows, embedding_dim), trainable)
        if scaled:
            nn.init.normal_(self.weight, std=1 / self.scale)
        else:
            nn.init.xavier_uniform_(self.weight)
        if padding_index is not None:
            self.weight.data[padding_index] = 0
        self.projection = Linear(embedding_dim, projection_dim) if projection_dim else nn.Identity()
        self.output_dim = projection_dim or embedding_dim

    def forward(self, ids: Tensor) -> Tensor:
        """Look up a vector for each id."""
        return self.projection(nn.functional.embedding(ids, self.weight, *self._lookup) * self.scale)

    @override
    def embed(self, text: TextBatch, name: str) -> Tensor:
        ids = text.ids_of(name)[text.words]
        if self.training and self.word_dropout:
            ids = ids.masked_fill(torch.rand(ids.shape, device=ids.device) < self.word_dropout, UNKNOWN_ID)
        return self.forward(ids)

    @override
    def initialize(self, dataset: Dataset) -> None:
        if not self.pretrained_file:
            return
        rows, vectors = self._read_rows(self.pretrained_file, 0)
        if not rows:
            raise DataError(f"{self.pretrained_file} has no vector for any word of the training data.")
        self.weight.data.normal_(float(vectors.mean()), float(vectors.std(correction=0)))
        self.weight.data[rows] = vectors
        if self.padding_index is not None:
            self.weight.data[self.padding_index] = 0

    def initialize_new_rows(self, first: int) -> None:
        """Initialise the rows from `first` on: from `pretrained_file`, or at random with the old rows' statistics."""
        table = self.weight.data
        table[first:].normal_(float(table[:first].mean()), float(table[:first].std()))
        if self.pretrained_file and first < len(table) and not is_missing(self.pretrained_file):
            rows, vectors = self._read_rows(self.pretrained_file, first)
            table[rows] = vectors

    def _read_rows(self, location: str, first: int) -> tuple[list[int], Tensor]:
        """The ids from `first` on whose words the file has, and their vectors."""
        size, width = self.vocab.get_vocab_size(self.namespace), self.weight.size(1)
        ids = {self.vocab.get_token_from_index(index, self.namespace): index for index in range(first, size)}
        found = read_vectors(location, width, ids)
        logger.info("%s has vectors for %d of %d words.", location, len(found), len(ids))
        vectors = np.array(list(found.values()), np.float32).reshape(-1, width)
        return [ids[token] for token in found], torch.from_numpy(vectors) / self.scale


@TokenEmbedder.register("character_encoding")
class TokenCharactersEncoder(TokenEmbedder):
    """Pools the vectors of a token's characters. With the `cnn` pooler, this is a char-CNN.

    Args:
        embedding: The characters' vectors.
        encoder: Pools them into one.
        dropout: Dropout on the result.
    """

    def __init__(self, embedding: Lazy[Embedding], encoder: Lazy[Seq2VecEncoder], dropout: Rate = 0.0) -> None:
        super().__init__()
        self.embedding = embedding.construct(default_namespace="token_characters")
        self.encoder = encoder.construct(input_dim=self.embedding.get_output_dim())
        self.dropout = Dropout(dropout)
        self.output_dim = self.encoder.get_output_dim()

    def forward(self, ids: Tensor) -> Tensor:
        mask = ids != PADDING_ID  # (distinct, characters)
        mask[:, 0] = True
        return self.encoder(self.embedding(ids), mask)

    @override
    def embed(self, text: TextBatch, name: str) -> Tensor:
        return self.dropout(super().embed(text, name))


class TextFieldEmbedder(nn.Module, Registrable):
    """Concatenates the vectors of several token embedders.

    Args:
        token_embedders: One embedder for each of the reader's indexers, under the same name.
    """

    default_implementation = "basic"

    def __init__(self, token_embedders: dict[str, TokenEmbedder]) -> None:
        super().__init__()
        if not token_embedders:
            raise ConfigurationError("token_embedders is empty. Give one for each of the reader's token_indexers.")
        self.token_embedders = dict(sorted(token_embedders.items()))
        for name, embedder in self.token_embedders.items():
            self.add_module(f"token_embedder_{name}", embedder)

    def get_output_dim(self) -> int:
        """The width of the concatenated vectors."""
        return sum(embedder.get_output_dim() for embedder in self.token_embedders.values())

    def check_reader(self, reader: DatasetReader) -> None:
        """Raise a `ConfigurationError` if the reader's indexers do not fit the token embedders."""
        for name in self.token_embedders.keys() & reader.token_indexers.keys():
            self.token_embedders[name].check_reader(reader, name)

    def forward(self, text: TextBatch) -> Tensor:
        """Embed a batch of texts as (batch, length, width)."""
        parts = [embedder.embed(text, name) for name, embedder in self.token_embedders.items()]
        return torch.cat(parts, -1) if len(parts) > 1 else parts[0]


TextFieldEmbedder.register("basic")(TextFieldEmbedder)
