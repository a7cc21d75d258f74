"""Count-based features of a token: how often and where it occurs, and how rare it is."""

from dataclasses import dataclass, field

import numpy as np
import torch
from overrides import override
from torch import Tensor

from gistnlp.data import UNKNOWN_ID, Dataset, Text, TextBatch, Vocabulary
from gistnlp.devices import send
from gistnlp.gist.scoring.word_features import counted_features
from gistnlp.modules.embedders.embedder import TokenEmbedder


@dataclass(frozen=True)
class ExportedText(TextBatch):
    """The input of an exported network: windows without padding, and `counted_features` in place of strings."""

    features: Tensor | None = field(default=None, kw_only=True)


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
    output_dim = 11

    def __init__(self, vocab: Vocabulary, indexer: str = "tokens", vocab_namespace: str = "tokens") -> None:
        super().__init__()
        self.vocab = vocab
        self.indexer = indexer
        self.register_buffer("idf", torch.zeros(vocab.get_vocab_size(vocab_namespace)))

    @override
    def initialize(self, dataset: Dataset) -> None:
        if self.indexer not in dataset.reader.token_indexers:
            return  # The first batch raises a clearer error.
        ids = dataset.reader.token_indexers[self.indexer].index(dataset.strings, self.vocab)
        documents = np.zeros(len(self.idf))
        texts = next(dataset.columns[key] for key, field in dataset.reader.fields.items() if isinstance(field, Text))
        for record in range(len(dataset)):
            documents[ids[texts.flat(record)]] += 1  # Once for each distinct id.
        documents[UNKNOWN_ID] = 0
        idf = np.log(len(dataset) / (1 + documents))
        # The unknown word gets an IDF like that of the rarest words in the vocabulary.
        idf[UNKNOWN_ID] = np.quantile(idf, 0.95)
        self.idf.copy_(torch.from_numpy(idf))

    @override
    def embed(self, text: TextBatch, name: str) -> Tensor:
        counted = text.features if isinstance(text, ExportedText) else None
        if counted is None:  # On a GPU, finding equal words would need a CPU-GPU synchronisation.
            counted = torch.from_numpy(counted_features(text.on_cpu().words.numpy(), text.strings))
            counted = send(counted, self.idf.device).to(self.idf)
        rarity = self.idf[text.ids_of(self.indexer)][text.words, None] / 5
        return torch.cat([counted[..., :4], rarity, counted[..., 4:]], -1) * text.mask[..., None]
