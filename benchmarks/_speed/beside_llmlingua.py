"""From raw text to word scores, beside LLMLingua-2. The peer needs the extra `hf`, and downloads its model."""

import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import torch

from _speed.common import Options, Row, operations
from gistnlp import Gist
from gistnlp.commands import keep_freed_memory
from gistnlp.data import read_json_lines

MODEL = "microsoft/llmlingua-2-bert-base-multilingual-cased-meetingbank"
ARTICLES = 12


def words_a_second(score: Callable[[str], object], texts: list[str]) -> float:
    started = time.perf_counter()
    for text in texts:
        score(text)
    return sum(len(text.split()) for text in texts) / (time.perf_counter() - started)


def load_peer(bfloat16: bool) -> Callable[[str], object]:
    """LLMLingua-2's model, from text to each subword's probability of being kept, with no work on padding."""
    from transformers import AutoModelForTokenClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = (
        AutoModelForTokenClassification.from_pretrained(MODEL).to(torch.bfloat16 if bfloat16 else torch.float32).eval()
    )

    @torch.inference_mode()
    def score(text: str) -> object:
        pieces = tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"]
        windows = (pieces[start : start + 510] for start in range(0, len(pieces), 510))
        inputs = (torch.tensor([[tokenizer.cls_token_id, *window, tokenizer.sep_token_id]]) for window in windows)
        return [model(ids).logits.softmax(-1)[0, 1:-1, 1].tolist() for ids in inputs]

    return score


def gist(options: Options, folder: Path) -> Iterator[Row]:
    keep_freed_memory()
    texts = [row["text"] for row in islice(read_json_lines(options.data / "cnndm" / "val_cased.jsonl.xz"), ARTICLES)]
    sides = [Gist.load(cuda_device=-1).score, load_peer(options.bfloat16)]
    for score in sides:
        score(texts[0])
    speeds = zip(*([words_a_second(score, texts) for score in sides] for _ in range(options.passes)), strict=True)
    count = operations(lambda: sides[0](texts[0])) / len(texts[0].split())
    yield Row("Gist scores from raw text: words/s", "LLMLingua-2", *speeds, count)
