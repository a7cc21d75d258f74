"""Pretrained backbones: flan-t5-small beside Dial2Desc, and an encoder on FDU-MTL with and without a word budget.

    python benchmarks/pretrained.py DATA RUNS [--parts visdial dialogsum reviews]

DATA holds the folders visdial, dialogsum and fdu-mtl. Runs that RUNS already has are resumed or reused. Speeds need a
quiet machine.
"""

import argparse
import json
import logging
import random
import statistics
import timeit
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from _runs import trained
from classification import SPLITS, leaked, read_sets, show, write

import gistnlp
from gistnlp.archive import load_archive
from gistnlp.config import load_config
from gistnlp.data import read_json_lines
from gistnlp.distillation import distill
from gistnlp.gist.shortener import GistShortener
from gistnlp.language import ENGLISH

GENERATORS = {"visdial": ["dial2desc", "pretrained/descriptions"], "dialogsum": ["titles", "pretrained/titles"]}
METRICS = ["bleu_1", "bleu_4", "rouge_l", "meteor", "cider"]
TIMED = 192
BUDGET = 64
DISTILLED = 12_000
"""How many training reviews the task's detector learns from."""


def test_metrics(config: dict[str, Any], folder: Path) -> dict[str, float]:
    if not (stored := folder / "test_metrics.json").exists():
        stored.write_text(json.dumps(gistnlp.evaluate(folder, config["test_data_path"]).metrics))
    return json.loads(stored.read_text())


def rate(config: dict[str, Any], folder: Path) -> float:
    """Outputs a second from raw text: the median of three passes over the first test records, after one to warm up."""
    predictor = gistnlp.Predictor.from_path(folder, cuda_device=-1)
    records = list(islice(read_json_lines(config["test_data_path"]), TIMED))
    seconds = timeit.repeat(lambda: predictor.predict_batch_json(records), number=1, repeat=4)
    return TIMED / statistics.median(seconds[1:])


def generators(names: list[str], data: Path, runs: Path) -> None:
    print(f"\n| Config | {' | '.join(METRICS)} | dev cider | Parameters | Archive | Outputs/s |\n|{' --- |' * 10}")
    for name in names:
        config, folder = load_config(name, data=data), runs / name.replace("/", "_")
        dev, test = trained(config, folder)["best_validation_cider"], test_metrics(config, folder)
        scores = [f"{100 * test[metric]:.1f}" if metric in test else "" for metric in METRICS] + [f"{100 * dev:.1f}"]
        count = sum(parameter.numel() for parameter in load_archive(folder).model.parameters())
        sizes = f"{count / 1e6:.1f} million | {(folder / 'model.tar.gz').stat().st_size / 1e6:.0f} MB"
        print(f"| `{name}` | {' | '.join(scores)} | {sizes} | {rate(config, folder):.1f} |", flush=True)
        if config["model"].get("int8"):
            exact = gistnlp.evaluate(folder, config["test_data_path"], {"model.int8": False}).metrics["cider"]
            print(f"Without int8, its CIDEr is {100 * exact:.1f}.")


def by_sentences(text: str, choose: Callable[[list[str], list[int], int], list[int]]) -> list[str]:
    sentences = [text[start:end] for start, end in ENGLISH.sentences(text)]
    chosen = choose(sentences, [len(sentence.split()) for sentence in sentences], BUDGET)
    return " ".join(sentences[index] for index in chosen).split()[:BUDGET]


def at_random(sentences: list[str], sizes: list[int], budget: int) -> list[int]:
    """Fills the budget as the gist does, but from a shuffled ranking."""
    order, kept = random.Random(sentences[0]).sample(range(len(sizes)), len(sizes)), []
    for index in order:
        if sizes[index] <= budget:
            kept.append(index)
            budget -= sizes[index]
    return sorted(kept) or order[:1]


def task_detector(records: list[dict[str, Any]], runs: Path) -> gistnlp.Gist:
    """The student of the classifier in `runs`, from its gradients on a sample of the training reviews."""
    if not (soft := runs / "soft" / "train.jsonl").exists():
        texts = write({"train": random.Random(0).sample(records, min(DISTILLED, len(records)))}, runs / "texts")
        distill([runs / "model"], texts / "train.jsonl", soft, max_tokens=200)
    trained(load_config("task_detector", data=soft.parent), runs / "detector")
    return gistnlp.Gist.load(runs / "detector")


def reviews(data: Path, runs: Path) -> None:
    sets = read_sets(data)
    joined = {name: [record for splits in sets.values() for record in splits[name]] for name in SPLITS}
    trained(load_config("pretrained/classifier", data=write(joined, runs / "data")), runs / "model")
    predictor = gistnlp.Predictor.from_path(runs / "model")

    def correct(records: list[dict[str, Any]], shorten: Callable[[str], list[str]] = str.split) -> np.ndarray:
        found = predictor.predict_batch_json([{"text": " ".join(shorten(record["text"]))} for record in records])
        return np.array([one["label"] == record["label"] for one, record in zip(found, records, strict=True)])

    ends, right = np.cumsum([len(splits["test"]) for splits in sets.values()])[:-1], correct(joined["test"])
    show({"Accuracy": np.split(right, ends)}, list(sets), np.split(leaked(joined), ends), by_set=True)

    is_long = np.array([len(record["text"].split()) > 2 * BUDGET for record in joined["test"]])
    longer = [record for record, kept in zip(joined["test"], is_long, strict=True) if kept]
    detector = task_detector(joined["train"], runs)
    ways: dict[str, Callable[[str], list[str]]] = {
        "first words": lambda text: text.split()[:BUDGET],
        "last words": lambda text: text.split()[-BUDGET:],
        "random sentences": lambda text: by_sentences(text, at_random),
        "gist": lambda text: by_sentences(text, GistShortener().choose),
        "task detector": lambda text: detector.compress(text, words=BUDGET).split(),
    }
    print(f"\n{len(longer):,} reviews of more than {2 * BUDGET} words, cut to {BUDGET}:")
    results = {name: [correct(longer, shorten)] for name, shorten in ways.items()}
    show(results | {"no budget": [right[is_long]]}, [], [], by_set=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=lambda text: Path(text).absolute())
    parser.add_argument("runs", type=lambda text: Path(text).absolute())
    parser.add_argument("--parts", nargs="+", choices=[*GENERATORS, "reviews"], default=[*GENERATORS, "reviews"])
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    for part in options.parts:
        if part == "reviews":
            reviews(options.data / "fdu-mtl", options.runs / part)
        else:
            generators(GENERATORS[part], options.data / part, options.runs / part)


if __name__ == "__main__":
    main()
