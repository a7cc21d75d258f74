"""Finding a question's evidence in languages other than English.

    python benchmarks/languages.py DATA [--split dev] [--questions 400] [--sets NAME ...] [--systems NAME ...]

DATA holds SET.dev.jsonl.xz and SET.test.jsonl.xz. A system is `BM25`, `default`, or anything that
--model takes. All get the same sentences and the same selection, and the language is detected. Each cell has the share
of questions whose top sentence is evidence, and the share of the evidence that a tenth of the words keeps.
"""

import argparse
import functools
import logging
import time
from pathlib import Path

import numpy as np
from _evidence.quality import print_table
from _evidence.sets import Record, questions
from _evidence.systems import Bm25

from gistnlp import Gist
from gistnlp.documents import Document
from gistnlp.gist import CutOptions
from gistnlp.gist.selection.result import select

SETS = ["norquad", "faquad", "arcd", "jaquad", "cmrc2018", "korquad", "xquad_multi"]


def load(system: str) -> Gist:
    if system == "BM25":
        return Gist(Bm25())
    return Gist.load(None if system == "default" else system, cuda_device=-1)


def measure(gist: Gist, record: Record, documents: list[Document]) -> tuple[bool, float]:
    """Whether most of the top sentence is evidence or most of the evidence is in it, and the evidence that is kept."""
    scored = gist.scored(documents, record["question"])
    wanted = {(number, place) for number, start, end in record["spans"] for place in range(start, end)}
    number = int(np.argmax([one.sentence_scores.max(initial=0) for one in scored]))
    top = {(number, place) for place in range(*scored[number].sentences[scored[number].sentence_scores.argmax()])}
    spans = select(scored, CutOptions(question=record["question"], ratio=0.1)).spans
    kept = {(span.document, place) for span in spans for place in range(span.start, span.end)}
    return 2 * len(top & wanted) > min(len(top), len(wanted)), len(kept & wanted) / len(wanted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=["dev", "test"], default="test", help="choose settings on dev")
    parser.add_argument("--questions", type=int, default=400, help="of each set")
    parser.add_argument("--sets", nargs="+", default=SETS, metavar="NAME")
    parser.add_argument("--systems", nargs="+", default=["BM25", "default"], metavar="NAME")
    options = parser.parse_args()
    logging.getLogger("gistnlp").setLevel(logging.ERROR)
    systems, seconds = {name: load(name) for name in options.systems}, dict.fromkeys(options.systems, 0.0)
    read, rows, asked = functools.cache(Document.from_text), [], 0
    for name in options.sets:
        records = [one for one in questions(options.data, name, options.split) if one["spans"]][: options.questions]
        documents, cells = [list(map(read, one["documents"])) for one in records], []
        for system, gist in systems.items():
            started = time.process_time()
            top, kept = 100 * np.mean([measure(gist, *pair) for pair in zip(records, documents, strict=True)], 0)
            seconds[system] += time.process_time() - started
            cells.append(f"{top:.1f} / {kept:.1f}")
        rows.append([name, len(records), *cells])
        asked += len(records)
    rows.append(["CPU milliseconds a question", "", *(round(1000 * one / asked) for one in seconds.values())])
    print_table(["Set", "Questions", *systems], rows)


if __name__ == "__main__":
    main()
