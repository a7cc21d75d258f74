"""The style editor beside the two autoencoders and published systems, on short sentences and on long reviews.

    python benchmarks/styles.py REVIEWS GLOVE RUNS [--sets short amazon yelp]

REVIEWS holds yelp_short/ in Shen et al.'s layout, and the dumps amazon_long.* and yelp_long.*. GLOVE is a file of
word vectors. Runs that RUNS already has are resumed or reused. Entity needs spaCy's en_core_web_sm.
"""

import argparse
import json
import logging
import random
import tempfile
from pathlib import Path
from typing import Any

from _runs import trained

import gistnlp
from gistnlp.config import load_config
from gistnlp.data import read_json_lines
from gistnlp.data.preparers.preparer import prepare
from gistnlp.distillation import distill
from gistnlp.models.style.evaluators import StyleEvaluators, Transfer
from gistnlp.paths import write_text

JUDGES = {"classifier": "evaluators/textcnn", "language_model": "evaluators/language_model"}
SYSTEMS: dict[str, tuple[str, dict[str, Any]]] = {
    "Cross-aligned": ("baselines/cross_aligned", {}),
    "ARAE": ("arae", {}),
}
EDITORS = {
    "Editor": "occlusion",
    "Editor, marking by a distilled detector": "detector",
    "Editor, marking by counts": "counts",
}
"""One trained editor, with each way to mark words."""
BACKBONE = "Editor with a backbone"
PUBLISHED = "Published: "
DISTILLED_TEXTS = 40_000
"""How many sentences the task's detector learns from."""


def roll_outs(batches: int, size: int) -> dict[str, Any]:
    """A budget for the cross-aligned stage, which is the costly one."""
    loader = {"batch_sampler": {"type": "bucket", "batch_size": size}, "batches_per_epoch": batches}
    return {"trainer.stages.1.data_loader": loader}


FOR_SHORT_TEXTS = {
    "arae": {"trainer.num_epochs": 2},
    "style_editor": {"trainer.num_epochs": 2, "data_loader.batch_sampler.batch_size": 128},
    "baselines/cross_aligned": {"trainer.stages.0.num_epochs": 2} | roll_outs(batches=1400, size=64),
}
SMALL_BATCHES = {"data_loader.batch_sampler.batch_size": 16}
FOR_LONG_REVIEWS = {
    "evaluators/textcnn": SMALL_BATCHES,
    "evaluators/language_model": {"trainer.num_epochs": 1},
    "arae": SMALL_BATCHES | {"trainer.num_epochs": 2},
    "style_editor": SMALL_BATCHES | {"trainer.num_epochs": 1},
    "baselines/cross_aligned": SMALL_BATCHES | {"trainer.stages.0.num_epochs": 1} | roll_outs(batches=400, size=16),
}
METRICS = ["accuracy", "cosine", "entity", "perplexity", "self_bleu", "bleu", "distinct_outputs"]
WATCHED = 200
"""How many dev texts are transferred after each epoch."""


