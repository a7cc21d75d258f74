"""The light install: its size, the time to start, speed and quality beside an earlier release, and memory.

    python benchmarks/light.py DATA EARLIER [--parts install start memory speed setup] [--articles N]

DATA holds keyphrases/duc2001.jsonl.xz, whose records have `text` and `keyphrases`. EARLIER is a checkout of the
release to compare with. Everything runs on one thread. `setup` takes minutes, so it runs only if you name it.
"""

import argparse
import itertools
import json
import lzma
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from types import SimpleNamespace
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
GISTNLP = [sys.executable, "-P", "-m", "gistnlp"]
HIGHLIGHT = ["highlight", "sample:texts/ferry.txt", "--format", "html"]
QUESTION = ["--question", "Who pays for the project?"]

# Both versions run this. Each text is scored once, so that no cache has seen it.
SCORING = """
import json, sys, time
from gistnlp import Gist
timed, others = json.load(sys.stdin)
gist = Gist.load()
gist.score("This sentence loads the detector. " * 200)
scores, seconds = [], 0
for text in timed + others:
    started = time.process_time()
    result = gist.score(text)
    seconds += (time.process_time() - started) * (len(scores) < len(timed))
    scores.append(json.dumps(result))
print(seconds, *scores, sep="\\n")
"""


def environment(checkout: Path) -> dict[str, str]:
    return os.environ | {"OMP_NUM_THREADS": "1", "PYTHONPATH": str(checkout)}


def measure(command: list[Any], checkout: Path = ROOT) -> tuple[float, float, float]:
    """A whole process's seconds, CPU seconds and peak MB. A child's peak starts at ours, so we must still be small."""
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment(checkout))
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This failed: {command}")
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def print_processes(rows: dict[str, Any]) -> None:
    print("\n| Process | Seconds | CPU seconds | Peak MB |\n| --- | --- | --- | --- |")
    for name, (seconds, cpu_seconds, peak) in rows.items():
        print(f"| {name} | {seconds:.2f} | {cpu_seconds:.2f} | {peak:.0f} |", flush=True)


def install(options: argparse.Namespace, folder: Path) -> None:
    """pip installs into an empty environment, and compiles the modules as it does by default."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    pip = [sys.executable, "-m", "pip", "--python", folder, "install", "--quiet", "-c", ROOT / "bin/constraints.txt"]
    print("\n| Install | MB | With torch or spaCy |\n| --- | --- | --- |")
    for extras in ("", "[documents,serve]"):
        subprocess.run([*pip, f"{ROOT / 'lite'}{extras}"], env=environment(folder), check=True)
        (site,) = folder.glob("lib/*/site-packages")
        size = sum(path.stat().st_size for path in site.rglob("*") if path.is_file())
        is_heavy = (site / "torch").exists() or (site / "spacy").exists()
        print(f"| gistnlp-lite{extras} | {size / 1e6:.0f} | {'yes' if is_heavy else 'no'} |", flush=True)


def start(options: argparse.Namespace, folder: Path) -> None:
    """The median of five runs, taken in turns after one that warms the disk cache."""
    commands = {
        "`highlight` on one page": [*GISTNLP, *HIGHLIGHT],
        "The same with a question": [*GISTNLP, *HIGHLIGHT, *QUESTION],
        "The same with a question and `bundled:fast`": [*GISTNLP, *HIGHLIGHT, *QUESTION, "--model", "bundled:fast"],
        "`import torch`": [sys.executable, "-c", "import torch"],
    }
    rounds = [{name: measure(command) for name, command in commands.items()} for _ in range(6)][1:]
    print_processes({name: map(median, zip(*(one[name] for one in rounds), strict=True)) for name in commands})


def memory(options: argparse.Namespace, folder: Path) -> None:
    """The articles, repeated until they make one text of a million words."""
    path, count = folder / "book.txt", 0
    with path.open("w", encoding="utf-8") as file:
        for record in itertools.cycle(records(options)):
            file.write(f"{record['text']}\n\n")
            if (count := count + len(record["text"].split())) >= 1_000_000:
                break
    print_processes(
        {f"`highlight --format json`, {count:,} words": measure([*GISTNLP, "highlight", "--format=json", path])}
    )


def speed(options: argparse.Namespace, folder: Path) -> None:
    """`Gist.score` from raw text: the median of five runs, taken in turns. Average precision is as in keyphrases.py."""
    import numpy as np
    from keyphrases import Article

    rows = records(options)
    groups = [[Article(row["text"], row["keyphrases"], length) for row in rows] for length in (400, None)]
    timed, others = [row["text"] for row in rows], [article.text for article in groups[0]]
    words = sum(len(text.split()) for text in timed)
    print(f"\n{len(rows)} articles, {words:,} words\n")
    print("| Version | Words a CPU second | AP, first 400 tokens | AP, whole articles |\n| --- | --- | --- | --- |")

    def score(checkout: Path, untimed: list[str]) -> list[str]:
        command, texts = [sys.executable, "-P", "-c", SCORING], json.dumps([timed, untimed])
        return subprocess.check_output(command, input=texts, text=True, env=environment(checkout)).splitlines()

    versions = {"Earlier": options.earlier, "This one": ROOT}
    rounds = [{name: float(score(checkout, [])[0]) for name, checkout in versions.items()} for _ in range(5)]
    for name, checkout in versions.items():
        seconds, lines, cells = median(one[name] for one in rounds), score(checkout, others)[1:], []
        for group, results in zip(groups, (lines[len(timed) :], lines[: len(timed)]), strict=True):
            gists = [SimpleNamespace(score=lambda _, line=line: json.loads(line)) for line in results]
            precisions = [one.precision(one.detector_scores(gist)) for one, gist in zip(group, gists, strict=True)]
            cells.append(f"{100 * np.nanmean(precisions):.2f}")
        print(f"| {name} | {words / seconds:,.0f} | {' | '.join(cells)} |", flush=True)


def setup(options: argparse.Namespace, folder: Path) -> None:
    """From a new clone to its first result, with empty download caches."""
    rows = {}
    for number, (name, checkout) in enumerate({"This one": ROOT, "Earlier": options.earlier}.items()):
        clone = folder / str(number)
        subprocess.run(["git", "clone", "--quiet", checkout, clone], check=True)
        os.environ.update(PIP_CACHE_DIR=f"{clone}-pip", UV_CACHE_DIR=f"{clone}-uv")
        rows[f"{name}: the first `highlight`"] = measure([sys.executable, clone / "bin/gistnlp", *HIGHLIGHT], clone)
        rows[f"{name}: then `components`"] = measure([sys.executable, clone / "bin/gistnlp", "components"], clone)
    print_processes(rows)


def records(options: argparse.Namespace) -> list[dict[str, Any]]:
    with lzma.open(options.data / "keyphrases" / "duc2001.jsonl.xz", "rt", encoding="utf-8") as file:
        return list(map(json.loads, itertools.islice(file, options.articles)))


def main() -> None:
    parts = {part.__name__: part for part in (install, start, memory, setup, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("earlier", type=lambda name: Path(name).resolve())
    parser.add_argument("--parts", nargs="+", choices=list(parts), default=["install", "start", "memory", "speed"])
    parser.add_argument("--articles", type=int, help="use only the first N")
    options = parser.parse_args()
    for name, part in parts.items():  # `speed` comes last, because its imports would count in the others' memory.
        if name in options.parts:
            with tempfile.TemporaryDirectory() as folder:
                part(options, Path(folder))


if __name__ == "__main__":
    main()
