"""The jobs of wide.py, and their inputs."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from _speed.common import HERE, Options
from gistnlp.config import load_config, parse
from gistnlp.data import DatasetReader, read_json_lines

SIZES = ["small", "large"]
GISTNLP = [sys.executable, "-m", "gistnlp"]
TRAINING = "torch._dynamo"
"""What torch's optimizers import."""
QUESTION = "What did the police say about the arrest?"


class Job(NamedTuple):
    """A command, and either its peer's command or the library that its floor imports."""

    name: str
    input: str
    command: Sequence[object]
    library: str = "torch"
    peer: str = "Its floor"
    peer_command: Sequence[object] = ()


def write(path: Path, records: Iterable[Any], count: int) -> Path:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"{json.dumps(record)}\n" for record in islice(records, count)))
    return path


def script(name: str, *arguments: object) -> list[object]:
    return [sys.executable, HERE / "as_user.py", name, *arguments]


def jobs(options: Options, size: str) -> Iterator[Job]:
    folder, is_large = options.runs / size, size == "large"
    yield from text_jobs(options, folder, 200 if is_large else 1)
    yield from training_jobs(options.data, folder, 10 if is_large else 1)
    yield from model_jobs(options.data, folder, 400 if is_large else 2)


def text_jobs(options: Options, folder: Path, count: int) -> Iterator[Job]:
    articles = write(folder / "news.jsonl", read_json_lines(options.data / "cnndm" / "val_cased.jsonl.xz"), count)
    texts, whole, files = [row["text"] for row in read_json_lines(articles)], folder / "news.txt", folder / "news"
    whole.write_text("\n\n".join(texts))
    files.mkdir(exist_ok=True)
    for number, text in enumerate(texts):
        (files / f"{number}.txt").write_text(text)
    words, many = (
        f"{sum(len(text.split()) for text in texts):,} words",
        f"{count} articles" if count > 1 else "1 article",
    )
    for name, given, *arguments in (
        ("compress", words, "compress", whole, "--ratio", 0.1),
        ("compress --question", words, "compress", whole, "--question", QUESTION, "--words", 100),
        ("highlight", words, "highlight", whole, "--color", "always"),
        ("search", many, "search", QUESTION, files),
    ):
        yield Job(name, given, [*GISTNLP, *arguments], "onnxruntime")
    yake = [options.yake_python, *script("yake", articles)[1:]]
    yield Job("keywords", many, [*GISTNLP, "keywords", "--jsonl", articles], "", "YAKE", yake)
    command = [*GISTNLP, "compress", "--jsonl", articles, "--words", 50]
    yield Job("Gist.compress", many, script("library", articles), "", "The command", command)
    for name in ("serve", "mcp"):
        yield Job(name, many, script(name, articles, files), "", "Gist.compress", script("library", articles))
    command = [*GISTNLP, "ask", "distilbert/distilbert-base-cased-distilled-squad", files, QUESTION]
    yield Job("ask", many, command, "transformers.models.distilbert.modeling_distilbert")


