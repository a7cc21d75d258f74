"""How time and memory grow with the input, for whole commands on one thread.

    python benchmarks/growth.py CNNDM [--parts training predicting highlighting]

CNNDM holds train.jsonl.xz, which is repeated to make the larger inputs.
"""

import argparse
import itertools
import json
import lzma
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path


def measure(title: str, folder: Path, *arguments: object) -> None:
    """Print a command's processor seconds and peak memory. Its peak starts at ours, so we stay small."""
    environment = os.environ | {"OMP_NUM_THREADS": "1", "GISTNLP_CACHE": str(folder / "cache")}
    command = [sys.executable, "-m", "gistnlp", *map(str, arguments)]
    with (folder / "log").open("w") as log:
        _, status, usage = os.wait4(
            subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log, env=environment).pid, 0
        )
    if status:
        sys.exit((folder / "log").read_text())
    print(f"| {title} | {usage.ru_utime + usage.ru_stime:.1f} | {usage.ru_maxrss / 1e6:.2f} |", flush=True)


def articles(data: Path) -> Iterator[str]:
    with lzma.open(data / "train.jsonl.xz", "rt", encoding="utf-8") as file:
        yield from file


def words(data: Path) -> Iterator[str]:
    while True:
        yield from (word for line in articles(data) for word in json.loads(line)["text"].split())


def write(path: Path, lines: Iterable[str]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(lines)
    return path


def training(data: Path, folder: Path) -> None:
    for copies in (1, 10):
        path = write(folder / "train.jsonl", (line for _ in range(copies) for line in articles(data)))
        settings = {"train_data_path": str(path), "validation_data_path": None, "trainer.num_epochs": 1}
        overrides = json.dumps(settings | {"data_loader.batches_per_epoch": 5})
        for title, flags in (
            ("preparing", ["--dry-run"]),
            ("five updates from the cache", ["-f", "-s", folder / "run"]),
        ):
            measure(
                f"`teacher_small` on {copies} times the file: {title}",
                folder,
                "train",
                "teacher_small",
                "-o",
                overrides,
                *flags,
            )


def predicting(data: Path, folder: Path) -> None:
    subprocess.run(
        [sys.executable, "-m", "gistnlp", "train", "evaluators/textcnn", "-s", folder / "cnn"],
        check=True,
        capture_output=True,
    )
    for count in (100_000, 1_000_000):
        source = words(data)
        lines = (json.dumps({"text": " ".join(itertools.islice(source, 8))}) + "\n" for _ in range(count))
        path = write(folder / "records.jsonl", lines)
        measure(f"`predict` with a classifier on {count:,} records", folder, "predict", folder / "cnn", path)


def highlighting(data: Path, folder: Path) -> None:
    for count in (500, 250_000, 1_000_000):
        path = write(folder / "book.txt", (f"{word} " for word in itertools.islice(words(data), count)))
        measure(f"`highlight --format json` on {count:,} words", folder, "highlight", "--format", "json", path)


def main() -> None:
    parts = {part.__name__: part for part in (training, predicting, highlighting)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--parts", nargs="+", choices=list(parts), default=list(parts))
    options = parser.parse_args()
    print("| Command | Processor seconds | Peak GB |\n| --- | --- | --- |")
    for name in options.parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](options.data, Path(folder))


if __name__ == "__main__":
    main()
