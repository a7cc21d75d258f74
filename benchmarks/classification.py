"""Table 1 of the Gist Detector paper with its controls, and the recipe that trains on the 16 sets pooled.

    python benchmarks/classification.py DATA VECTORS RUNS [--parts tune table search pooled] [--student RUN] [--seeds N]

DATA holds FDU-MTL's NAME.task.train and NAME.task.test, and VECTORS is a file in GloVe's format. Runs that RUNS
already has are resumed or reused. `tune` scores `--config` on the dev parts of four sets, and `search` compares the
pooled recipe's gist settings on dev. Neither reads a test label.
"""

import argparse
import json
import logging
import random
from pathlib import Path
from typing import Any

import numpy as np
from _runs import STUDENT, STUDENT_SYSTEMS, paired_interval, seeded, student_source, trained
from scipy.stats import ttest_rel
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

import gistnlp
from gistnlp.config import parse
from gistnlp.data.vocabulary.vectors import read_vectors
from gistnlp.paths import write_text

HELD_OUT, PATIENCE = 200, 4
TUNED_ON = ("books", "electronics", "kitchen_housewares", "sports_outdoors")
Systems = dict[str, dict[str, Any]]
SOURCES: Systems = {
    "no gist": {"model.gist": None},
    "uniform": {"model.gist.source": "uniform"},
    "untrained": {"model.gist.source": "untrained"},
    "detector": {"model.gist.source": "detector"},
}
POOLED = {name: SOURCES[name] for name in ("no gist", "uniform")} | {
    "detector": {"model.gist.temperature": 1},
    "detector, temperature 4": {"model.gist.temperature": 4},
    "fine-tuned detector": {"model.gist": {"source": {"type": "detector", "trainable": True}, "temperature": 1}},
}
SPLITS = ("train", "dev", "test")

Splits = dict[str, list[dict[str, Any]]]


def read_sets(data: Path) -> dict[str, Splits]:
    """Each set's train, dev and test records. Every system sees the same ones."""
    reader = parse(gistnlp.DatasetReader, "classification").construct()
    sets = {}
    for path in sorted(data.glob("*.task.train"), key=lambda path: path.name.lower()):
        train, test = (
            [{"text": record["tokens"], "label": record["label"]} for record in reader._read(file)]
            for file in (path, path.with_suffix(".test"))
        )
        random.Random(0).shuffle(train)
        sets[path.name.partition(".")[0]] = {"train": train[HELD_OUT:], "dev": train[:HELD_OUT], "test": test}
    if not sets:
        raise SystemExit(f"{data} has no NAME.task.train files.")
    return sets


def write(splits: Splits, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for split, records in splits.items():
        (folder / f"{split}.jsonl").write_text("".join(f"{json.dumps(record)}\n" for record in records))
    return folder


def own_vectors(splits: Splits, vectors: dict[str, np.ndarray], path: Path) -> str:
    """A file of the vectors of one set's words. No other row would be read or trained, and Adam is slow on them all."""
    words = sorted(words_of(splits) & vectors.keys())
    write_text(path, "".join(f"{word} {' '.join(map(str, vectors[word]))}\n" for word in words))
    return str(path)


def words_of(splits: Splits) -> set[str]:
    return {word for records in splits.values() for record in records for word in record["text"].lower().split()}


def leaked(splits: Splits) -> np.ndarray:
    """Which test reviews also stand in the published training file."""
    known = {record["text"].strip() for record in splits["train"] + splits["dev"]}
    return np.array([record["text"].strip() in known for record in splits["test"]])


def embedding(vectors: str, width: int) -> dict[str, Any]:
    key = "model.text_field_embedder.token_embedders.tokens"
    return {f"{key}.pretrained_file": vectors, f"{key}.embedding_dim": width}


def correct(config: str, changes: dict[str, Any], data: Path, folder: Path, split: str) -> np.ndarray:
    """Train a model, and say of each record of a split whether it gets it right."""
    overrides = {"train_data_path": str(data / "train.jsonl"), "validation_data_path": str(data / "dev.jsonl")}
    stored, path = folder / f"{split}_correct.json", data / f"{split}.jsonl"
    if not stored.exists():
        trained(config, folder, overrides | changes | {"dataset_reader.tokenizer": "whitespace"})
        pairs = zip(gistnlp.evaluate(folder, path).predictions, path.read_text().splitlines(), strict=True)
        partial = stored.with_suffix(".partial")
        partial.write_text(json.dumps([found["label"] == json.loads(line)["label"] for found, line in pairs]))
        partial.replace(stored)
    return np.array(json.loads(stored.read_text()))


def tf_idf(splits: Splits, split: str = "test") -> np.ndarray:
    """The same for logistic regression on words and pairs of words, with its penalty chosen on dev."""
    vectorizer = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, min_df=2, token_pattern=r"\S+")
    vectorizer.fit(record["text"] for record in splits["train"])
    inputs = {name: vectorizer.transform(record["text"] for record in records) for name, records in splits.items()}
    labels = {name: np.array([record["label"] for record in records]) for name, records in splits.items()}
    models = [LogisticRegression(C=c, max_iter=1000).fit(inputs["train"], labels["train"]) for c in (1, 10, 100)]
    best = max(models, key=lambda model: model.score(inputs["dev"], labels["dev"]))
    return best.predict(inputs[split]) == labels[split]


