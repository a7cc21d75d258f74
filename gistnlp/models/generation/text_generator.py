"""The base class of models that generate text from a source."""

from overrides import override

from gistnlp.data import Record, Vocabulary
from gistnlp.generation import BeamSearch
from gistnlp.metrics import TextScorer
from gistnlp.model import Model

UNKNOWN_WORD = "<unk>"


class TextGenerator(Model):
    """Presents the results of a beam search, and scores them against the references."""

    def __init__(self, vocab: Vocabulary, scorer: TextScorer, beam_search: BeamSearch | None, output_key: str) -> None:
        super().__init__(vocab)
        self.beam_search = beam_search or BeamSearch()
        self.scorer = scorer
        self.output_key = output_key

    @override
    def score(self, predictions: list[Record], records: list[Record]) -> dict[str, float]:
        texts, references = self._texts(predictions, records)
        words = [word for text in texts for word in text.split()]
        return self.scorer.score(texts, references) | {
            "unknown_words": sum(UNKNOWN_WORD in word for word in words) / max(1, len(words)),
            "distinct_outputs": len(set(texts)) / len(texts),
        }

    @override
    def slow_score(self, predictions: list[Record], records: list[Record]) -> dict[str, float]:
        return self.scorer.slow_score(*self._texts(predictions, records))

    def _texts(self, predictions: list[Record], records: list[Record]) -> tuple[list[str], list[list[str]]]:
        references = [record.get("references") or [record["target"]] for record in records]
        references = [[text if isinstance(text, str) else " ".join(text) for text in texts] for texts in references]
        return [prediction[self.output_key] for prediction in predictions], references

    def _present(self, found: list[tuple[str, float]]) -> Record:
        """A prediction, from texts and their scores, best first."""
        best: Record = {self.output_key: found[0][0]}
        ranked = [{self.output_key: text, "score": score} for text, score in found]
        return best | {"n_best": ranked} if self.beam_search.n_best > 1 else best
