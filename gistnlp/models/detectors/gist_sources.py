"""Sources of gist weights: a detector inside the downstream model, and the control conditions for it."""

import functools
import hashlib
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from gistnlp.archive import embed_archive
from gistnlp.config import InputFile
from gistnlp.data import Dataset, TextBatch, Tokenizer, Vocabulary
from gistnlp.devices import send
from gistnlp.errors import ConfigurationError
from gistnlp.models.detectors.gist_detector import GistDetector
from gistnlp.modules import GistSource
from gistnlp.paths import BUNDLED_FOLDER

BUNDLED_DETECTOR = BUNDLED_FOLDER / "detector.tar.gz"

_REMEMBERED_TOKENS = 4_000_000
"""How many tokens' scores are cached outside training, where memory must not grow with the input."""


@GistSource.register("uniform")
class UniformSource(GistSource):
    """Gives every token the same weight: a control that measures the gain from averaging the states alone."""

    def forward(self, text: TextBatch) -> Tensor:
        return torch.zeros(text.mask.shape, device=text.mask.device)


@functools.lru_cache(maxsize=1 << 17)
def _spelling(tokenizer: Tokenizer, token: str) -> str:
    """Normalise a token of the downstream model as the detector's tokenizer would. It stays one token."""
    pieces = tokenizer.tokenize(token)
    return pieces[0] if len(pieces) == 1 else token.lower()


class _Detecting(GistSource):
    """Looks up the downstream model's token strings in a detector's own vocabulary."""

    has_pretrained_weights = True

    def __init__(self, vocab: Vocabulary, archive_file: str | None, with_parameters: bool) -> None:
        super().__init__()
        detector, self._reader = embed_archive(vocab, archive_file or "", BUNDLED_DETECTOR, with_parameters)
        if not isinstance(detector, GistDetector):
            raise ConfigurationError(f"{archive_file} holds a {type(detector).__name__}, not a gist_detector.")
        self.detector = detector

    def _logits(self, texts: list[list[str]], device: torch.device) -> Tensor:
        records = [{"tokens": [_spelling(self._reader.tokenizer, token) for token in tokens]} for tokens in texts]
        dataset = Dataset.from_records(self._reader, records, "predict")
        return self.detector(**dataset.batcher(self.detector.vocab, device)(range(len(texts))))["log_scores"]

    def forward(self, text: TextBatch) -> Tensor:
        # A batch may repeat a text, such as a paragraph that several questions share. It is scored once.
        numbers: dict[tuple[str, ...], int] = {}
        rows = torch.tensor([numbers.setdefault(tuple(tokens), len(numbers)) for tokens in text.tokens()])
        logits = self._logits(list(map(list, numbers)), text.mask.device)
        return _widen(logits.index_select(0, send(rows, text.mask.device)), text)


@GistSource.register("untrained")
class UntrainedSource(_Detecting):
    """A detector's architecture with random parameters, trained with the downstream model: the paper's +NP.

    Args:
        archive_file: The detector whose shape, vocabulary and word counts are used. By default, the bundled one.
    """

    def __init__(self, vocab: Vocabulary, archive_file: InputFile | None = None) -> None:
        super().__init__(vocab, archive_file, with_parameters=False)


@GistSource.register("detector")
class DetectorSource(_Detecting):
    """A trained gist detector. It is saved inside the downstream model's archive.

    While it is frozen, its scores are cached, so each distinct text is scored once. It is thread-safe.

    Args:
        archive_file: A detector's archive. By default, the bundled one.
        trainable: Fine-tune it with the downstream model.
    """

    def __init__(self, vocab: Vocabulary, archive_file: InputFile | None = None, trainable: bool = False) -> None:
        super().__init__(vocab, archive_file, with_parameters=True)
        self.trainable = trainable
        self.detector.requires_grad_(trainable)
        self._scores: dict[bytes, np.ndarray] = {}
        self._scored_tokens = 0
        self._has_trained = False
        self.train()

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.detector.train(mode and self.trainable)
        return self

    def forward(self, text: TextBatch) -> Tensor:
        if self.trainable:
            return super().forward(text)
        self._has_trained |= self.training
        if self._scored_tokens > _REMEMBERED_TOKENS and not self._has_trained:
            self._scores, self._scored_tokens = {}, 0
        texts = text.tokens()
        keys = [hashlib.blake2b(ascii([self.training, tokens]).encode(), digest_size=16).digest() for tokens in texts]
        # Another thread may clear the cache at any moment, so keep local references to the rows needed here.
        found = {key: row for key in keys if (row := self._scores.get(key)) is not None}
        new = self._score({key: tokens for key, tokens in zip(keys, texts, strict=True) if key not in found}, text)
        self._scores.update(new)
        self._scored_tokens += sum(map(len, new.values()))
        found |= new
        rows = [torch.from_numpy(found[key]) for key in keys]
        return send(_widen(nn.utils.rnn.pad_sequence(rows, batch_first=True), text), text.mask.device)

    def _score(self, texts: dict[bytes, list[str]], text: TextBatch) -> dict[bytes, np.ndarray]:
        # Rounding makes a score depend slightly on the rest of its batch. A resumed CPU run sees uncached texts in
        # different batches and must get identical scores, so CPU training scores each text alone.
        groups = [[key] for key in texts] if self.training and text.mask.is_cpu else [list(texts)]
        scores: dict[bytes, np.ndarray] = {}
        with torch.no_grad(), torch.autocast(text.mask.device.type, enabled=False):
            for keys in filter(None, groups):
                logits = self._logits([texts[key] for key in keys], text.mask.device).cpu().numpy()
                scores |= {key: row[: max(1, len(texts[key]))].copy() for key, row in zip(keys, logits, strict=True)}
        return scores


def _widen(logits: Tensor, text: TextBatch) -> Tensor:
    return nn.functional.pad(logits, (0, text.mask.size(1) - logits.size(1)))
