"""Training a classifier, reaching the first batch, and starting, beside AllenNLP 2.10.1."""

import json
import sys
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

from _speed.common import HERE, Options, Row, operations_in_training, run
from gistnlp.config import load_config, parse
from gistnlp.data import DatasetReader, read_json_lines

PEER = "AllenNLP"
REVIEWS, CUT = 96, 400


def classifier(options: Options, folder: Path) -> Iterator[Row]:
    rows = parse(DatasetReader, "classification").construct()._read(options.data / "fdu-mtl" / "books.task.train")
    records = [{"text": row["tokens"], "label": row["label"]} for row in islice(rows, REVIEWS)]
    (folder / "reviews.jsonl").write_text("".join(f"{json.dumps(record)}\n" for record in records))
    tokens = sum(min(CUT, len(record["text"].split())) for record in records)
    settings = {"train_data_path": str(folder / "reviews.jsonl"), "trainer.num_epochs": options.passes + 1}
    config = load_config(HERE / "classifier.jsonnet", settings)
    (folder / "config.json").write_text(json.dumps(config))

    def speeds(python: str, package: str, *arguments: str) -> list[float]:
        command = [python, HERE / "as_trainer.py", package, "train", folder / "config.json", "-s", folder / package]
        run([*command, *arguments], options)
        ends = [(folder / package / f"metrics_epoch_{n}.json").stat().st_mtime for n in range(options.passes + 1)]
        return [tokens / (end - before) for before, end in pairwise(ends)]

    ours = speeds(sys.executable, "gistnlp", "-o", json.dumps({"trainer.use_amp": options.bfloat16}))
    theirs = speeds(options.allennlp_python, "allennlp")
    yield Row("BiLSTM classifier, training: tokens/s", PEER, ours, theirs, operations_in_training(config, "tokens"))
    if not options.bfloat16:  # AllenNLP needs torch 1.12, which accounts for this factor of the ratio above.
        outputs = (
            run([python, HERE / "as_lstm.py", options.passes + 1], options)[0]
            for python in (sys.executable, options.allennlp_python)
        )
        sides = (json.loads(output.splitlines()[-1])[1:] for output in outputs)
        yield Row("Its LSTM alone, in each side's torch: tokens/s", PEER, *sides)


def loading(options: Options, folder: Path) -> Iterator[Row]:
    path = folder / "articles.jsonl"
    with path.open("w") as file:
        for number, row in enumerate(read_json_lines(options.data / "cnndm" / "train.jsonl.xz")):
            print(json.dumps({"text": row["text"], "label": str(number % 2)}), file=file)

    def load(python: str, package: str, cache: str) -> list[float]:
        output = run([python, HERE / "as_loader.py", package, path], options, {"GISTNLP_CACHE": folder / cache})[0]
        return json.loads(output.splitlines()[-1])

    cold = [load(sys.executable, "gistnlp", str(number)) for number in range(options.passes)]
    cached = [load(sys.executable, "gistnlp", "0") for _ in range(options.passes)]
    seconds, memory = load(options.allennlp_python, "allennlp", "")  # Once: it takes minutes.
    yield Row("File to first batch, cold: s", PEER, [one[0] for one in cold], [seconds], lower_is_better=True)
    yield Row("File to first batch, cached: s", PEER, [one[0] for one in cached], [seconds], lower_is_better=True)
    yield Row("File to first batch, cold: peak MB", PEER, [one[1] for one in cold], [memory], lower_is_better=True)


def start(options: Options, folder: Path) -> Iterator[Row]:
    ours, theirs = (
        [run([python, "-m", package, "--help"], options)[1] for _ in range(options.passes + 1)][1:]
        for python, package in ((sys.executable, "gistnlp"), (options.allennlp_python, "allennlp"))
    )
    yield Row("`--help`: s", PEER, ours, theirs, lower_is_better=True)
