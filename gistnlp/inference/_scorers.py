"""Scoring with a detector's training archive, on torch."""

import itertools
from collections.abc import Sequence

import numpy as np
import torch

from gistnlp.archive import Archive, load_archive
from gistnlp.data import Dataset
from gistnlp.documents import Document
from gistnlp.errors import ConfigurationError
from gistnlp.gist import ScoredText, ScoredTokens, Scorer, ScorerLoader
from gistnlp.models import GistDetector
from gistnlp.paths import StrPath


@ScorerLoader.register("archive")
def archive_scorer(source: StrPath | Archive, cuda_device: int | None) -> Scorer:
    """The `Scorer` of a detector's archive.

    Args:
        source: A `model.tar.gz`, a run folder, a URL, or an archive that is already loaded.
        cuda_device: A GPU's number, or -1 for the CPU. By default, a GPU if there is one.
    """
    archive = source if isinstance(source, Archive) else load_archive(source, cuda_device=cuda_device)
    if not isinstance(archive.model, GistDetector):
        raise ConfigurationError(f"This needs a gist_detector, but the archive holds a {type(archive.model).__name__}.")
    return _TorchScorer(archive)


class _TorchScorer:
    reads_question = False

    def __init__(self, archive: Archive) -> None:
        self._archive = archive

    def score(self, documents: Sequence[Document], question: str | None = None) -> list[ScoredText]:
        return [ScoredText(document, self._tokens(document.text)) for document in documents]

    def _tokens(self, text: str) -> ScoredTokens:
        model, reader = self._archive.model, self._archive.dataset_reader
        found = reader.tokenizer.spans(text)
        tokens = reader.tokenizer.tokens_at(text, found)
        spans = np.fromiter(itertools.chain.from_iterable(found), np.int64).reshape(-1, 2)
        dataset = Dataset.from_records(reader, [{"tokens": tokens}], "predict")
        batch = dataset.batcher(model.vocab, self._archive.device)([0])["tokens"]
        with torch.inference_mode():
            scores = model(batch)["log_scores"][0, : len(spans)].exp().double().cpu().numpy()
        return ScoredTokens([token if token.islower() else token.lower() for token in tokens], spans, scores)
