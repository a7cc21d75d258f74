"""The Gist Detector paper's pipeline: an ensemble of summarizers, their averaged attention, and the student.

    python benchmarks/distillation.py DATA GLOVE RUNS [--teachers N] [--config NAME]

DATA holds CNN/Daily Mail's train.* and val.*, and GLOVE is a file of 100-d vectors. Run the command again to resume it.
The student ends up in RUNS/student, for the `--student` option of classification.py, questions.py and
long_reviews.py. RUNS/student.tar.gz is the same in float16, as `bundled:student` is.
"""

import argparse
import json
import logging
import random
from pathlib import Path

import numpy as np
from _runs import bundle, paired_interval, trained
from sklearn.metrics import average_precision_score

import gistnlp
from gistnlp.commands import keep_freed_memory
from gistnlp.config import load_config
from gistnlp.data import read_json_lines
from gistnlp.display import format_spread
from gistnlp.distillation import distill
from gistnlp.paths import write_text
from gistnlp.training import train_seeds
from gistnlp.training.run_folder import seed_folders

DEV_ARTICLES = 300


def sample(source: str, count: int, path: Path) -> None:
    if not path.exists():
        rows = list(read_json_lines(source))
        rows = random.Random(0).sample(rows, min(count, len(rows)))
        write_text(path, "".join(f"{json.dumps(row)}\n" for row in rows))


def distilled(teachers: list[Path] | list[str], articles: Path, path: Path) -> Path:
    if not path.exists():
        distill(teachers, articles, path)
    return path


def salience(path: Path) -> list[np.ndarray]:
    return [np.array(row["salience"]) for row in read_json_lines(path)]


def compare_rankings(teachers: list[Path], runs: Path) -> None:
    """How well each teacher, the ensemble and the student rank the words of a dev article that its summary uses."""
    articles, ensemble = runs / "articles" / "dev.jsonl", runs / "soft" / "dev.jsonl"
    used = [weights > 0 for weights in salience(distilled(["summary_overlap"], articles, runs / "overlap.jsonl"))]
    rankings = {
        f"Teacher {number}": salience(distilled([teacher], articles, runs / f"teacher_{number}.jsonl"))
        for number, teacher in enumerate(teachers, 1)
    }
    rankings["The ensemble"] = salience(ensemble)
    predictions = gistnlp.evaluate(runs / "student", ensemble).predictions
    rankings["The student"] = [np.array([token["score"] for token in one["tokens"]]) for one in predictions]
    rankings["The order of the words"] = [-np.arange(len(marks)) for marks in used]
    rankings["Uniform weights"] = [np.zeros(len(marks)) for marks in used]
    precisions = {
        name: [average_precision_score(*pair) for pair in zip(used, scores, strict=True) if pair[0].any()]
        for name, scores in rankings.items()
    }
    print("\n| Ranking | Average precision | Against the ensemble, 95% interval |\n| --- | --- | --- |")
    for name, values in precisions.items():
        interval = np.multiply(100, paired_interval(values, precisions["The ensemble"]))
        print(f"| {name} | {100 * np.mean(values):.1f} | {'{:+.1f} ({:+.1f} to {:+.1f})'.format(*interval)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("data", "glove", "runs"):
        parser.add_argument(name, type=lambda text: Path(text).absolute())
    parser.add_argument("--teachers", type=int, default=3, help="the paper has 8")
    parser.add_argument("--config", default="teacher_small", help="the teachers' config; the paper's is `teacher`")
    parser.add_argument("--articles", type=int, default=20_000, help="how many the teachers and the student learn from")
    parser.add_argument("--epochs", type=int, default=1, help="of each teacher, and of the student")
    parser.add_argument("--lr", type=float, default=0.002, help="the student's; the paper's 0.0004 needs more epochs")
    parser.add_argument("--small-vocabulary", action="store_true", help="give the student that of bundled:student")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    keep_freed_memory()
    paths, runs = load_config(options.config, data=options.data), options.runs
    articles, budget = runs / "articles", {"trainer.num_epochs": options.epochs, "trainer.use_amp": True}
    articles.mkdir(parents=True, exist_ok=True)
    sample(paths["train_data_path"], options.articles, articles / "train.jsonl")
    sample(paths["validation_data_path"], DEV_ARTICLES, articles / "dev.jsonl")

    overrides = budget | {"model.beam_search.min_steps": 35}
    summary = train_seeds(
        options.config, options.teachers, runs / "teachers", overrides=overrides, data=articles, recover=True
    )
    for key, spread in summary.items():
        if key.startswith("best_validation_rouge"):
            print(f"The teachers' {key}: {format_spread(key, spread['mean'], spread['std'])}", flush=True)

    teachers = list(seed_folders(runs / "teachers"))
    for split in ("train.jsonl", "dev.jsonl"):
        distilled(teachers, articles / split, runs / "soft" / split)
    words = "model.text_field_embedder.token_embedders.tokens"
    vectors: dict[str, object] = {f"{words}.pretrained_file": str(options.glove)}
    if options.small_vocabulary:
        vectors |= {f"{words}.pretrained_words": 20_000, "vocabulary.max_vocab_size.tokens": 30_000}
    config = load_config("student", budget | vectors | {"trainer.optimizer.lr": options.lr}, runs / "soft")
    metrics = trained(config, runs / "student")
    bundle(runs / "student", runs / "student.tar.gz")
    kl, uniform = metrics["best_validation_kl"], metrics["best_validation_uniform_kl"]
    print(f"The student's KL from the ensemble is {kl:.4f}, and a uniform guess's is {uniform:.4f}.")
    compare_rankings(teachers, runs)


if __name__ == "__main__":
    main()
