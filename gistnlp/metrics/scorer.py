"""The base class for metrics of generated text."""

from collections.abc import Sequence

from gistnlp.config import Registrable


class TextScorer(Registrable):
    """Scores a whole corpus of outputs, each against its list of references."""

    def score(self, outputs: Sequence[str], references: Sequence[Sequence[str]]) -> dict[str, float]:
        """The metrics that are quick enough for every epoch."""
        raise NotImplementedError

    def slow_score(self, outputs: Sequence[str], references: Sequence[Sequence[str]]) -> dict[str, float]:
        """The metrics that are too slow for every epoch, such as METEOR."""
        return {}
