"""Scoring each word of a text, without a question."""

import functools
import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np

from gistnlp.documents import Document
from gistnlp.gist.scoring.indexing import WordIndexer
from gistnlp.gist.scoring.network import Arrays, Network
from gistnlp.gist.scoring.scored_text import RankBy, ScoredText, ScoredTokens
from gistnlp.gist.scoring.scorer import ProseScorer
from gistnlp.gist.scoring.windows import Windowing
from gistnlp.gist.scoring.word_features import counted_features
from gistnlp.language.tokens import Tokens, split_at_spaces, split_words

_SPLITTERS: dict[str, Callable[..., Tokens]] = {"words": split_words, "whitespace": split_at_spaces}
_UNKNOWN_ID = 1


class WordScorer(ProseScorer):
    """The `Scorer` of a `gist_detector`.

    Args:
        split: Splits a text into tokens.
        network: Takes `strings`, the distinct tokens of a batch of windows after the empty string, and `words`,
            (windows, length) indices into them. It gives `log_scores`, (windows, length).
        windowing: How a long text is cut up.
        ranking: How sentences are ranked from these scores.
    """

    reads_question = False

    def __init__(
        self, split: Callable[[str], Tokens], network: Network, windowing: Windowing, ranking: RankBy = "summary"
    ) -> None:
        self._split, self._network, self._windowing, self._ranking = split, network, windowing, ranking

    @classmethod
    def from_description(cls, description: Mapping[str, Any], network: Network) -> Self:
        """The scorer of an exported detector, whose network takes ids and features in place of strings."""
        settings = dict(description["tokenizer"])
        split = functools.partial(_SPLITTERS[settings.pop("type")], **settings)
        windowing, ranking = Windowing(**description["windows"]), description.get("ranking", "summary")
        return cls(split, _Indexing(WordInputs(description), network), windowing, ranking)

    def score(self, documents: Sequence[Document], question: str | None = None) -> list[ScoredText]:
        """One result for each document."""
        return [ScoredText(one, self._scored_tokens(one.readable), ranking=self._ranking) for one in documents]

    def _scored_tokens(self, text: str) -> ScoredTokens:
        tokens, spans = self._split(text)
        numbers = _numbered(dict.fromkeys(["", *tokens]))
        strings = np.array(list(numbers), object)
        words = np.fromiter(map(numbers.__getitem__, tokens), np.int64, len(tokens))
        scores = np.zeros(len(tokens))
        for batch in self._windowing.batches([len(tokens)]):
            distinct, indices = np.unique(np.append(words[batch.positions], 0), return_inverse=True)
            inputs = {"strings": strings[distinct], "words": indices[:-1].reshape(batch.positions.shape)}
            np.add.at(scores, batch.positions, np.exp(self._network(inputs)["log_scores"]) * batch.weights)
        lower = np.array(list(map(str.lower, numbers)), object)
        return ScoredTokens(lower[words].tolist(), spans, scores)


class WordInputs:
    """Makes an exported network's inputs from `strings` and `words`: `words`, `features`, and `ids_0` onwards."""

    def __init__(self, description: Mapping[str, Any]) -> None:
        self._has_features, stored = description["features"], list(map(dict, description["indexers"]))
        self._indexers = [(_numbered(one.pop("vocabulary")), WordIndexer(**one)) for one in stored]

    def __call__(self, inputs: Arrays) -> dict[str, np.ndarray]:
        strings, words = inputs["strings"].tolist(), inputs["words"]
        made = {"words": words}
        if self._has_features:
            made["features"] = counted_features(words, strings)
        for number, (ids, indexer) in enumerate(self._indexers):
            rows = ([ids.get(piece, _UNKNOWN_ID) for piece in indexer.pieces(token)] for token in strings)
            made[f"ids_{number}"] = indexer.table(rows).astype(np.int64)
        return made


def _numbered(strings: Iterable[str]) -> dict[str, int]:
    return dict(zip(strings, itertools.count()))


class _Indexing:
    def __init__(self, make_inputs: WordInputs, network: Network) -> None:
        self._make_inputs, self._network = make_inputs, network

    def __call__(self, inputs: Arrays) -> Arrays:
        return self._network(self._make_inputs(inputs))
