"""Logs, code and tables, beside head-and-tail truncation and BM25 on lines.

    python benchmarks/formats.py DATA [--parts quality growth] [--split dev]
    python benchmarks/formats.py DATA --parts fit

DATA holds SET.train.jsonl.xz, SET.dev.jsonl.xz and SET.test.jsonl.xz for the evidence sets. `fit` writes the weights
with which the salience scorer finds a failure in a log, from the training part of logchunks.
"""

import argparse
import gc
import json
import logging
import multiprocessing
import random
import resource
import time
import timeit
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from _evidence.quality import print_table
from _evidence.sets import evidence_kept, mean_over_sets, sample, word_count
from _evidence.systems import bm25

from gistnlp import Gist
from gistnlp.documents import Document
from gistnlp.files import read_json_lines
from gistnlp.gist.scoring.salience import WEIGHTS_FILE, event_features

LOGS, OTHERS = ["logchunks", "cidiff"], ["cosqa", "mbpp", "codenn", "tatqa", "fetaqa", "wtq"]

Shorten = Callable[[str | None, list[str], int], str]


def _lines_within(lines: list[str], order: Iterable[int], words: int) -> set[int]:
    """The lines that fit, taken in this order."""
    kept = set()
    for index in order:
        if (size := len(lines[index].split())) <= words:
            kept.add(index)
            words -= size
    return kept


def head_and_tail(question: str | None, documents: list[str], words: int) -> str:
    """The first and the last words, half of the budget each."""
    every = " ".join(documents).split()
    return " ".join([*every[: words // 2], *every[len(every) - (words - words // 2) :]])


def bm25_on_lines(question: str | None, documents: list[str], words: int) -> str:
    """The best lines, in their order. It pays for no marks or headers."""
    lines = [line for text in documents for line in text.splitlines() if line.strip()]
    kept = _lines_within(lines, np.argsort(-bm25(question or "", lines), kind="stable").tolist(), words)
    return "\n".join(lines[index] for index in sorted(kept))


def ours(question: str | None, documents: list[str], words: int) -> str:
    """The documents are strings, so their formats are detected from their content."""
    return Gist.load().select(documents, words, question=question).text


SYSTEMS: dict[str, Shorten] = {"Head and tail": head_and_tail, "BM25 on lines": bm25_on_lines, "gistnlp": ours}


def quality(options: argparse.Namespace) -> None:
    rows = []
    for name, asks in [*((name, asks) for name in LOGS for asks in (True, False)), *((name, True) for name in OTHERS)]:
        if not (records := sample(options.data, name, options.split, options.words)):
            continue
        row: list[object] = [name + ", with no question" * (not asks), len(records)]
        for shorten in SYSTEMS.values():
            outputs = (
                shorten(one["question"] if asks else None, one["documents"], word_count(one) // 10) for one in records
            )
            mean, low, high = mean_over_sets({name: 100 * np.array(list(map(evidence_kept, records, outputs)))})
            row.append(f"{mean:.1f} ± {(high - low) / 2:.1f}" if asks or shorten is not bm25_on_lines else "")
        rows.append(row)
    print_table(["Evidence kept in a tenth of the words", "Questions", *SYSTEMS], rows)


def fit(options: argparse.Namespace) -> None:
    """A logistic regression of whether a line is part of the failure. Each log's failure weighs the same."""
    from sklearn.linear_model import LogisticRegression

    features, targets, weights = [], [], []
    for record in read_json_lines(options.data / "logchunks.train.jsonl.xz"):
        document = Document.from_text(record["documents"][0]["text"], input_format="lines")
        starts, ends = np.array(document.sentences).T
        is_failure = np.any([(ends > start) & (starts < end) for _, start, end in record["spans"]], 0)
        words = np.array([len(document.text[start:end].split()) for start, end in document.sentences])
        features.append(event_features(document).T)
        targets.append(is_failure)
        weights.append(np.where(is_failure, 40 * words / max(1, words[is_failure].sum()), words / 64))
    model = LogisticRegression(C=0.03, max_iter=1000).fit(*map(np.concatenate, (features, targets, weights)))
    fitted = np.round([*model.intercept_, *model.coef_[0]], 3).tolist()
    WEIGHTS_FILE.write_text(json.dumps({"weights": fitted}) + "\n", encoding="utf-8")


def _generated(kind: str, megabytes: float) -> str:
    choice = random.Random(0)
    words = ["".join(choice.choices("aeioughklmnprstvw", k=choice.randint(3, 9))) for _ in range(3000)]
    lines, size = [], 0
    while size < megabytes * 1e6:
        number, (user, route, note) = len(lines), choice.choices(words, k=3)
        if kind == "JSON":
            line = json.dumps({"id": number, "user": user, "route": f"/{route}", "tags": [note], "ms": number % 997})
        else:
            level, moment = "ERROR" if number % 5000 == 7 else "INFO", f"10:{number // 60 % 60:02}:{number % 60:02}"
            line = f"2025-06-01 {moment} {level} request {choice.getrandbits(32):08x} of {user} to /{route}: {note}"
        lines.append(line)
        size += len(line) + 1
    return f"[{','.join(lines)}]" if kind == "JSON" else "\n".join(lines)


def _timed(kind: str, megabytes: float, budget: dict[str, object]) -> tuple[float, int]:
    """The processor seconds of one cut, and the peak memory in megabytes of the process that made it."""
    text, gist = _generated(kind, megabytes), Gist.load()
    gist.select(_generated(kind, 0.01), **budget)
    start = time.process_time()
    gist.select(text, **budget)
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def growth(options: argparse.Namespace) -> None:
    text = _generated("JSON", 20)
    floor, rows = min(timeit.repeat(lambda: json.loads(text), "gc.enable()", time.process_time, 3, 1, {"gc": gc})), []
    budgets = [{"words": 200}, {"tokens": 300, "question": "Which route did request 77 take?"}, {"ratio": 0.1}]
    with multiprocessing.get_context("forkserver").Pool(1, maxtasksperchild=1) as pool:
        for kind, budget in ((kind, budget) for kind in ("Log", "JSON") for budget in budgets):
            (small, _), (large, memory) = (pool.apply(_timed, (kind, size, budget)) for size in (2, 20))
            rows.append([kind, ", ".join(budget), small, large, large / small, large / floor, memory])
    print(f"json.loads takes {floor:.2f} s on 20 MB.")
    print_table(["Input", "Options", "2 MB, s", "20 MB, s", "Growth", "Times json.loads", "Peak MB"], rows)


def main() -> None:
    parts = {"quality": quality, "growth": growth, "fit": fit}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--parts", nargs="+", choices=list(parts), default=["quality", "growth"])
    parser.add_argument("--split", choices=["dev", "test"], default="test", help="choose settings on dev")
    parser.add_argument("--words", type=float, default=np.inf, help="of each set's documents (default: all)")
    options = parser.parse_args()
    logging.getLogger("gistnlp").setLevel(logging.ERROR)
    for part in options.parts:
        parts[part](options)


if __name__ == "__main__":
    main()
