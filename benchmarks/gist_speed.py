"""From raw text to word scores: words a second beside LLMLingua-2, and growth up to a million words.

    python benchmarks/gist_speed.py ARTICLES.jsonl.xz

Records hold raw `text`. The peer needs the extra `hf`, and downloads its model.
"""

import argparse
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import torch

from gistnlp import Gist
from gistnlp.data import read_json_lines

PEER = "microsoft/llmlingua-2-bert-base-multilingual-cased-meetingbank"


def words_a_second(score: Callable[[str], object], texts: list[str]) -> float:
    started = time.perf_counter()
    for text in texts:
        score(text)
    return sum(len(text.split()) for text in texts) / (time.perf_counter() - started)


def load_peer() -> Callable[[str], object]:
    """LLMLingua-2's model, from text to each subword's probability of being kept, with no work on padding."""
    from transformers import AutoModelForTokenClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(PEER)
    model = AutoModelForTokenClassification.from_pretrained(PEER).eval()

    @torch.inference_mode()
    def score(text: str) -> object:
        pieces = tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"]
        windows = (pieces[start : start + 510] for start in range(0, len(pieces), 510))
        inputs = (torch.tensor([[tokenizer.cls_token_id, *window, tokenizer.sep_token_id]]) for window in windows)
        return [model(ids).logits.softmax(-1)[0, 1:-1, 1].tolist() for ids in inputs]

    return score


def compare(texts: list[str], passes: int) -> None:
    systems = {"gistnlp": Gist.load(cuda_device=-1).score, "LLMLingua-2": load_peer()}
    for score in systems.values():
        score(texts[0])
    speeds = zip(*([words_a_second(score, texts) for score in systems.values()] for _ in range(passes)), strict=True)
    medians = []
    for name, values in zip(systems, speeds, strict=True):
        medians.append(statistics.median(values))
        print(f"{name}: {medians[-1]:,.0f} words/s ({min(values):,.0f} to {max(values):,.0f})")
    print(f"ratio: {medians[0] / medians[1]:.0f}", flush=True)


def grow(texts: list[str], words: int, threads: int) -> None:
    """Time the whole `highlight --format json` command on one document, start-up included."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "book.txt")
        path.write_text(" ".join(itertools.islice(itertools.cycle(" ".join(texts).split()), words)), encoding="utf-8")
        command = [sys.executable, "-m", "gistnlp", "highlight", "--format", "json", str(path)]
        started = time.perf_counter()
        process = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, env=os.environ | {"OMP_NUM_THREADS": str(threads)}
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit("highlight failed")
    print(f"{words:,} words: {time.perf_counter() - started:.1f} s, {usage.ru_maxrss / 1e6:.2f} GB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--articles", type=int, default=12, help="how many each side scores in a pass, one at a time")
    parser.add_argument("--words", type=int, nargs="*", default=[500, 250_000, 1_000_000], help="the long texts")
    parser.add_argument("--passes", type=int, default=3)
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    texts = [row["text"] for row in read_json_lines(options.data)]
    for words in options.words:  # First, since a child's peak memory starts from its parent's.
        grow(texts, words, options.threads)
    compare(texts[: options.articles], options.passes)


if __name__ == "__main__":
    main()