class Benchmark:
    """The runs on one data set."""

    def __init__(self, name: str, reviews: Path, glove: Path, runs: Path) -> None:
        self.is_short, self.folder = name == "short", runs / name
        self.data = self.folder / "data"
        if not self.data.joinpath("train.jsonl").exists():
            with tempfile.TemporaryDirectory() as dump:
                for path in reviews.glob(f"{name}_long.*"):
                    Path(dump, path.name).symlink_to(path)
                prepare("reviews", self.data, reviews / "yelp_short" if self.is_short else Path(dump), 13, force=True)
        self.test = list(read_json_lines(self.data / "test.jsonl"))
        self.published: dict[str, list[str]] = {}
        if self.is_short and (path := next(reviews.glob("yelp_short/system_outputs.*"), None)):
            outputs = {"".join(row["text"].split()): row["outputs"] for row in read_json_lines(path)}
            rows = [outputs["".join(row["text"].split())] for row in self.test]
            self.published = {PUBLISHED + name: [row[name] for row in rows] for name in rows[0]}
        watched = random.Random(0).sample(list(read_json_lines(self.data / "dev.jsonl")), WATCHED)
        write_text(self.folder / "watched.jsonl", "".join(f"{json.dumps(row)}\n" for row in watched))
        self.judges = {key: str(self.folder / key) for key in JUDGES} | {"vectors": str(glove)}
        for key, config in JUDGES.items():
            metrics = self.train(key, config, {"evaluate_on_test": True})
            print(f"{name}, {key}:", {key: round(value, 3) for key, value in metrics.items() if "test_" in key})

    def train(self, name: str, config: str, overrides: dict[str, Any]) -> dict[str, Any]:
        budgets = FOR_SHORT_TEXTS if self.is_short else FOR_LONG_REVIEWS
        overrides = overrides | budgets.get(config.removeprefix("pretrained/"), {})
        return trained(load_config(config, overrides, self.data), self.folder / name)

    def task_detector(self) -> Path:
        """The student of a BiLSTM classifier, which shares nothing with the TextCNN that judges."""
        teacher = {"model.gist": None, "dataset_reader.tokenizer": "words", "trainer.num_epochs": 1}
        self.train(
            "teacher", "classifier_small", teacher | {"trainer.use_amp": True, "vocabulary.max_vocab_size": 10_000}
        )
        soft = self.folder / "soft"
        if not (soft / "train.jsonl").exists():
            rows = list(read_json_lines(self.data / "train.jsonl"))
            rows = random.Random(0).sample(rows, min(len(rows), DISTILLED_TEXTS))
            write_text(self.folder / "texts.jsonl", "".join(f"{json.dumps(row)}\n" for row in rows))
            distill([self.folder / "teacher"], self.folder / "texts.jsonl", soft / "train.jsonl")
        batches = {"data_loader.batch_sampler.batch_size": 128}
        trained(load_config("task_detector", batches, soft), self.folder / "detector")
        return self.folder / "detector"

    def editor(self, settings: dict[str, Any]) -> Path:
        """The editor's run. It holds the task's detector on sentences only, where that takes minutes to distil."""
        if self.is_short:
            detector = {"archive_file": str(self.task_detector())}
            settings = settings | {"model.detector": detector, "model.marker": "occlusion"}
        self.train("Editor", "style_editor", settings)
        return self.folder / "Editor"

    def outputs(self, system: str) -> list[str]:
        """A system's transfer of each test text."""
        if system == "The input, copied":
            return [row["text"] for row in self.test]
        if system == "A random review of the target style":
            pool, generator = list(read_json_lines(self.data / "dev.jsonl")), random.Random(0)
            return [generator.choice([o for o in pool if o["label"] != row["label"]])["text"] for row in self.test]
        if system in self.published:
            return self.published[system]
        watch = {"validation_data_path": str(self.folder / "watched.jsonl"), "model.evaluators": self.judges}
        if system in EDITORS:
            predictor = gistnlp.Predictor.from_path(self.editor(watch), overrides={"model.marker": EDITORS[system]})
        elif system.startswith(BACKBONE):
            self.train(BACKBONE, "pretrained/style_editor", watch | {"model.search.fluency_weight": 0})
            search = load_config("pretrained/style_editor")["model"]["search"]
            overrides = {"model.search.fluency_weight": search["fluency_weight"] if system == BACKBONE else 0}
            predictor = gistnlp.Predictor.from_path(self.folder / BACKBONE, overrides=overrides)
        else:
            self.train(system, SYSTEMS[system][0], SYSTEMS[system][1] | watch)
            predictor = gistnlp.Predictor.from_path(self.folder / system)
        return [one["text"] for one in predictor.predict_batch_json(self.test)]

    def result(self, system: str) -> dict[str, Any]:
        """A system's scores on the test texts, and its `texts`."""
        stored = self.folder / f"{system}.json"
        if not stored.exists():
            styles, outputs = {row["label"] for row in self.test}, self.outputs(system)
            transfers = [
                Transfer(row["text"], output, min(styles - {row["label"]}), row.texts("references"))
                for row, output in zip(self.test, outputs, strict=True)
            ]
            judges = StyleEvaluators(**self.judges)
            write_text(stored, json.dumps(judges.score(transfers) | judges.slow_score(transfers) | {"texts": outputs}))
        return json.loads(stored.read_text())

    def report(self, systems: list[str]) -> None:
        rows = ["The input, copied", "A random review of the target style", *systems, *self.published]
        results = {system: self.result(system) for system in rows}
        shown = [metric for metric in METRICS if metric in results[rows[0]]]
        print(f"\n| System | {' | '.join(shown)} | Training minutes |\n|{' --- |' * (len(shown) + 2)}")
        for system, result in results.items():
            cells = [f"{result[metric] * (1 if metric == 'perplexity' else 100):.1f}" for metric in shown]
            run = self.folder / system / "metrics.json"
            minutes = f"{json.loads(run.read_text())['training_seconds'] / 60:.0f}" if run.exists() else ""
            print(f"| {system} | {' | '.join(cells)} | {minutes} |")
        for index in (0, -1):
            print(f"\nThe input ({self.test[index]['label']}): {self.test[index]['text']}")
            print(*(f"{system}: {results[system]['texts'][index]}" for system in systems), sep="\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("reviews", "glove", "runs"):
        parser.add_argument(name, type=lambda text: Path(text).absolute())
    parser.add_argument("--sets", nargs="+", choices=["short", "amazon", "yelp"], default=["short", "amazon"])
    parser.add_argument("--systems", nargs="*", choices=[*SYSTEMS, *EDITORS], metavar="NAME", help="by default, all")
    parser.add_argument("--backbone", action="store_true", help="add pretrained/style_editor, with it on and off")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    for name in options.sets:
        editors = [system for system, marker in EDITORS.items() if name == "short" or marker != "detector"]
        usual = [*SYSTEMS, *editors]
        benchmark = Benchmark(name, options.reviews, options.glove, options.runs)
        extra = [f"{BACKBONE}, turned off", BACKBONE] if options.backbone else []
        benchmark.report((usual if options.systems is None else options.systems) + extra)


if __name__ == "__main__":
    main()
