"""What counting shows about a token: how often and where it occurs, and how rare it is."""

import functools

import numpy as np
import torch
from overrides import override
from torch import Tensor

from gistnlp.data import UNKNOWN_ID, Dataset, Text, TextBatch, Vocabulary
from gistnlp.devices import send
from gistnlp.modules._embedders import TokenEmbedder
from gistnlp.text import is_content, is_word, singular


@TokenEmbedder.register("surface_features")
class SurfaceFeatures(TokenEmbedder):
    """Eleven numbers for each token, none of them learned.

    They are the log counts in the text of the word, of its singular, and of the pairs of content words
    that it ends and starts; its inverse document frequency in the training data; the logs of its position
    and of the word's first position; and whether it is that first occurrence, a content word, punctuation,
    or has a digit.

    Args:
        indexer: The name of the `single_id` indexer whose words get a document frequency.
        vocab_namespace: That indexer's namespace.
    """

    idf: Tensor

    def __init__(self, vocab: Vocabulary, indexer: str = "tokens", vocab_namespace: str = "tokens") -> None:
        super().__init__()
        self.vocab = vocab
        self.indexer = indexer
        self.register_buffer("idf", torch.zeros(vocab.get_vocab_size(vocab_namespace)))

    @override
    def get_output_dim(self) -> int:
        return 11

    @override
    def initialize(self, dataset: Dataset) -> None:
        if self.indexer not in dataset.reader.token_indexers:
            return  # The first batch says what is wrong.
        ids = dataset.reader.token_indexers[self.indexer].index(dataset.strings, self.vocab)
        documents = np.zeros(len(self.idf))
        texts = next(dataset.columns[key] for key, field in dataset.reader.fields.items() if isinstance(field, Text))
        for record in range(len(dataset)):
            documents[ids[texts.flat(record)]] += 1  # Once for each distinct id.
        documents[UNKNOWN_ID] = 0
        idf = np.log(len(dataset) / (1 + documents))
        # A word that is too rare for the vocabulary counts as its rarest words do.
        idf[UNKNOWN_ID] = np.quantile(idf, 0.95)
        self.idf.copy_(torch.from_numpy(idf))

    @override
    def embed(self, text: TextBatch, name: str) -> Tensor:
        counted = send(self._counted(text.on_cpu()), self.idf.device).to(self.idf)
        rarity = self.idf[text.ids_of(self.indexer)][text.words, None] / 5
        return torch.cat([counted[..., :4], rarity, counted[..., 4:]], -1) * text.mask[..., None]

    @staticmethod
    def _counted(text: TextBatch) -> Tensor:
        """All but the document frequency. On a GPU, finding equal words would make the host wait."""
        lower = [string.lower() for string in text.strings]

        def numbered(strings: list[str]) -> Tensor:
            numbers: dict[str, int] = {}
            table = np.array([numbers.setdefault(string, len(numbers)) for string in strings])
            return torch.from_numpy(table)[text.words]

        kinds = np.frombuffer(bytearray().join(map(_flags, lower)), np.uint8).reshape(-1, 3)
        flags = torch.from_numpy(kinds).float()[text.words]  # (batch, length, 3)
        words, content = numbered(lower), flags[..., 0]
        groups = _groups(words)
        positions = torch.arange(words.size(1)).expand_as(words)
        first = positions.new_zeros(words.numel())
        first = first.scatter_reduce(0, groups.flatten(), positions.flatten(), "amin", include_self=False)[groups]
        pairs = _log_counts(_groups(words[:, :-1] * len(lower) + words[:, 1:])) * content[:, :-1] * content[:, 1:]
        features = [
            _log_counts(groups),
            _log_counts(_groups(numbered(list(map(singular, lower))))),
            torch.nn.functional.pad(pairs, (1, 0)),
            torch.nn.functional.pad(pairs, (0, 1)),
            positions.log1p() / 3,
            first.log1p() / 3,
            (first == positions).float(),
        ]
        return torch.cat([torch.stack(features, -1), flags], -1)


@functools.lru_cache(maxsize=1 << 16)
def _flags(token: str) -> bytes:
    return bytes([is_content(token), not is_word(token), any(map(str.isdigit, token))])


def _groups(values: Tensor) -> Tensor:
    """Numbers that two entries share exactly when they are equal and in the same row."""
    rows = torch.arange(len(values))[:, None]
    return (values * len(values) + rows).unique(return_inverse=True)[1]


def _log_counts(groups: Tensor) -> Tensor:
    return groups.flatten().bincount()[groups].log()