def show(results: dict[str, list[np.ndarray]], names: list[str], leaks: list[np.ndarray], by_set: bool) -> None:
    """Accuracy by system, then the difference between each pair, from whether each review was got right."""

    def row(title: str, values: list[float]) -> None:
        print(f"| {title} | {' | '.join(f'{100 * value:.1f}' for value in values)} |")

    print(f"\n| Set | {' | '.join(results)} |\n|{' --- |' * (len(results) + 1)}")
    for index, name in enumerate(names if by_set else []):
        row(name, [sets[index].mean() for sets in results.values()])
    row("Mean", [np.mean([right.mean() for right in sets]) for sets in results.values()])
    if leaks:
        clean = [[right[~leak].mean() for right, leak in zip(sets, leaks, strict=True)] for sets in results.values()]
        row(f"Mean without the {sum(map(np.sum, leaks))} leaked reviews", list(np.mean(clean, axis=1)))
    print("\n| Difference | Points | 95% interval over reviews | Over sets |\n| --- | --- | --- | --- |")
    for index, second in enumerate(results):
        for first in list(results)[index + 1 :]:
            mean, low, high = paired_interval(np.concatenate(results[first]), np.concatenate(results[second]))
            pair = ([right.mean() for right in results[name]] for name in (first, second))
            intervals = np.multiply(100, [(low, high), ttest_rel(*pair).confidence_interval()])
            cells = " | ".join("{:+.1f} to {:+.1f}".format(*ends) for ends in intervals)
            print(f"| {first} - {second} | {100 * mean:+.1f} | {cells} |", flush=True)


def table(sets: dict[str, Splits], runs: Path, systems: Systems, split: str, options: argparse.Namespace) -> None:
    """A model for each set, source and seed. A review counts as right by the share of the seeds that get it right."""
    vectors = read_vectors(options.vectors, options.width, set().union(*map(words_of, sets.values())))
    data = {name: write(splits, runs / name / "data") for name, splits in sets.items()}
    files = {name: own_vectors(splits, vectors, data[name] / "vectors.txt") for name, splits in sets.items()}
    budget = {"trainer.num_epochs": options.epochs, "trainer.patience": PATIENCE} if options.epochs else {}

    def run(name: str, system: str, seed: int) -> np.ndarray:
        folder = runs / name / Path(options.config).stem / system / f"seed_{seed}"
        changes = embedding(files[name], options.width) | systems[system] | budget | seeded(seed)
        return correct(options.config, changes, data[name], folder, split)

    found = {
        system: [[run(name, system, seed) for name in sets] for seed in range(options.seeds)] for system in systems
    }
    results = {"TF-IDF": [tf_idf(splits, split) for splits in sets.values()]}
    results |= {system: [np.mean(one, 0) for one in zip(*seeds, strict=True)] for system, seeds in found.items()}
    show(results, list(sets), list(map(leaked, sets.values())) if split == "test" else [], by_set=True)
    if options.seeds > 1:
        for system, seeds in found.items():
            means = [100 * np.mean([right.mean() for right in seed]) for seed in seeds]
            print(f"The mean of {system!r} has a standard deviation of {np.std(means, ddof=1):.1f} over the seeds.")


def pooled(sets: dict[str, Splits], runs: Path, systems: Systems, split: str, options: argparse.Namespace) -> None:
    """The small recipe: one model for all the sets."""
    joined = {name: [record for splits in sets.values() for record in splits[name]] for name in SPLITS}
    data = write(joined, runs / "data")
    vectors = embedding(options.vectors, options.width)
    found = {name: correct("classifier_small", vectors | systems[name], data, runs / name, split) for name in systems}
    ends = np.cumsum([len(splits[split]) for splits in sets.values()])[:-1]
    if split == "test":
        found = {"TF-IDF": tf_idf(joined)} | found
    leaks = np.split(leaked(joined), ends) if split == "test" else []
    show({name: np.split(right, ends) for name, right in found.items()}, list(sets), leaks, by_set=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("vectors")
    parser.add_argument("runs", type=Path)
    parts = ["tune", "table", "search", "pooled"]
    parser.add_argument("--parts", nargs="+", choices=parts, default=["table", "pooled"])
    parser.add_argument("--config", default="classifier_tiny", help="of the table; the paper's is `classifier`")
    parser.add_argument("--width", type=int, default=100, help="of the vectors")
    parser.add_argument("--seeds", type=int, default=1, help="how many runs each cell of the table has")
    parser.add_argument("--sets", nargs="+", help="only these sets of the table, to share it among processes")
    parser.add_argument("--epochs", type=int, help="replace the config's with this many, and stop early on dev")
    parser.add_argument("--student", default=STUDENT, help="a run of distillation.py's student (default: %(default)s)")
    parser.add_argument("--systems", nargs="+", metavar="NAME", help="only these columns")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    sets, runs = read_sets(options.data), options.runs.absolute()
    students = {
        name: {"model.gist": {"source": student_source(options.student, name), "temperature": 1}}
        for name in STUDENT_SYSTEMS
    }

    def chosen(systems: Systems) -> Systems:
        return {name: one for name, one in (systems | students).items() if name in (options.systems or [name])}

    if "tune" in options.parts:
        table({name: sets[name] for name in TUNED_ON}, runs, chosen(SOURCES), "dev", options)
    if "table" in options.parts:
        table({name: sets[name] for name in options.sets or sets}, runs, chosen(SOURCES), "test", options)
    if "search" in options.parts:
        pooled(sets, runs / "pooled", chosen(POOLED), "dev", options)
    if "pooled" in options.parts:
        pooled(sets, runs / "pooled", chosen(POOLED), "test", options)


if __name__ == "__main__":
    main()
