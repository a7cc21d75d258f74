"""How much of a text's content its rewrite keeps: BLEU, the cosine of word vectors, and nouns."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from gistnlp.data.tokenizers.tokenizer import WordTokenizer
from gistnlp.language import detokenize

words = WordTokenizer(split_compounds=True).tokenize
"""Tokenises both sides of every comparison, so that letter case and spacing are ignored."""


def bleu(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> tuple[float, str]:
    """sacrebleu's corpus BLEU, as a fraction, and its signature. Outputs may differ in their number of references."""
    from sacrebleu.metrics.bleu import BLEU

    streams: Any = [
        [_respelt(texts[index]) if index < len(texts) else None for texts in references]
        for index in range(max(map(len, references)))
    ]
    metric = BLEU(lowercase=True, force=True)
    return min(1.0, metric.corpus_score(list(map(_respelt, outputs)), streams).score / 100), str(metric.get_signature())


def _respelt(text: str) -> str:
    return detokenize(words(text))


def cosine(pairs: Iterable[tuple[str, str]], vectors: Mapping[str, np.ndarray]) -> float:
    """Fu et al. (2018): the mean cosine between the [mean; min; max] of two texts' word vectors.

    Words without a vector are skipped, and a text that has none at all counts as `the`.
    """

    def direction(text: str) -> Any:
        found = [word for word in words(text) if word in vectors] or ["the"]
        known = np.array([vectors.get(word, 0.0) for word in found], np.float64)
        if not known.any():
            return 0.0
        pooled = np.concatenate([known.mean(0), known.min(0), known.max(0)])
        return pooled / np.linalg.norm(pooled)

    return fmean(np.sum(direction(source) * direction(output)) for source, output in pairs)


def entity(pairs: Iterable[tuple[str, str]], tagger: Any) -> float | None:
    """The share of a source's distinct nouns that are nouns of its output too, over the sources that have any.

    `tagger` is a spaCy pipeline that sets parts of speech.
    """
    documents = tagger.pipe((_respelt(text) for pair in pairs for text in pair), batch_size=32)
    nouns = [{token.text for token in document if token.pos_ in ("NOUN", "PROPN")} for document in documents]
    sources, outputs = nouns[::2], nouns[1::2]
    shares = [len(source & output) / len(source) for source, output in zip(sources, outputs, strict=True) if source]
    return fmean(shares) if shares else None
