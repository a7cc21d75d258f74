"""The evidence sets, and how much of a question's evidence an output keeps."""

import functools
import re
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from gistnlp.files import read_json_lines
from gistnlp.language import language_rules

Record = dict[str, Any]

UNSEEN = [
    *("clapnq", "hotpotqa", "nq20", "wikiqa", "xquad", "multirc", "subjqa", "subjqa_more", "awsdocs", "ordqa"),
    *("tutorialvqa", "privacyqa", "obliqa", "conditionalqa", "findver", "locomo", "meetingqa", "cidiff", "korquad"),
    "xquad_multi",
]
"""The sets that no bundled detector was trained on: their terms do not allow it, or they have no training part."""
WITH_UNANSWERABLE = ["clapnq", "molweni", "cuad"]


@functools.cache
def questions(data: Path, name: str, split: str) -> list[Record]:
    """A set's questions in a fixed random order.

    A set without a test file has its dev file as one, and no other. One without a dev file uses its training file.
    """
    parts = [part for part in ("test", "dev", "train") if (data / f"{name}.{part}.jsonl.xz").exists()]
    if split == "dev" and parts[0] != "test":
        return []
    records = [
        record | {"documents": [document["text"] for document in record["documents"]]}
        for record in read_json_lines(data / f"{name}.{parts[split == 'dev']}.jsonl.xz")
    ]
    return sorted(records, key=lambda record: zlib.crc32((record["question"] + record["documents"][0][:50]).encode()))


def sample(data: Path, name: str, split: str, words: float, most: int | None = None) -> list[Record]:
    """The first questions that have evidence, until their documents reach this many words or there are `most`."""
    taken = []
    for record in questions(data, name, split):
        if record["spans"] and words > 0:
            taken.append(record)
            words -= word_count(record)
    return taken[:most]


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


def shares_few_words(record: Record) -> bool:
    """Whether the evidence has at most a quarter of the question's stems."""
    stems = language_rules(record.get("language", "en")).stems
    asked = set(stems(record["question"]))
    return 4 * len(asked & set(stems(" ".join(record["evidence"])))) <= len(asked)


def mean_over_sets(values: Mapping[str, Any]) -> tuple[float, float, float]:
    """The mean of the sets' means, and the ends of its 95% interval from resampling each set's questions."""
    random, weights = np.random.default_rng(0), np.full(len(values), 1 / len(values))
    resampled = [random.choice(own, (2000, len(own))).mean(1) for own in values.values()]
    low, high = np.quantile(weights @ resampled, [0.025, 0.975])
    return float(weights @ [np.mean(own) for own in values.values()]), float(low), float(high)
