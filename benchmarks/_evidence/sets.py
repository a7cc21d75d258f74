"""The evidence sets, and how much of a question's evidence an output keeps."""

import functools
import re
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from gistnlp.files import read_json_lines

Record = dict[str, Any]

TRAINED = ["fairytaleqa", "evidence_inference", "covidqa", "qmsum", "explainmeetsum", "molweni", "medquad", "selqa"]
UNSEEN = ["clapnq", "hotpotqa", "nq20", "subjqa", "xquad", "awsdocs"]
SETS = TRAINED + UNSEEN
MEETINGS = ("qmsum", "explainmeetsum")
"""These have the same meetings and questions, so together they count as one set."""


@functools.cache
def questions(data: Path, name: str, split: str) -> list[Record]:
    """A set's questions in a fixed random order. A set without a test file has its dev file as one, and no other."""
    has_test = (data / f"{name}.test.jsonl.xz").exists()
    if split == "dev" and not has_test:
        return []
    records = [
        record | {"documents": [document["text"] for document in record["documents"]]}
        for record in read_json_lines(data / f"{name}.{split if has_test else 'dev'}.jsonl.xz")
    ]
    return sorted(records, key=lambda record: zlib.crc32((record["question"] + record["documents"][0][:50]).encode()))


def sample(data: Path, name: str, split: str, words: float) -> list[Record]:
    """The first questions that have evidence, until their documents reach this many words."""
    taken = []
    for record in questions(data, name, split):
        if record["spans"] and words > 0:
            taken.append(record)
            words -= word_count(record)
    return taken


def word_count(record: Record) -> int:
    return sum(len(text.split()) for text in record["documents"])


def _grams(text: str, size: int) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return set(zip(*(words[skipped:] for skipped in range(size)), strict=False))


def evidence_kept(record: Record, output: str) -> float:
    """The share of the evidence's word trigrams that are in the output. Shorter evidence is judged by its words."""
    for size in (3, 1):
        if wanted := set().union(*(_grams(part, size) for part in record["evidence"])):
            return len(wanted & _grams(output, size)) / len(wanted)
    return 0


def set_weights(names: list[str]) -> np.ndarray:
    weights = np.array([1 / len(set(MEETINGS) & set(names)) if name in MEETINGS else 1 for name in names])
    return weights / weights.sum()


def mean_over_sets(values: Mapping[str, Any]) -> tuple[float, float, float]:
    """The mean of the sets' means, and the ends of its 95% interval from resampling each set's questions."""
    random, weights = np.random.default_rng(0), set_weights(list(values))
    resampled = [random.choice(own, (2000, len(own))).mean(1) for own in values.values()]
    low, high = np.quantile(weights @ resampled, [0.025, 0.975])
    return float(weights @ [np.mean(own) for own in values.values()]), float(low), float(high)
