"""The interface between `Gist` and a detector."""

from collections.abc import Sequence
from typing import Protocol

from gistnlp.documents import Document
from gistnlp.gist.scoring.scored_text import ScoredText
from gistnlp.registry import Registrable


class Scorer(Protocol):
    """Scores documents. The bundled and exported detectors run on ONNX Runtime, and a training archive on torch."""

    @property
    def reads_question(self) -> bool:
        """Whether `score` needs a question. If not, it is never given one."""

    def score(self, documents: Sequence[Document], question: str | None = None) -> list[ScoredText]:
        """One result for each document."""


class ScorerLoader(Registrable):
    """A registry of loaders for `Gist.load`, through which higher layers add file types such as training archives.

    Each entry maps a location and a device to a `Scorer`.
    """
