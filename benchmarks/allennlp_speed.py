"""Training speed beside AllenNLP 2.10.1, from one config file.

    python benchmarks/allennlp_speed.py DATA --allennlp-python PEER/bin/python

DATA holds FDU-MTL's books.task.train. docs/results.md says how to install the peer.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import islice, pairwise
from pathlib import Path

from gistnlp.config import parse
from gistnlp.data import DatasetReader

CONFIG = Path(__file__).with_suffix(".jsonnet")
CUT = 400


def train(python: str, package: str, folder: Path, options: argparse.Namespace) -> tuple[list[float], float]:
    """The seconds that each epoch after the first took, checkpoint included, and those of the whole command."""
    settings = {"REVIEWS": folder / "reviews.jsonl", "EPOCHS": options.passes + 1, "OMP_NUM_THREADS": options.threads}
    environment = os.environ | {name: str(value) for name, value in settings.items()}
    command = [python, "-m", package, "train", str(CONFIG), "-s", str(folder / package)]
    start = time.perf_counter()
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(result.stdout + result.stderr)
    ends = [(folder / package / f"metrics_epoch_{epoch}.json").stat().st_mtime for epoch in range(options.passes + 1)]
    return [end - before for before, end in pairwise(ends)], time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--allennlp-python", required=True, help="a Python that has AllenNLP 2.10.1")
    parser.add_argument("--reviews", type=int, default=240, help="how many are in an epoch")
    parser.add_argument("--passes", type=int, default=3, help="how many epochs are timed, after one to warm up")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    rows = parse(DatasetReader, "classification").construct()._read(options.data / "books.task.train")
    records = [{"text": row["tokens"], "label": row["label"]} for row in islice(rows, options.reviews)]
    tokens = sum(min(CUT, len(record["text"].split())) for record in records)
    print(f"| {tokens:,} tokens an epoch | Tokens a second: median (range) | Whole command, s |\n| --- | --- | --- |")
    medians = []
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "reviews.jsonl").write_text("".join(f"{json.dumps(record)}\n" for record in records))
        for python, package in [(sys.executable, "gistnlp"), (options.allennlp_python, "allennlp")]:
            epochs, whole = train(python, package, folder, options)
            speeds = [tokens / seconds for seconds in epochs]
            medians.append(statistics.median(speeds))
            spread = f"{min(speeds):,.0f} to {max(speeds):,.0f}"
            print(f"| {package} | {medians[-1]:,.0f} ({spread}) | {whole:.0f} |", flush=True)
    print(f"| Ratio | {medians[0] / medians[1]:.1f} | |")


if __name__ == "__main__":
    main()
