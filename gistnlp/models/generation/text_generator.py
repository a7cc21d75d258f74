"""The base class of models that generate text from a source."""

import copy
import functools
import math
from collections.abc import Callable, Iterable
from typing import Any

import torch
from overrides import override
from pydantic import NonNegativeFloat
from torch import Tensor

from gistnlp.data import UNKNOWN_ID, Record, TextBatch, Vocabulary
from gistnlp.devices import send
from gistnlp.errors import ConfigurationError
from gistnlp.generation import BeamSearch, Hypothesis, Reward
from gistnlp.generation.consensus import expected_cider
from gistnlp.generation.scoring import SequenceLogProbabilityScorer
from gistnlp.language import detokenize
from gistnlp.metrics import TextScorer
from gistnlp.model import Model

UNKNOWN_WORD = "<unk>"


class TextGenerator(Model):
    """Presents the results of a beam search, scores them against the references, and learns from their rewards.

    `forward` returns the encoded batch as `source`. A subclass implements `search`, `text_of` and `log_probs` on that.

    Args:
        scorer: The metrics of the generated text.
        beam_search: How text is generated.
        output_key: What a prediction calls the generated text.
        reward: What a training stage with `loss: 'self_critical'` maximises.
        reward_search: Finds the outputs that such a stage compares. By default, `beam_search` does.
        likelihood_weight: The weight of the usual loss in such a stage, which keeps the outputs fluent.
        consensus: Rank the beam's outputs by their expected CIDEr against one another, in place of its
            `final_sequence_scorer`. That helps where many short outputs are about equally likely, as titles are.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        scorer: TextScorer,
        beam_search: BeamSearch | None = None,
        output_key: str = "text",
        reward: Reward | None = None,
        reward_search: BeamSearch | None = None,
        likelihood_weight: NonNegativeFloat = 0.0,
        consensus: bool = False,
    ) -> None:
        super().__init__(vocab)
        self.beam_search, self.scorer, self.output_key = beam_search or BeamSearch(), scorer, output_key
        self._reward, self.likelihood_weight = reward, likelihood_weight
        self._reward_search, self.consensus = _whole_beam(reward_search or self.beam_search), consensus

    def search(self, source: Any, beam_search: BeamSearch) -> list[list[Hypothesis]]:
        """Each source's best outputs."""
        raise NotImplementedError

    def text_of(self, tokens: list[int], source: Any) -> str:
        """The text of one of the outputs."""
        raise NotImplementedError

    def log_probs(self, source: Any, outputs: list[list[int]]) -> Tensor:
        """The log-probability of each output and its end. Each source has as many as the others, one after another."""
        raise NotImplementedError

    @override
    def decode(self, outputs: dict[str, Any], batch: dict[str, Any]) -> list[Record]:
        return [self._prediction(found, outputs["source"]) for found in self._generate(outputs["source"])]

    def _generate(self, source: Any) -> list[list[Hypothesis]]:
        """Each source's outputs as a prediction has them, best first."""
        if not self.consensus:
            return self.search(source, self.beam_search)
        search, ranked = _whole_beam(self.beam_search), []
        search.scorer = SequenceLogProbabilityScorer()
        for beam in self.search(source, search):
            outputs, log_probs = zip(*beam, strict=True)
            scores = expected_cider([self.text_of(tokens, source) for tokens in outputs], log_probs, self._rarity)
            ranked.append(self.beam_search.ranked(map(Hypothesis, outputs, scores)))
        return ranked

    def _rarity(self, word: str) -> float:
        """The logarithm of a word's rank in the vocabulary, whose ids go by frequency."""
        index = self.vocab.get_token_index(word)
        return math.log(self.vocab.get_vocab_size() if index == UNKNOWN_ID else index)

    @override
    def before_training(self, batches: Callable[[], Iterable[dict[str, Any]]]) -> None:
        if self._reward:
            self._reward.prepare(text for batch in batches() for text in _texts_of(batch["target"]))

    def self_critical(self, source: TextBatch, target: TextBatch) -> dict[str, Any]:
        """A loss that makes an output likelier if its reward is above the mean of its beam's, and less likely if below.

        That is self-critical sequence training (Rennie et al. 2017), on a beam as in Cornia et al. (2020).
        """
        if not self._reward:
            raise ConfigurationError("The loss self_critical needs model.reward, such as 'cider'.")
        if self._reward_search.beam_size < 2:
            raise ConfigurationError("A reward compares several outputs, so reward_search needs a beam_size above 1.")
        forced, size = self(source, target if self.likelihood_weight else None), self._reward_search.beam_size
        with torch.no_grad():
            beams = self.search(forced["source"], self._reward_search)
        text_of = functools.partial(self.text_of, source=forced["source"])
        outputs, advantages, best = [], torch.zeros(len(beams), size), 0.0
        for row, (beam, reference) in enumerate(zip(beams, _texts_of(target), strict=True)):
            rewards = torch.tensor(self._reward.score([text_of(one.tokens) for one in beam], reference))
            advantages[row, : len(beam)], best = rewards - rewards.mean(), best + float(rewards[0])
            outputs += [one.tokens for one in beam] + [[]] * (size - len(beam))
        log_probs = self.log_probs(forced["source"], outputs)
        loss = -(send(advantages.flatten(), log_probs.device) * log_probs).mean()
        logged = {"reward_loss": log_probs.new_tensor(-best / len(beams))}
        return logged | {"loss": loss + self.likelihood_weight * forced.get("loss", 0)}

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

    def _prediction(self, found: list[Hypothesis], source: Any) -> Record:
        return self._present([(self.text_of(one.tokens, source), one.score) for one in found])

    def _present(self, found: list[tuple[str, float]]) -> Record:
        """A prediction, from texts and their scores, best first."""
        best: Record = {self.output_key: found[0][0]}
        ranked = [{self.output_key: text, "score": score} for text, score in found]
        return best | {"n_best": ranked} if self.beam_search.n_best > 1 else best


def _whole_beam(search: BeamSearch) -> BeamSearch:
    """A copy of a search that returns an output for each place in its beam."""
    search = copy.copy(search)
    search.n_best = search.beam_size
    return search


def _texts_of(target: TextBatch) -> list[str]:
    return list(map(detokenize, target.tokens()))
