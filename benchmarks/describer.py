"""Train `bundled:describer`, and score each of its stages with the paper's search and with ours.

    python benchmarks/describer.py VISDIAL RUNS [--start RUN] [--split dev|test]

The stages of the config `describer` run one at a time, so that each leaves an archive. `--start` is a finished run of
`dial2desc`, which is the first. Runs that RUNS already has are reused. The archive to ship is RUNS/describer.tar.gz.
"""

import argparse
import itertools
import logging
from pathlib import Path
from typing import Any

from _runs import bundle, trained

import gistnlp
from gistnlp.config import load_config
from gistnlp.data import read_json_lines
from gistnlp.metrics.captions import CaptionScorer

PLAIN = {"model.beam_search.final_sequence_scorer": "sequence-log-prob", "model.beam_search.constraints": []}
SETTINGS = ["head", "reward", "reward_search", "likelihood_weight", "familiar_rarity", "beam_search"]
METRICS = ["bleu_1", "bleu_4", "rouge_l", "meteor", "cider"]


def scores(run: Path, path: str, overrides: dict[str, Any] | None) -> str:
    records = list(read_json_lines(path))
    texts = [
        one["description"] for one in gistnlp.Predictor.from_path(run, overrides=overrides).predict_batch_json(records)
    ]
    scorer, references = CaptionScorer(), [record["descriptions"] for record in records]
    found = scorer.score(texts, references) | scorer.slow_score(texts, references)
    words = [text.split() for text in texts]
    doubled = sum(any(first == second for first, second in itertools.pairwise(one)) for one in words)
    cells = [f"{100 * found[name]:.1f}" if name in found else "" for name in METRICS]
    return " | ".join([*cells, f"{sum(map(len, words)) / len(words):.1f}", str(doubled)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("data", "runs", "--start"):
        parser.add_argument(name, type=lambda text: Path(text).absolute())
    parser.add_argument("--split", choices=["dev", "test"], help="score the stages on this")
    options = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("gistnlp").setLevel(logging.INFO)
    runs, config = options.runs, load_config("describer", {"evaluate_on_test": False}, options.data)
    if not (start := options.start):
        trained(load_config("dial2desc", data=options.data), start := runs / "likelihood")
    settings, stages = {key: config["model"][key] for key in SETTINGS}, [start]
    for stage in config["trainer"]["stages"][1:]:
        model = {"type": "from_archive", "archive_file": str(stages[-1]), "settings": settings}
        stages.append(runs / stage["name"])
        trained(config | {"model": model, "trainer": config["trainer"] | {"stages": [stage]}}, stages[-1])
    bundle(stages.pop(), runs / "describer.tar.gz")
    if options.split:
        path = config["test_data_path" if options.split == "test" else "validation_data_path"]
        print(f"| Model | Search | {' | '.join(METRICS)} | Words | With a doubled word |\n|{' --- |' * 9}")
        for run, (search, overrides) in itertools.product(
            [*stages, runs / "describer.tar.gz"], {"Plain": PLAIN, "Ours": None}.items()
        ):
            print(f"| {run.name} | {search} | {scores(run, path, overrides)} |", flush=True)


if __name__ == "__main__":
    main()
