"""Train the two bundled question-aware detectors, and export them.

    python benchmarks/evidence_training.py EVIDENCE OPENQA RUN [--parts fast evidence] [--leave-out SET ...]

EVIDENCE holds SET.train.jsonl.xz for the training sets, and OPENQA the train, dev and test files
of SQuAD questions with retrieved paragraphs. No article of OPENQA's dev and test files is trained on. Whatever RUN
already has is reused or resumed. The detectors are written to RUN/fast.onnx and RUN/evidence.onnx. There is no
validation: settings are chosen with evidence.py, on the dev parts of sets that are not trained on.
"""

import argparse
import itertools
import json
import logging
import random
from collections.abc import Iterable, Iterator
from pathlib import Path

from _evidence.training_data import QUESTIONS, Record, TrainingSets
from _evidence.variations import Variations, near_synonyms
from _runs import trained

from gistnlp.config import load_config
from gistnlp.data import read_json_lines
from gistnlp.distillation import distill, fit_word_vectors
from gistnlp.gist.scoring.vectors import WordVectors
from gistnlp.inference import export
from gistnlp.paths import atomic

PARTS = ("fast", "evidence")
TEACHER = {"type": "cross_encoder", "model_name": "cross-encoder/ms-marco-MiniLM-L12-v2", "sentences": 8}
TAUGHT = {"epqa": 150, "qed": 150, "covidqa": 100, "softwarefaq": 100}
"""For the fast detector, this many more questions get soft targets, half from the teacher and half from their marks."""


def varied(sets: TrainingSets, counts: dict[str, int], variations: Variations, english: bool) -> Iterator[Record]:
    for name, count in counts.items():
        records = [one for one in sets.records(name) if not english or one.get("language", "en") == "en"]
        chosen = random.Random(f"{name} {count}").sample(range(len(records)), min(count, len(records)))
        chosen = list(itertools.islice(itertools.cycle(chosen), count))
        yield from (variations.varied(name, records[index], records) for index in sorted(chosen))


def write(path: Path, records: Iterable[Record]) -> Path:
    if not path.exists():
        with atomic(path) as partial, partial.open("w", encoding="utf-8") as file:
            file.writelines(f"{json.dumps(record)}\n" for record in records)
    return path


def write_training_data(options: argparse.Namespace, part: str, sets: TrainingSets) -> None:
    vectors, synonyms = options.run / "vectors.json", options.run / "synonyms.jsonl"
    if not vectors.exists():
        fit_word_vectors(sets.english_texts()).save(vectors)
    if not synonyms.exists():
        write(synonyms, [near_synonyms(sets.english_texts(), WordVectors(json.loads(vectors.read_text())))])
    variations = Variations(json.loads(synonyms.read_text()), seed=PARTS.index(part))
    counts = {name: own[PARTS.index(part)] for name, own in QUESTIONS.items() if name not in options.leave_out}
    records = list(varied(sets, counts, variations, english=part == "evidence"))
    if part == "fast":
        if not (taught := options.run / "taught.jsonl").exists():
            counts = {name: count for name, count in TAUGHT.items() if name in counts}
            asked = write(options.run / "asked.jsonl", varied(sets, counts, variations, english=True))
            distill(["marked_evidence", TEACHER], asked, taught)
        records += map(dict, read_json_lines(taught))
    write(options.run / part / "train.jsonl", records)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("evidence", "openqa", "run"):
        parser.add_argument(name, type=lambda text: Path(text).absolute())
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--leave-out", nargs="+", choices=list(QUESTIONS), default=[], metavar="SET")
    options = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("gistnlp").setLevel(logging.INFO)
    for part in options.parts:
        data = options.run / part
        if not (data / "train.jsonl").exists():
            write_training_data(options, part, TrainingSets(options.evidence, options.openqa))
        settings = {"train_data_path": str(data / "train.jsonl"), "validation_data_path": None, "test_data_path": None}
        if part == "fast":
            settings |= dict.fromkeys(("dataset_reader.vectors", "model.vectors"), str(options.run / "vectors.json"))
        trained(load_config(f"{part}.jsonnet", settings), data / "model")
        export(data / "model", options.run / f"{part}.onnx")


if __name__ == "__main__":
    main()
