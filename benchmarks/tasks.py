"""`crf_tagger` on CoNLL-2003, `esim` on SICK, a small pretrained encoder on both, and `bidaf` beside OpenQA's reader.

    python benchmarks/tasks.py DATA RUNS [--systems NAME...] [--test]

DATA holds the folders `conll2003`, `sick` and `openqa`, each with train.*, dev.* and test.*, and `glove`, with one file
of 100-d vectors. Runs that RUNS already has are resumed or reused. Only dev is scored until you pass --test.
"""

import argparse
import json
import logging
from pathlib import Path
from typing import Any, NamedTuple

from _runs import trained

import gistnlp
from gistnlp.config import load_config
from gistnlp.data import read_json_lines
from gistnlp.data.readers.marked_question import find_answers

PASSAGES = "passages"
DEV_PASSAGES = 1000


class System(NamedTuple):
    config: str
    data: str
    metrics: tuple[str, ...]
    glove: str | None = None
    """The text field embedder whose words get GloVe's vectors."""


SYSTEMS = {
    "crf_tagger": System("crf_tagger", "conll2003", ("f1-measure-overall",), "text_field_embedder"),
    "esim": System("esim", "sick", ("accuracy",), "text_field_embedder"),
    "pretrained_pairs": System("pretrained/pairs", "sick", ("accuracy",)),
    "pretrained_tagger": System("pretrained/crf_tagger", "conll2003", ("f1-measure-overall",)),
    "bidaf": System("bidaf", PASSAGES, ("em", "f1"), "text_field_embedder"),
    "openqa_reader": System("openqa_small", PASSAGES, ("em", "f1"), "reader.embedder"),
}


def only(folder: Path, pattern: str) -> Path:
    (path,) = folder.glob(pattern)
    return path


def write_passages(source: Path, folder: Path) -> None:
    """Give each question the first of its paragraphs that holds an answer, in a form that both readers take."""
    folder.mkdir(parents=True, exist_ok=True)
    for split in ("train", "dev", "test"):
        if (path := folder / f"{split}.jsonl").exists():
            continue
        lines = []
        for row in read_json_lines(only(source, f"{split}.*")):
            if text := next((one for one in row["paragraphs"] if find_answers(row["answers"], [one])), None):
                lines.append(json.dumps(row | {"passage": text, "paragraphs": [text]}) + "\n")
        step = max(1, len(lines) // DEV_PASSAGES) if split == "dev" else 1
        path.write_text("".join(lines[::step]))


def config_of(name: str, data: Path, glove: Path) -> dict[str, Any]:
    system = SYSTEMS[name]
    settings: dict[str, Any] = {"evaluate_on_test": False}
    if system.glove:
        table = f"model.{system.glove}.token_embedders.tokens"
        settings |= {f"{table}.pretrained_file": str(glove), f"{table}.trainable": False}
    if name == "openqa_reader":  # The reader alone, without the gist, on bidaf's batches.
        bidaf, stage = load_config("bidaf"), load_config(system.config)["trainer"]["stages"][0]
        settings |= {
            "vocabulary.pretrained_files": {"tokens": str(glove)},
            "vocabulary.min_pretrained_embeddings": {"tokens": -1},
            "model.selector_gist": None,
            "model.reader_gist": None,
            "data_loader": bidaf["data_loader"],
            "trainer.stages": [stage],
        }
    return load_config(system.config, settings, data)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=lambda text: Path(text).absolute())
    parser.add_argument("runs", type=lambda text: Path(text).absolute())
    parser.add_argument("--systems", nargs="+", choices=list(SYSTEMS), default=list(SYSTEMS))
    parser.add_argument("--test", action="store_true", help="also score the test sets")
    options = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("gistnlp").setLevel(logging.INFO)
    rows = ["| System | Data | Metric | Dev | Test |", "| --- | --- | --- | --- | --- |"]
    for name in options.systems:
        system, run = SYSTEMS[name], options.runs / name
        data = (options.runs if system.data == PASSAGES else options.data) / system.data
        if system.data == PASSAGES:
            write_passages(options.data / "openqa", data)
        dev = trained(config_of(name, data, only(options.data / "glove", "*")), run)
        if options.test and not (run / "test.json").exists():
            (run / "test.json").write_text(json.dumps(gistnlp.evaluate(run, only(data, "test.*")).metrics))
        test = json.loads((run / "test.json").read_text()) if options.test else {}
        for metric in system.metrics:
            scores = [f"{100 * dev[f'best_validation_{metric}']:.1f}", f"{100 * test[metric]:.1f}" if test else ""]
            rows.append(f"| {' | '.join([name, system.data, metric, *scores])} |")
    print("\n".join(rows))


if __name__ == "__main__":
    main()
