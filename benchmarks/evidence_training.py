"""Train the bundled question-aware detector, and export it.

    python benchmarks/evidence_training.py EVIDENCE OPENQA RUN [--share S] [--leave-out SET ...]

EVIDENCE holds SET.train.jsonl.xz and SET.dev.jsonl.xz for the sets below, and OPENQA the train, dev and test files of
SQuAD questions with retrieved paragraphs. No article of OPENQA's dev and test files is trained on. A run that RUN
already has is resumed. The detector is written to RUN/evidence.onnx.
"""

import argparse
import itertools
import json
import logging
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from _runs import trained

from gistnlp.config import load_config
from gistnlp.data import read_json_lines
from gistnlp.inference import export

Record = dict[str, Any]

QUESTIONS = {
    "squad": 10000,
    "fairytaleqa": 4000,
    "selqa": 3400,
    "molweni": 2600,
    "medquad": 2000,
    "evidence_inference": 1900,
    "covidqa": 1700,
    "explainmeetsum": 1100,
    "qmsum": 1100,
}
"""How many questions each set gives. A smaller set is repeated, each time with another sample of its windows."""
MISMATCHED = ("fairytaleqa", "selqa", "molweni", "covidqa")
MISMATCHED_SHARE = 0.06
"""In those sets, this share of the questions gets another question's documents, and so has no answer."""
DEV_QUESTIONS = 10


def article_of(record: Record) -> str:
    return spelt(record["id"].rsplit("-", 2)[0])


def spelt(title: str) -> str:
    return "".join(filter(str.isalnum, title.lower()))


def squad(records: list[Record], held_paragraphs: set[str], chance: random.Random) -> Iterator[Record]:
    """Contexts of varied size, as separate paragraphs or one text. Those that lose their answer stay, without one."""
    for record in records:
        paragraphs = [one for one in record["paragraphs"] if one not in held_paragraphs]
        paragraphs = paragraphs[: chance.choice([2, 4, 6, 10, 10, 20])]
        chance.shuffle(paragraphs)
        documents = paragraphs if chance.random() < 0.5 else ["\n\n".join(paragraphs)]
        yield {key: record[key] for key in ("id", "question", "answers")} | {"documents": documents}


def marked(name: str, records: list[Record], chance: random.Random) -> Iterator[Record]:
    for record in records:
        kept = {key: record[key] for key in ("id", "question", "answers", "spans")}
        texts = [document["text"] for document in record["documents"]]
        if name in MISMATCHED and chance.random() < MISMATCHED_SHARE:
            others = [document["text"] for document in chance.choice(records)["documents"]]
            if not set(others) & set(texts):
                texts, kept = others, kept | {"answers": [], "spans": []}
        yield kept | {"documents": texts}


def training_records(evidence: Path, openqa: Path, counts: dict[str, int]) -> Iterator[Record]:
    chance = random.Random(0)
    held = [record for part in ("dev", "test") for record in read_json_lines(openqa / f"{part}.jsonl.xz")]
    articles, paragraphs = set(map(article_of, held)), {one for record in held for one in record["paragraphs"]}
    for name, count in counts.items():
        if name == "squad":
            records = [one for one in read_json_lines(openqa / "train.jsonl.xz") if article_of(one) not in articles]
        else:
            records = [
                one
                for one in read_json_lines(evidence / f"{name}.train.jsonl.xz")
                if not articles & {spelt(document["title"]) for document in one["documents"]}
            ]
        order = itertools.cycle(chance.sample(range(len(records)), len(records)))
        chosen = [records[index] for index in sorted(itertools.islice(order, count))]  # Like documents stay together.
        made = squad(chosen, paragraphs, chance) if name == "squad" else marked(name, chosen, chance)
        yield from (record | {"id": f"{record['id']}-{number}"} for number, record in enumerate(made))


def write(path: Path, records: Iterator[Record]) -> None:
    if not path.exists():
        with path.with_suffix(".partial").open("w", encoding="utf-8") as file:
            file.writelines(f"{json.dumps(record)}\n" for record in records)
        path.with_suffix(".partial").replace(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("evidence", "openqa", "run"):
        parser.add_argument(name, type=lambda text: Path(text).absolute())
    parser.add_argument("--share", type=float, default=1, help="of each set's usual number of questions")
    parser.add_argument("--leave-out", nargs="+", choices=list(QUESTIONS), default=[], metavar="SET")
    options = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("gistnlp").setLevel(logging.INFO)
    counts = {name: int(count * options.share) for name, count in QUESTIONS.items() if name not in options.leave_out}
    data = options.run / "data"
    data.mkdir(parents=True, exist_ok=True)
    write(data / "train.jsonl", training_records(options.evidence, options.openqa, counts))
    dev_files = [options.evidence / f"{name}.dev.jsonl.xz" for name in counts if name != "squad"]
    firsts = (itertools.islice(read_json_lines(path), DEV_QUESTIONS) for path in dev_files)
    write(data / "dev.jsonl", itertools.chain.from_iterable(firsts))
    trained(load_config("evidence.jsonnet", data=data), options.run / "model")
    export(options.run / "model", options.run / "evidence.onnx")


if __name__ == "__main__":
    main()
