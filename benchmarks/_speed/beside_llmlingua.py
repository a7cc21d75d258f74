"""Speed and quality beside LLMLingua-2. The peer needs the extra `hf`, and downloads its model."""

import re
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from _speed.common import Options, Row
from gistnlp import Gist
from gistnlp.commands import keep_freed_memory
from gistnlp.data import read_json_lines

MODEL = "microsoft/llmlingua-2-bert-base-multilingual-cased-meetingbank"
ARTICLES, QUESTIONS, RATIO = 12, 200, 0.2
UNITS = ("auto", "word")


def words_a_second(score: Callable[[str], object], texts: list[str]) -> float:
    started = time.perf_counter()
    for text in texts:
        score(text)
    return sum(len(text.split()) for text in texts) / (time.perf_counter() - started)


def load_peer(bfloat16: bool) -> Callable[[str], np.ndarray]:
    """LLMLingua-2's model, from text to each word's probability of being kept: the mean over its subwords."""
    from transformers import AutoModelForTokenClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = (
        AutoModelForTokenClassification.from_pretrained(MODEL).to(torch.bfloat16 if bfloat16 else torch.float32).eval()
    )

    @torch.inference_mode()
    def score(text: str) -> np.ndarray:
        words = text.split()
        encoded = tokenizer(words, is_split_into_words=True, add_special_tokens=False, verbose=False)
        pieces, owners = encoded["input_ids"], encoded.word_ids()
        windows = (pieces[start : start + 510] for start in range(0, len(pieces), 510))
        inputs = (torch.tensor([[tokenizer.cls_token_id, *window, tokenizer.sep_token_id]]) for window in windows)
        kept = torch.cat([model(ids).logits.float().softmax(-1)[0, 1:-1, 1] for ids in inputs]).numpy()
        return np.bincount(owners, kept, len(words)) / np.bincount(owners, minlength=len(words)).clip(min=1)

    return score


def holds(text: str, answers: list[str]) -> bool:
    """Whether the words of an answer stand together in `text`."""
    whole, *wanted = (" ".join(["", *re.findall(r"\w+", one.lower()), ""]) for one in (text, *answers))
    return any(answer in whole for answer in wanted if answer.strip())


def answers_kept(ours: Gist, peer: Callable[[str], np.ndarray], path: Path) -> Iterator[Row]:
    """Each side shortens a paragraph that holds an answer, without seeing the question."""
    cases = [
        (text, row["answers"])
        for row in read_json_lines(path)
        if (text := next((one for one in row["paragraphs"] if holds(one, row["answers"])), None))
    ]
    found = []
    for text, answers in cases[:: max(1, len(cases) // QUESTIONS)][:QUESTIONS]:
        words = text.split()
        budget = max(1, int(RATIO * len(words)))
        theirs = " ".join(words[index] for index in sorted(np.argsort(-peer(text))[:budget]))
        outputs = [theirs, *(ours.compress(text, words=budget, unit=unit) for unit in UNITS)]
        found.append([holds(output, answers) for output in outputs])
    peers, *shares = 100 * np.mean(found, 0)
    for unit, share in zip(UNITS, shares, strict=True):
        yield Row(f"Answers kept in a fifth of the words, unit `{unit}`: %", "LLMLingua-2", [share], [peers])


def gist(options: Options, folder: Path) -> Iterator[Row]:
    keep_freed_memory()
    texts = [row["text"] for row in islice(read_json_lines(options.data / "cnndm" / "val_cased.jsonl.xz"), ARTICLES)]
    ours, peer = Gist.load(cuda_device=-1), load_peer(options.bfloat16)
    sides = [ours.score, peer]
    for score in sides:
        score(texts[0])
    speeds = zip(*([words_a_second(score, texts) for score in sides] for _ in range(options.passes)), strict=True)
    yield Row("Gist scores from raw text: words/s", "LLMLingua-2", *speeds)
    if not options.bfloat16:
        yield from answers_kept(ours, peer, options.data / "openqa" / "test.jsonl.xz")
