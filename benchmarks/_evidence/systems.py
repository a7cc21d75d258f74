"""The systems that are compared. Those that rank sentences get gistnlp's own sentences and selection."""

import functools
import itertools
import math
import warnings
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from gistnlp import Gist
from gistnlp.cpus import thread_count
from gistnlp.documents import Document
from gistnlp.gist import ScoredText, Scorer
from gistnlp.gist.scoring.loading import exported_scorer
from gistnlp.language import ENGLISH, Language

CROSS_ENCODERS = {
    "TinyBERT-L2": "cross-encoder/ms-marco-TinyBERT-L2-v2",
    "MiniLM-L6": "cross-encoder/ms-marco-MiniLM-L6-v2",
}
SYSTEMS = ["BM25", *CROSS_ENCODERS, "previous", "fast", "default"]

Rank = Callable[[str, list[str]], np.ndarray]
"""From a question and sentences to their scores, from 0 to 1."""

_BATCH_SUBWORDS = 1024


class Ranker(Scorer):
    """A `Scorer` for a system that scores sentences. Each word has its sentence's score."""

    def __init__(self, rank: Rank) -> None:
        self.rank = rank

    def score(self, documents: Sequence[Document], question: str | None = None) -> list[ScoredText]:
        scores = self.rank(
            question or "", [one.readable[start:end] for one in documents for start, end in one.sentences]
        )
        parts = np.split(scores, np.cumsum([len(one.sentences) for one in documents])[:-1])
        pairs = zip(documents, parts, strict=True)
        return [ScoredText(one, evidence=own) for one, own in pairs]


def bm25(
    question: str, sentences: list[str], language: Language = ENGLISH, k1: float = 1.2, b: float = 0.75
) -> np.ndarray:
    """Lucene's BM25 on the stems of content words, with the sentences as its documents."""
    stems, terms = list(map(language.stems, sentences)), set(language.stems(question))
    counts = [Counter(filter(terms.__contains__, own)) for own in stems]
    holding, mean = Counter(itertools.chain.from_iterable(counts)), np.mean(list(map(len, stems))) or 1
    rarity = {term: math.log1p((len(stems) - count + 0.5) / (count + 0.5)) for term, count in holding.items()}
    scores = [
        sum(rarity[term] * count / (count + k1 * (1 - b + b * len(own) / mean)) for term, count in found.items())
        for own, found in zip(stems, counts, strict=True)
    ]
    return np.divide(scores, 1 + max(scores))


class Bm25(Scorer):
    """BM25 on the stems or n-grams of the documents' own language."""

    def score(self, documents: Sequence[Document], question: str | None = None) -> list[ScoredText]:
        language = max(documents, key=lambda one: len(one.text)).rules
        return Ranker(functools.partial(bm25, language=language)).score(documents, question)


class CrossEncoder:
    """A hub cross-encoder on ONNX Runtime, in int8. It reads each distinct sentence, in batches of like length."""

    def __init__(self, name: str, runs: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        path = runs / f"{name.rpartition('/')[2]}.onnx"
        if not path.exists():
            _export(name, path)
        self.tokenizer = Tokenizer.from_file(str(path.with_suffix(".json")))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(512)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = thread_count()
        self.session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])

    def __call__(self, question: str, sentences: list[str]) -> np.ndarray:
        distinct = list(dict.fromkeys(sentences))
        encodings = self.tokenizer.encode_batch_fast([(question, sentence) for sentence in distinct])
        order, logits = sorted(range(len(distinct)), key=lambda index: -len(encodings[index])), {}
        while order:
            length = len(encodings[order[0]])
            batch = [index for index in order[: _BATCH_SUBWORDS // length] if len(encodings[index]) > 0.85 * length]
            order = order[len(batch) :]
            inputs = np.zeros((3, len(batch), length), np.int64)
            for row, one in enumerate(encodings[index] for index in batch):
                inputs[:, row, : len(one)] = one.ids, one.attention_mask, one.type_ids
            found = self.session.run(None, dict(zip(("ids", "mask", "types"), inputs, strict=True)))[0][:, 0]
            logits |= {distinct[index]: logit for index, logit in zip(batch, found.tolist(), strict=True)}
        return 1 / (1 + np.exp(-np.array([logits[sentence] for sentence in sentences])))


def _export(name: str, path: Path) -> None:
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    class Logits(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = AutoModelForSequenceClassification.from_pretrained(name, attn_implementation="eager")

        def forward(self, ids: torch.Tensor, mask: torch.Tensor, types: torch.Tensor) -> torch.Tensor:
            added = (mask[:, None, None].float() - 1) * 1e4
            return self.model(input_ids=ids, attention_mask=added, token_type_ids=types).logits

    AutoTokenizer.from_pretrained(name).backend_tokenizer.save(str(path.with_suffix(".json")))
    names, example = ["ids", "mask", "types"], (torch.ones(2, 9, dtype=torch.long),) * 3
    axes = {key: {0: "pairs", 1: "length"} for key in names}
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        settings = {"input_names": names, "dynamic_axes": axes, "opset_version": 17, "dynamo": False}
        torch.onnx.export(Logits().eval(), example, path, **settings)
    quantize_dynamic(path, path, per_channel=True, reduce_range=True)  # The settings of `gistnlp export`.


class _Scored(Scorer):
    """A `Scorer` that gives what another already found, so that all the ratios share one scoring."""

    def __init__(self, scored: list[ScoredText]) -> None:
        self.scored = scored

    def score(self, documents: Sequence[Document], question: str | None = None) -> list[ScoredText]:
        return self.scored


def scored_once(gist: Gist, question: str, texts: list[str]) -> Callable[..., str]:
    """A function from a budget's keyword to the text that `gist.select` keeps."""
    scored = gist.scored(texts, question)
    again, documents = Gist(_Scored(scored)), [one.document for one in scored]
    return lambda **budget: again.select(documents, question=question, **budget).text


def load(system: str, options: Namespace) -> Gist:
    if system in CROSS_ENCODERS:
        return Gist(Ranker(CrossEncoder(CROSS_ENCODERS[system], options.runs)))
    if system == "previous":  # It read every text itself, whatever its format and its language.
        return Gist(exported_scorer(options.previous.read_bytes(), str(options.previous)))
    return Gist(Bm25()) if system == "BM25" else Gist.load("bundled:fast" if system == "fast" else options.model)
