"""The records that the bundled question-aware detectors are trained on."""

import functools
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gistnlp.files import read_json_lines

Record = dict[str, Any]

QUESTIONS = {
    "squad": (3000, 850),
    "qed": (3000, 750),
    "fairytaleqa": (1200, 450),
    "selqa": (1200, 350),
    "molweni": (1000, 250),
    "covidqa": (800, 300),
    "softwarefaq": (1100, 300),
    "epqa": (1650, 450),
    "medquad": (600, 100),
    "evidence_inference": (500, 100),
    "explainmeetsum": (500, 200),
    "qmsum": (300, 50),
    "cuad": (700, 250),
    "maud": (100, 20),
    "tatqa": (700, 150),
    "convfinqa": (270, 40),
    "fetaqa": (500, 100),
    "wtq": (300, 40),
    "wice": (420, 150),
    "scifact": (550, 200),
    "cosqa": (400, 0),
    "mbpp": (200, 0),
    "codenn": (300, 0),
    "logchunks": (100, 0),
    "norquad": (800, 0),
    "faquad": (600, 0),
    "arcd": (1000, 0),
    "jaquad": (700, 0),
    "cmrc2018": (700, 0),
}
"""For each set whose terms allow training, how many questions the fast detector and the encoder get.
A smaller set is repeated, with other variations."""
PROGRAMS = ("cosqa", "mbpp", "codenn", "logchunks")


class TrainingSets:
    """The training parts, without the articles that OpenQA's dev and test files ask about."""

    def __init__(self, evidence: Path, openqa: Path) -> None:
        self._evidence, self._openqa = evidence, openqa
        held = [record for part in ("dev", "test") for record in read_json_lines(openqa / f"{part}.jsonl.xz")]
        self._articles = set(map(_article_of, held))
        self._paragraphs = {one for record in held for one in record["paragraphs"]}
        self.records = functools.cache(self._records)

    def _records(self, name: str) -> list[Record]:
        if name == "squad":
            return list(self._squad())
        shared: dict[str, Record] = {}  # Many questions have the same documents.
        return [
            dict(record) | {"documents": [shared.setdefault(one["text"], one) for one in record["documents"]]}
            for record in read_json_lines(self._evidence / f"{name}.train.jsonl.xz")
            if not self._articles & {_spelt(one["title"]) for one in record["documents"]}
        ]

    def _squad(self) -> Iterator[Record]:
        """Contexts of varied size, as separate paragraphs or one text. Some lose their answer, and stay without one."""
        chance = random.Random(0)
        for record in read_json_lines(self._openqa / "train.jsonl.xz"):
            if _article_of(record) not in self._articles:
                paragraphs = [one for one in record["paragraphs"] if one not in self._paragraphs]
                paragraphs = paragraphs[: chance.choice([1, 2, 4, 6, 10, 20])]
                chance.shuffle(paragraphs)
                texts = paragraphs if chance.random() < 0.5 else ["\n\n".join(paragraphs)]
                documents = [{"title": "", "text": text} for text in texts]
                yield {key: record[key] for key in ("id", "question", "answers")} | {"documents": documents}

    def english_texts(self) -> Iterator[str]:
        """The English questions and documents. Of programs there are only the questions."""
        for name in QUESTIONS:
            records = [one for one in self.records(name) if one.get("language", "en") == "en"]
            yield from dict.fromkeys(record["question"] for record in records)
            if name not in PROGRAMS:
                yield from dict.fromkeys(one["text"] for record in records for one in record["documents"])


def _article_of(record: Record) -> str:
    return _spelt(record["id"].rsplit("-", 2)[0])


def _spelt(title: str) -> str:
    return "".join(filter(str.isalnum, title.lower()))
