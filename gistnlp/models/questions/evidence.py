"""The question-aware detector as OpenQA's gist source."""

import functools
import hashlib
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from gistnlp.config import InputFile
from gistnlp.data import TextBatch, Vocabulary
from gistnlp.data.fields.paragraphs import ParagraphBatch
from gistnlp.devices import send
from gistnlp.documents import Document
from gistnlp.errors import ConfigurationError
from gistnlp.gist import ScoredText, Scorer
from gistnlp.gist.scoring.loading import BUNDLED_FILES, exported_scorer
from gistnlp.modules import GistSource
from gistnlp.paths import resolve

_FLOOR = 1e-6
"""Added to a probability before its logarithm is taken."""


@dataclass(frozen=True)
class PairEvidence:
    """The detector's log-probabilities for pairs of a question and a paragraph."""

    tokens: Tensor
    """(..., length): the log-probability that each token is in the answer."""
    paragraphs: Tensor
    """(...): the log-probability that the paragraph's best sentence is evidence."""

    def __getitem__(self, index: Tensor) -> "PairEvidence":
        return PairEvidence(self.tokens[index], self.paragraphs[index])


@GistSource.register("evidence_detector")
class EvidenceSource(GistSource):
    """The frozen question-aware detector, for `openqa`. Its file is saved inside that model's archive.

    Args:
        exported_file: An `evidence_detector` that `gistnlp export` wrote. By default, the bundled one.
    """

    contents: Tensor

    def __init__(self, vocab: Vocabulary, exported_file: InputFile | None = None) -> None:
        super().__init__()
        self._name = exported_file or "The question-aware detector"
        key = f"evidence detector: {exported_file or ''}"
        if vocab.embedded.is_restored(key):
            self.register_buffer("contents", torch.zeros(vocab.embedded[key]["bytes"], dtype=torch.uint8))
        else:
            path = resolve(exported_file) if exported_file else BUNDLED_FILES[True]
            if path.is_dir() or path.name.endswith(".tar.gz"):
                raise ConfigurationError(f"{self._name} is an archive. Give the file that `gistnlp export` writes.")
            self.register_buffer("contents", torch.from_numpy(np.fromfile(path, np.uint8)))
            vocab.embedded.add(key, {"bytes": len(self.contents)})
            if not self._scorer.reads_question:
                raise ConfigurationError(f"{self._name} cannot read a question. For it, use the source `detector`.")
        self._training_scores: dict[bytes, list[tuple[np.ndarray, float]]] = {}

    @functools.cached_property
    def _scorer(self) -> Scorer:
        return exported_scorer(self.contents.cpu().numpy().tobytes(), self._name, is_alone=True)

    def forward(self, text: TextBatch) -> Tensor:
        raise ConfigurationError("The source `evidence_detector` needs a question, which only `openqa` has.")

    def evidence(self, question: TextBatch, paragraphs: ParagraphBatch) -> PairEvidence:
        """The evidence for each (batch, slots) pair. In training, scores are cached, since each question recurs."""
        tokens = np.zeros((*paragraphs.rows.shape, paragraphs.text.mask.size(1)), np.float32)
        best = np.zeros(paragraphs.rows.shape, np.float32)
        starts, lengths = paragraphs.offsets[..., 0].cpu().numpy(), paragraphs.text.mask.sum(1).tolist()
        for record, (words, rows) in enumerate(zip(question.tokens(), paragraphs.rows.tolist(), strict=True)):
            slots = paragraphs.mask[record].nonzero()[:, 0].tolist()
            texts = [paragraphs.original(rows[slot]) for slot in slots]
            key = hashlib.blake2b(ascii([words, texts]).encode(), digest_size=16).digest()
            if (found := self._training_scores.get(key)) is None:
                scored = self._scorer.score(
                    [Document.from_text(text, input_format="text") for text in texts], " ".join(words)
                )
                own = (starts[rows[slot], : lengths[rows[slot]]] for slot in slots)
                found = list(map(_probabilities, scored, own))
                if self.training:
                    self._training_scores[key] = found
            for slot, (of_tokens, of_paragraph) in zip(slots, found, strict=True):
                tokens[record, slot, : len(of_tokens)], best[record, slot] = of_tokens, of_paragraph
        logs = (torch.from_numpy(np.log(part + _FLOOR)) for part in (tokens, best))
        return PairEvidence(*(send(part, paragraphs.mask.device) for part in logs))


def _probabilities(scored: ScoredText, starts: np.ndarray) -> tuple[np.ndarray, float]:
    """For each of OpenQA's tokens, the score of the detector's token it starts in; and the best sentence's score."""
    scores = np.append(scored.scores, 0)[scored.spans[:, 1].searchsorted(starts, "right")]
    return scores.astype(np.float32), float(scored.sentence_scores.max(initial=0))
