"""Table 4 of the Gist Detector paper: cross-aligned, and `arae_long` without the gist and with each kind of weights.

    python benchmarks/long_reviews.py REVIEWS GLOVE RUNS [--sets amazon yelp] [--student RUN] [--curve WEIGHT...]

REVIEWS, GLOVE and RUNS are those of styles.py, whose judges are reused. Each system trains as a plain autoencoder, and
then against its adversaries. Runs that RUNS already has are resumed or reused.
"""

import argparse
import logging
from pathlib import Path
from typing import Any

from _runs import STUDENT, student_source, trained
from styles import Benchmark

import gistnlp
from gistnlp.config import load_config

GISTS: dict[str, dict[str, Any] | None] = {"no gist": None, "uniform": {"source": "uniform"}, "detector": {}}
BATCHES = {"amazon": 4000, "yelp": 2400}
"""How many batches the plain autoencoder trains on."""
ADVERSARIAL_BATCHES = 400
PLAIN = "no adversaries"
SHORTEST = 70
"""No review has fewer tokens, so no output may."""


class LongReviews(Benchmark):
    """A system's name is its gist's, then optionally a comma and either `PLAIN` or the weight of the confusion loss."""

    gists = GISTS

    def stage(self, index: int, batches: int, name: str, model: dict[str, Any]) -> Path:
        """Run one stage of the config by itself, so that several adversarial stages can share an autoencoder."""
        config = load_config("arae_long", {"validation_data_path": str(self.folder / "watched.jsonl")}, self.data)
        config["trainer"]["stages"] = [config["trainer"]["stages"][index] | {"num_epochs": 1}]
        config["data_loader"]["batches_per_epoch"] = batches
        config["model"] = model if "type" in model else config["model"] | model
        trained(config, self.folder / name)
        return self.folder / name

    def outputs(self, system: str) -> list[str]:
        gist, _, variant = system.partition(", ")
        if gist not in self.gists:
            return super().outputs(system)
        run = self.stage(0, BATCHES[self.folder.name], f"{gist}, {PLAIN}", {"gist": self.gists[gist]})
        if variant != PLAIN:
            settings = {"confusion_weight": float(variant)} if variant else {}
            model = {"type": "from_archive", "archive_file": str(run), "settings": settings}
            run = self.stage(1, ADVERSARIAL_BATCHES, system, model)
        model = load_config("arae_long", {"model.beam_search.min_steps": SHORTEST})["model"]
        search = {f"model.{key}": model[key] for key in ("beam_search", "skip_weight")}  # These need no new training.
        return [one["text"] for one in gistnlp.Predictor.from_path(run, overrides=search).predict_batch_json(self.test)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("reviews", "glove", "runs"):
        parser.add_argument(name, type=lambda text: Path(text).absolute())
    parser.add_argument("--sets", nargs="+", choices=list(BATCHES), default=list(BATCHES))
    parser.add_argument("--student", default=STUDENT, help="a run of distillation.py's student (default: %(default)s)")
    parser.add_argument(
        "--gists", nargs="+", choices=["Cross-aligned", *GISTS, "student"], metavar="NAME", help="by default, all"
    )
    parser.add_argument("--curve", nargs="*", type=float, help="also score the detector at these confusion weights")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    curve = [] if options.curve is None else [f"detector, {variant}" for variant in (PLAIN, *options.curve)]
    for name in options.sets:
        benchmark = LongReviews(name, options.reviews, options.glove, options.runs)
        benchmark.gists = GISTS | {"student": {"source": student_source(options.student)}}
        benchmark.report([*(options.gists or ["Cross-aligned", *benchmark.gists]), *curve])


if __name__ == "__main__":
    main()
