"""How well `ask` answers with an extractive model of the hub, and how often it declines.

    python benchmarks/asking.py FILE [--questions 500] [--unanswerable 100] [--elsewhere OTHER_FILE] [--model NAME]

FILE holds `questions` records. All its distinct paragraphs become one folder, and a sample of its questions is asked
of that folder. OTHER_FILE holds questions about other articles, which the folder should not answer. With
--unanswerable, that many more questions lose each paragraph that holds their answer, and keep the rest of its article.
"""

import argparse
import logging
import os
import random
import statistics
import tempfile
import time
from pathlib import Path

from gistnlp.files import read_json_lines
from gistnlp.inference import ExtractiveReader, ask
from gistnlp.metrics.answers import answer_scores

MIN_SCORES = (0, 0.01, 0.02, 0.05, 0.1, 0.2)


def answering(record: dict) -> set[str]:
    return {paragraph for paragraph in record["paragraphs"] if any(one in paragraph for one in record["answers"])}


def write_paragraphs(records: list, removed: set[str], folder: Path) -> int:
    """One file for each distinct paragraph. Its name says nothing of it."""
    folder.mkdir()
    paragraphs = sorted({paragraph for record in records for paragraph in record["paragraphs"]} - removed)
    for number, paragraph in enumerate(paragraphs):
        (folder / f"p{number}x.txt").write_bytes(paragraph.encode())
    return len(paragraphs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", type=Path, metavar="FILE")
    parser.add_argument("--questions", type=int, default=500)
    parser.add_argument("--unanswerable", type=int, default=0, help="asked in place of those of OTHER_FILE")
    parser.add_argument("--elsewhere", type=Path, metavar="OTHER_FILE", help="a fifth as many are asked of these")
    parser.add_argument("--model", default="distilbert/distilbert-base-cased-distilled-squad")
    arguments = parser.parse_args()
    logging.getLogger("gistnlp").setLevel(logging.ERROR)
    records, reader = list(read_json_lines(arguments.source)), ExtractiveReader(arguments.model)
    lost = random.Random(1).sample([one for one in records if len(answering(one)) == 1], arguments.unanswerable)
    removed = set().union(*map(answering, lost))
    sample = random.Random(0).sample([one for one in records if not answering(one) & removed], arguments.questions)
    others = list(read_json_lines(arguments.elsewhere)) if arguments.elsewhere else []
    asked = sample + (lost or random.Random(0).sample(others, min(len(others), len(sample) // 5)))
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["GISTNLP_CACHE"] = f"{scratch}/cache"
        files, started = write_paragraphs(records, removed, Path(scratch, "folder")), time.process_time()
        results = ask(reader, Path(scratch, "folder"), [record["question"] for record in asked], min_score=0)
    print(f"{files:,} files; {(time.process_time() - started) / len(asked):.2f} CPU-seconds a question")
    print("| --min-score | EM | F1 | Declined | Declined, of those with no answer there |\n|-|-|-|-|-|")
    for least in MIN_SCORES:
        answers = [result["answer"] if result["score"] >= least else "" for result in results]
        scores = [answer_scores(answer, record["answers"]) for answer, record in zip(answers, sample, strict=False)]
        declined = [not answer for answer in answers]
        columns = [[one["em"] for one in scores], [one["f1"] for one in scores], declined[: len(sample)]]
        cells = [f"{100 * statistics.fmean(one):.1f}" if one else "" for one in [*columns, declined[len(sample) :]]]
        print(f"| {least} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
