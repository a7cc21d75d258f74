"""Tables 2 and 3 of the Gist Detector paper with a uniform control, and the cost of reading more paragraphs.

    python benchmarks/questions.py DATA GLOVE RUNS [--parts tables depths] [--student RUN] [--seeds N]

DATA holds train, dev and test files of `questions` records, and GLOVE is a file of 100-d vectors. Runs that RUNS
already has are resumed or reused.
"""

import argparse
import itertools
import json
import logging
import time
from pathlib import Path
from typing import Any

import numpy as np
from _runs import STUDENT, STUDENT_SYSTEMS, paired_interval, seeded, student_source, trained

import gistnlp
from gistnlp.config import load_config, parse
from gistnlp.data import read_json_lines
from gistnlp.models.questions.openqa import question_scores

SYSTEMS: dict[str, dict[str, Any]] = {
    "OpenQA": {"model.selector_gist": None, "model.reader_gist": None},
    "+ selector": {"model.reader_gist": None},
    "+ reader": {"model.selector_gist": None},
    "+ both": {},
    "+ both, uniform": {"model.gist_source": "uniform"},
    "+ both, question-aware": {"model.gist_source": "evidence_detector"},
}
STUDENTS = {f"+ both, {name}": name for name in STUDENT_SYSTEMS}
"""The systems that use `--student`."""
METRICS = ["em", "f1", "hit_1", "hit_3", "hit_5"]
EVERY = 10
"""One question in this many chooses the best epochs (of dev), and is timed (of test)."""


def config_for(data: Path, glove: Path, runs: Path) -> dict[str, Any]:
    runs.mkdir(parents=True, exist_ok=True)
    source = runs / "config.jsonnet"
    source.write_text(f"(import 'openqa_small.jsonnet') {{ vectors:: {json.dumps(str(glove))} }}")
    config = load_config(source, data=data)
    rows = list(read_json_lines(config["validation_data_path"]))[::EVERY]
    (runs / "dev.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return config | {"validation_data_path": str(runs / "dev.jsonl")}


def scores(predictions: list[dict[str, Any]], records: list[dict[str, Any]]) -> dict[str, list[float]]:
    rows = [question_scores(*pair) for pair in zip(predictions, records, strict=True)]
    return {name: [row[name] for row in rows] for name in METRICS}


def tables(
    config: dict[str, Any], records: list[dict[str, Any]], runs: Path, systems: dict[str, Any], seeds: int
) -> None:
    """A model for each system and seed. A question's score is its mean over the seeds."""

    def run(name: str, seed: int) -> dict[str, list[float]]:
        folder = runs / f"seed_{seed}" / name if seed else runs / name  # The first run has the config's own seeds.
        stored = folder / "test_scores.json"
        if not stored.exists():
            trained(config, folder, systems[name] | (seeded(seed) if seed else {}))
            found = scores(gistnlp.evaluate(folder, config["test_data_path"]).predictions, records)
            stored.with_suffix(".partial").write_text(json.dumps(found))
            stored.with_suffix(".partial").replace(stored)
        return json.loads(stored.read_text())

    results = {}
    for name in systems:
        by_seed = [run(name, seed) for seed in range(seeds)]
        results[name] = {metric: np.mean([one[metric] for one in by_seed], axis=0).tolist() for metric in METRICS}
        if seeds > 1:
            print(f"The F1 of {name!r} by seed:", *(f"{100 * np.mean(one['f1']):.1f}" for one in by_seed), flush=True)
    order = scores([{"answer": "", "ranking": range(5)}] * len(records), records)
    print(f"| System | {' | '.join(METRICS)} |\n|{' --- |' * (len(METRICS) + 1)}")
    for name, found in ({"The stored order": order} | results).items():
        print(f"| {name} | {' | '.join(f'{100 * np.mean(found[metric]):.1f}' for metric in METRICS)} |")
    print("\n| Difference, with its 95% interval | em | f1 | hit_1 |\n| --- | --- | --- | --- |")
    pairs = [(name, "OpenQA") for name in systems if name != "OpenQA"]
    pairs += [(name, "+ both, uniform") for name in ("+ both", "+ both, question-aware", *STUDENTS)]
    pairs += itertools.combinations(reversed(STUDENTS), 2)
    for first, second in pairs:
        if first in results and second in results:
            intervals = (paired_interval(results[first][metric], results[second][metric]) for metric in METRICS[:3])
            cells = ("{:+.1f} ({:+.1f} to {:+.1f})".format(*np.multiply(100, interval)) for interval in intervals)
            print(f"| {first} against {second} | {' | '.join(cells)} |", flush=True)


def depths(config: dict[str, Any], records: list[dict[str, Any]], runs: Path) -> None:
    trained(config, runs / "+ both")
    records = records[::EVERY]
    inputs = [{key: record[key] for key in ("question", "paragraphs")} for record in records]
    print(f"\n| Paragraphs read, of {len(records)} questions | Questions a second | F1 |\n| --- | --- | --- |")
    for depth in (1, 3, 5, 20):
        predictor = gistnlp.Predictor.from_path(runs / "+ both", overrides={"model.top_paragraphs": depth})
        start = time.perf_counter()
        predictions = predictor.predict_batch_json(inputs)
        speed = len(inputs) / (time.perf_counter() - start)
        print(f"| {depth} | {speed:.1f} | {100 * np.mean(scores(predictions, records)['f1']):.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("data", "glove", "runs"):
        parser.add_argument(name, type=lambda text: Path(text).absolute())
    parser.add_argument("--parts", nargs="+", choices=["tables", "depths"], default=["tables", "depths"])
    parser.add_argument("--systems", nargs="+", choices=[*SYSTEMS, *STUDENTS], metavar="NAME", help="by default, all")
    parser.add_argument("--student", default=STUDENT, help="a run of distillation.py's student (default: %(default)s)")
    parser.add_argument("--seeds", type=int, default=1, help="how many runs each row of the tables has")
    options = parser.parse_args()
    if options.seeds < 1:
        parser.error("--seeds must be 1 or more.")
    systems = SYSTEMS | {
        name: {"model.gist_source": student_source(options.student, system)} for name, system in STUDENTS.items()
    }
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    config = config_for(options.data, options.glove, options.runs)
    reader = parse(gistnlp.DatasetReader, config["validation_dataset_reader"]).construct()
    records = list(reader._read(Path(config["test_data_path"])))
    if "tables" in options.parts:
        chosen = {name: systems[name] for name in options.systems or systems}
        tables(config, records, options.runs, chosen, options.seeds)
    if "depths" in options.parts:
        depths(config, records, options.runs)


if __name__ == "__main__":
    main()
