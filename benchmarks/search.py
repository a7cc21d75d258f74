"""How often `search` finds the evidence, and how long a second question takes.

    python benchmarks/search.py evidence FILE... [--questions N] [--typos]
    python benchmarks/search.py time FILE [--files 10000]

Each FILE is JSON Lines of `question`, `documents: [{title, text}]` and `spans: [[document, start, end]]`. Its distinct
documents become one folder, and every question is asked of the whole folder.
"""

import argparse
import itertools
import logging
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from _runs import paired_interval

from gistnlp.files import read_json_lines
from gistnlp.gist import Passage, SearchIndex, search

PAGE_WORDS = 500


def write_folder(records: list[dict[str, Any]], folder: Path) -> dict[str, str]:
    """Save each distinct document under its title, and return the file of each text."""
    files: dict[str, str] = {}
    for document in (document for record in records for document in record["documents"]):
        if document["text"] not in files:
            name = Path(document["title"].rpartition("/")[2])
            title, suffix = (name.stem, name.suffix) if name.suffix in (".md", ".py") else (name.name, ".md")
            path = folder / str(len(files)) / ((re.sub(r"[^\w -]", " ", title)[:100] or "_") + suffix)
            path.parent.mkdir(parents=True)
            path.write_bytes(document["text"].encode())
            files[document["text"]] = str(path)
    return files


def holds_evidence(passages: Iterable[Passage], record: dict[str, Any], files: dict[str, str]) -> bool:
    """Whether a passage holds half of a span of evidence, or is itself half evidence."""
    return any(
        2 * (min(end, passage.end) - max(start, passage.start)) >= min(end - start, len(passage.text))
        for passage in passages
        for document, start, end in record["spans"]
        if passage.file == files[record["documents"][document]["text"]]
    )


def with_typo(question: str) -> str:
    """The question with a letter of its longest word dropped, swapped with the next, or replaced by a vowel."""
    draw, word = random.Random(question), max(re.findall("[A-Za-z]{3,}", question), key=len, default="the")
    head, tail = word[: (cut := draw.randrange(1, len(word) - 1))], word[cut:]
    slips = [tail[1:], tail[1] + tail[0] + tail[2:], draw.choice("aeiou") + tail[1:]]
    return question.replace(word, head + draw.choice(slips), 1)


def evidence(sources: list[Path], count: int | None, typos: bool, scratch: Path) -> None:
    """BM25 is that of `search` itself: the same passages, stems, headings and file names."""
    print("| Set | Files | Questions | BM25, top 1 | search, top 1 | BM25, top 3 | search, top 3 | Gain, top 3 (95%) |")
    print("|-|-|-|-|-|-|-|-|")
    for source in sources:
        records = list(read_json_lines(source))
        files = write_folder(records, scratch / source.name)
        records = [record for record in records if record["spans"]]
        records = random.Random(0).sample(records, min(count or len(records), len(records)))
        rows = []
        with SearchIndex(scratch / source.name) as index:
            for record in records:
                question = with_typo(record["question"]) if typos else record["question"]
                first = [passage for passage, _ in index.candidates(question, 3, by_meaning=False)]
                ranked = [hit.passage for hit in search(question, index, 3)]
                rows.append([holds_evidence(one[:top], record, files) for top in (1, 3) for one in (first, ranked)])
        columns = list(zip(*rows, strict=True))
        gain, low, high = (100 * value for value in paired_interval(columns[3], columns[2]))
        shares = " | ".join(f"{100 * statistics.fmean(column):.1f}" for column in columns)
        name = source.name.partition(".jsonl")[0]
        print(f"| {name} | {len(files)} | {len(rows)} | {shares} | {gain:+.1f} ({low:+.1f} to {high:+.1f}) |")


def seconds(*arguments: object) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "gistnlp", *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def timing(source: Path, count: int, scratch: Path) -> None:
    """Whole commands, start-up included. Each file is a page of the documents; they repeat if there are too few."""
    records = list(read_json_lines(source))
    texts = dict.fromkeys(document["text"] for record in records for document in record["documents"])
    pages = re.findall(rf"(?:\S+\s+){{{PAGE_WORDS}}}", "\n\n".join(texts))
    for number, page in zip(range(count), itertools.cycle(pages), strict=False):
        path = scratch / "pages" / str(number // 100) / f"{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(page.encode())
    time.sleep(2)  # The index does not trust the times of files that are newer than this.
    first, *questions = (record["question"] for record in random.Random(0).sample(records, 8))
    indexing = seconds("search", first, scratch / "pages")
    pairs = [
        (
            seconds("search", question, scratch / "pages"),
            seconds("highlight", path, "--color", "always", "--question", question),
        )
        for question in questions
    ]
    searching, highlighting = map(statistics.median, zip(*pairs, strict=True))
    sizes = [sum(file.stat().st_size for file in scratch.glob(glob)) / 1e6 for glob in ("pages/*/*", "cache/search/*")]
    print(f"{count:,} files ({len(pages[:count]):,} distinct): {sizes[0]:.0f} MB of text, {sizes[1]:.0f} MB of index")
    print(f"first question {indexing:.1f} s; later ones {searching:.2f} s; the same on one page {highlighting:.2f} s")
    print(f"ratio {searching / highlighting:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=["evidence", "time"])
    parser.add_argument("sources", type=Path, nargs="+", metavar="FILE")
    parser.add_argument("--questions", type=int, help="a random sample of each file (default: all)")
    parser.add_argument("--typos", action="store_true", help="misspell the longest word of each question")
    parser.add_argument("--files", type=int, default=10_000)
    arguments = parser.parse_args()
    logging.getLogger("gistnlp").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["GISTNLP_CACHE"] = f"{scratch}/cache"
        if arguments.part == "evidence":
            evidence(arguments.sources, arguments.questions, arguments.typos, Path(scratch))
        else:
            timing(arguments.sources[0], arguments.files, Path(scratch))


if __name__ == "__main__":
    main()
