"""SQuAD (Rajpurkar et al. 2016), made open-domain by retrieving paragraphs for its questions."""

import random
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from overrides import override

from gistnlp.data.preparers.preparer import Preparer, download, halves, official_json
from gistnlp.errors import DataError
from gistnlp.files import Record
from gistnlp.gist.retrieval.bm25 import retrieve

URL = "https://rajpurkar.github.io/SQuAD-explorer/dataset/{}-v1.1.json"
_PARAGRAPHS = 20

Article = list[tuple[str, list[Record]]]
"""Each paragraph, with its questions."""


@Preparer.register("squad")
class SquadPreparer(Preparer):
    """SQuAD's answerable questions, each with the 20 paragraphs of its file that BM25 ranks first.

    The dev file's articles are halved into dev and test. A lone file is split 80/10/10 by paragraph.
    """

    @override
    def splits(self, source: Path | None, seed: int) -> Mapping[str, Iterable[Record]]:
        files = sorted(source.rglob("*.json")) if source else [download(URL.format(name)) for name in ("dev", "train")]
        if len(files) == 1:
            everything = [[paragraph] for article in _articles(files[0]) for paragraph in article]
            random.Random(seed).shuffle(everything)
            train, held_out = everything[len(everything) // 5 :], everything[: len(everything) // 5]
            pools = [everything] * 3
        else:
            if source:
                named = [[file for file in files if name in file.name.lower()] for name in ("dev", "train")]
                if list(map(len, named)) != [1, 1]:
                    raise DataError(f"{source} should hold one train*.json and one dev*.json, or a single JSON file.")
                files = named[0] + named[1]
            held_out, train = map(_articles, files)
            pools = [train, held_out, held_out]
        records = map(_records, [train, *halves(held_out, seed)], pools)
        return dict(zip(("train", "dev", "test"), records, strict=True))


def _articles(path: Path) -> list[Article]:
    def question(entry: Record) -> Record:
        answers = list(dict.fromkeys(answer["text"] for answer in entry["answers"]))
        return {"id": entry["id"], "question": entry["question"].strip(), "answers": answers}

    with official_json(path, "SQuAD") as contents:
        return [
            [
                (paragraph["context"].strip(), list(map(question, paragraph["qas"])))
                for paragraph in article["paragraphs"]
            ]
            for article in contents["data"]
        ]


def _records(articles: list[Article], pool: list[Article]) -> Iterator[Record]:
    paragraphs = list(dict.fromkeys(text for article in pool for text, _ in article))
    records = [record for article in articles for _, asked in article for record in asked if record["answers"]]
    found = retrieve([record["question"] for record in records], paragraphs, _PARAGRAPHS)
    for record, best in zip(records, found, strict=False):
        yield record | {"paragraphs": [paragraphs[index] for index in best]}
