"""How fast `crf_tagger` and `esim` train, beside allennlp-models 2.10.1 on the same config, in CPU time on one thread.

    python benchmarks/tasks_speed.py DATA PEER/bin/python [--systems NAME...]

DATA is that of tasks.py. A pass is an epoch with its checkpoint.
"""

import argparse
import json
import re
import statistics
import sys
import tempfile
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

from _speed.common import HERE, run
from tasks import only

from gistnlp.config import load_config, parse
from gistnlp.data import DataLoader, Dataset, DatasetReader, read_table
from gistnlp.files import read_text

RECORDS = 640
CONFIGS = load_config(HERE / "tasks.jsonnet")


def write_data(data: Path, folder: Path) -> dict[str, Path]:
    """The first records of each model's training set, in a layout that both frameworks read."""
    files = {"crf_tagger": folder / "entities.txt", "esim": folder / "pairs.jsonl"}
    files["crf_tagger"].write_text("\n\n".join(read_text(only(data / "conll2003", "train.*")).split("\n\n")[:RECORDS]))
    keys = {"sentence1": "sentence_A", "sentence2": "sentence_B", "gold_label": "entailment_judgment"}
    rows = islice(read_table(only(data / "sick", "train.*"), keys.values()), RECORDS)
    files["esim"].write_text("".join(json.dumps({key: row[keys[key]].lower() for key in keys}) + "\n" for row in rows))
    return files


def batch_lengths(config: dict[str, Any]) -> list[list[int]]:
    """The lengths of the texts in each batch of one epoch. A batch of pairs counts as two."""
    reader = parse(DatasetReader, config["dataset_reader"]).construct()
    lengths = Dataset.from_records(reader, reader._read(Path(config["train_data_path"])), "train").lengths()
    batches = parse(DataLoader, config["data_loader"]).construct().batches(lengths, [0])
    return [lengths[key][batch].tolist() for batch in batches for key in lengths if not reader.fields[key].target]


def measure(config: dict[str, Any], folder: Path, options: argparse.Namespace) -> list[str]:
    lengths = batch_lengths(config)
    (settings := folder / "config.json").write_text(json.dumps(config))
    (batches := folder / "lengths.json").write_text(json.dumps(lengths))
    cells, medians, lstm_seconds = [], [], []
    for python, package in ((sys.executable, "gistnlp"), (options.allennlp_python, "allennlp")):
        output = run([python, HERE / "as_timed.py", package, "train", settings, "-fs", folder / package], options)[0]
        ends = json.loads(re.findall("CPU seconds: (.*)", output)[-1])
        speeds = [sum(map(sum, lengths)) / (end - before) for before, end in pairwise(ends)]
        medians.append(statistics.median(speeds))
        cells.append(f"{medians[-1]:,.0f} ({min(speeds):,.0f} to {max(speeds):,.0f})")
        lstm_seconds.append(float(run([python, HERE / "as_packed.py", settings, batches], options)[0].split()[-1]))
    ours, theirs = (sum(map(sum, lengths)) / median for median in medians)
    on_newer_torch = theirs - lstm_seconds[1] + lstm_seconds[0]
    return [*cells, f"{theirs / ours:.1f}", f"{lstm_seconds[1] / lstm_seconds[0]:.2f}", f"{on_newer_torch / ours:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("allennlp_python", help="a Python that has allennlp-models 2.10.1")
    parser.add_argument("--systems", nargs="+", choices=list(CONFIGS), default=list(CONFIGS))
    parser.add_argument("--passes", type=int, default=3, help="how many are timed, after one to warm up")
    parser.set_defaults(threads=1, gpu=False)
    options = parser.parse_args()
    print("| Model | gistnlp, tokens/s | AllenNLP | Ratio | Newer torch, on the LSTMs | Ratio without that gain |")
    print("| --- " * 6 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        files = write_data(options.data, Path(scratch))
        for name in options.systems:
            path = str(files[CONFIGS[name]["model"]["type"]])
            config = load_config(CONFIGS[name], {"train_data_path": path, "trainer.num_epochs": options.passes + 1})
            print(f"| {' | '.join([name, *measure(config, Path(scratch), options)])} |", flush=True)


if __name__ == "__main__":
    main()