def training_jobs(data: Path, folder: Path, scale: int) -> Iterator[Job]:
    def train(name: str, path: Path, *command: object) -> list[object]:
        stages = load_config(name)["trainer"].get("stages", [])
        settings = {"train_data_path": str(path), "validation_data_path": None, "test_data_path": None}
        settings |= {"evaluate_on_test": False, "trainer.num_epochs": 1, "trainer.use_amp": False}
        settings |= {f"trainer.stages.{number}.num_epochs": 1 for number in range(len(stages))}
        return [*GISTNLP, *(command or ["train"]), name, "-f", "-s", path.with_suffix(""), "-o", json.dumps(settings)]

    sentences = (
        {"text": text, "label": label}
        for pair in zip(*(lines(data / f"reviews/yelp_short/sentiment.train.{label}") for label in "01"), strict=False)
        for label, text in zip("01", pair, strict=True)
    )
    for name, noun, records, count in (
        ("dial2desc", "dialogues", read_json_lines(data / "visdial/train.jsonl.gz"), 32),
        ("teacher_small", "articles", read_json_lines(data / "cnndm/train.jsonl.xz"), 32),
        ("openqa_small", "questions", read_json_lines(data / "openqa/train.jsonl.xz"), 32),
        ("arae", "sentences", sentences, 256),
    ):
        path = write(folder / f"{name}.jsonl", records, count * scale)
        yield Job(f"train {name}", f"{count * scale:,} {noun}", train(name, path), TRAINING)
    rows = parse(DatasetReader, "classification").construct()._read(data / "fdu-mtl/books.task.train")
    path = write(
        folder / "backbone.jsonl", ({"text": row["tokens"], "label": row["label"]} for row in rows), 16 * scale
    )
    peer = "Hugging Face's Trainer", script("trainer", path)
    yield Job("train pretrained/classifier", f"{16 * scale} reviews", train("pretrained/classifier", path), "", *peer)
    path = write(folder / "first.jsonl", read_json_lines(data / "cnndm/train.jsonl.xz"), 200 * scale**2)
    command = train("teacher_small", path)
    command[-1] = json.dumps(json.loads(str(command[-1])) | {"data_loader.batches_per_epoch": 1})
    yield Job("train, to the first batch", f"{200 * scale**2:,} articles", command, TRAINING)
    path = write(folder / "sweep.jsonl", read_json_lines(data / "visdial/train.jsonl.gz"), 8 * scale)
    command = [*train("dial2desc", path, "sweep"), "--grid", '{"trainer.optimizer.lr": [0.001, 0.002]}']
    yield Job("sweep", f"2 runs on {8 * scale} dialogues", command, TRAINING)


def model_jobs(data: Path, folder: Path, count: int) -> Iterator[Job]:
    dialogues = write(folder / "dialogues.jsonl", read_json_lines(data / "visdial/dev.jsonl.gz"), count)
    few = write(folder / "few.jsonl", read_json_lines(dialogues), max(1, count // 20))
    given, out, describer = f"{count} dialogues", folder / "out", "bundled:describer"
    yield Job("predict", given, [*GISTNLP, "predict", describer, dialogues])
    yield Job(
        "Predictor",
        given,
        script("predictor", dialogues),
        "",
        "The command",
        [*GISTNLP, "predict", describer, dialogues],
    )
    yield Job("evaluate", given, [*GISTNLP, "evaluate", describer, dialogues])
    yield Job("METEOR", given, script("meteor", dialogues), "", "pycocoevalcap", script("coco_meteor", dialogues))
    yield Job("explain", f"{len(lines(few))} dialogues", [*GISTNLP, "explain", describer, few])
    yield Job(
        "report",
        given,
        [*GISTNLP, "report", folder / "dial2desc", "--input", dialogues, "--output-file", f"{out}.html"],
    )
    articles = folder / "teacher_small.jsonl"
    command = [*GISTNLP, "distill", folder / "teacher_small", articles, "--output-file", f"{out}.jsonl"]
    yield Job("distill", f"{len(lines(articles))} articles", command)
    sentences, reading = folder / "arae.jsonl", ("", "Parsing its JSON")
    command = [
        *GISTNLP,
        "ratings",
        "sheet",
        sentences,
        sentences,
        "--output-file",
        f"{out}.csv",
        "--key",
        f"{out}.key",
        "-f",
    ]
    yield Job("ratings", f"{len(lines(sentences)):,} sentences", command, *reading, script("parse", sentences))
    if count >= 10:
        command = [*GISTNLP, "prepare", "reviews", out, "--from", data / "reviews/yelp_short", "-f"]
        yield Job("prepare", "Yelp's sentences", command, *reading, script("parse", out / "train.jsonl"))
    else:
        importing = "", "Importing torch", [sys.executable, "-c", "import torch"]
        yield Job("export", "The word detector", [*GISTNLP, "export", "bundled:detector", f"{out}.onnx"], *importing)
        yield Job("components", "", [*GISTNLP, "components"], *importing)


def lines(path: Path) -> list[str]:
    return path.read_text().splitlines()
