"""Training and beam search beside OpenNMT-py 3.5.1, on the same dialogues, tokens, vocabulary and sizes."""

import json
import math
import re
import sys
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from _speed.common import HERE, Options, Row, operations, operations_in_training, run
from gistnlp import Predictor
from gistnlp.commands import keep_freed_memory
from gistnlp.config import load_config, parse
from gistnlp.data import Dataset, DatasetReader, read_json_lines

PEER = "OpenNMT-py"
BATCH_SIZES = {"brnn": 16, "transformer": 32}
BEAM, WORDS, SEARCHED_AT_ONCE = 5, 10, 32
"""Both sides write exactly this many words, so the work does not depend on what a model has learned."""


def write_peer_data(config: dict[str, Any], count: int, folder: Path) -> list[str]:
    """Write the first dialogues as gistnlp tokenises them, and return the whole file's vocabulary."""
    reader = parse(DatasetReader, config["dataset_reader"]).construct()
    dataset = Dataset.from_records(reader, reader._read(Path(config["train_data_path"])), "train")
    for field in ("source", "target"):
        texts = ([dataset.strings[word] for word in dataset.columns[field].flat(row)] for row in range(count))
        (folder / field).write_text("".join(" ".join(tokens) + "\n" for tokens in texts), encoding="utf-8")
    least = config["vocabulary"]["min_count"]["tokens"]
    words = {word: n for word, n in dataset.counts()["tokens"].most_common() if n >= least}
    (folder / "vocab").write_text("".join(f"{word}\t{n}\n" for word, n in words.items()), encoding="utf-8")
    return list(words)


def peer_model(model: dict[str, Any]) -> dict[str, Any]:
    """OpenNMT-py's options for the same network."""
    encoder, decoder = model["encoder"], model["decoder"]
    width = model["source_embedder"]["token_embedders"]["tokens"]["embedding_dim"]
    if decoder["type"] == "lstm":
        return {
            "encoder_type": "brnn",
            "decoder_type": "rnn",
            "layers": 1,
            "bridge": True,
            "input_feed": 1,
            "word_vec_size": width,
            "hidden_size": decoder["hidden_size"],
            "dropout": [decoder["dropout"]],
            "global_attention": "mlp",
            "reuse_copy_attn": True,
        }
    return {
        "encoder_type": "transformer",
        "decoder_type": "transformer",
        "position_encoding": True,
        "enc_layers": encoder["num_layers"],
        "dec_layers": decoder["num_layers"],
        "word_vec_size": width,
        "hidden_size": width,
        "heads": encoder["num_attention_heads"],
        "transformer_ff": encoder["feedforward_hidden_dim"],
        "self_attn_type": "scaled-dot",
        "dropout": [encoder["dropout_prob"]],
        "attention_dropout": [encoder["dropout_prob"]],
        "share_embeddings": True,
        "share_decoder_embeddings": True,
        "param_init": 0,
        "param_init_glorot": True,
    }


def train_peer(config: dict[str, Any], batch_size: int, folder: Path, options: Options) -> list[float]:
    steps = math.ceil(options.dialogues / batch_size)
    settings = peer_model(config["model"]) | {
        "data": {"corpus": {"path_src": str(folder / "source"), "path_tgt": str(folder / "target")}},
        "src_vocab": str(folder / "vocab"),
        "share_vocab": True,
        "save_model": str(folder / "peer"),
        "copy_attn": True,
        "optim": "adam",
        "learning_rate": 0.001,
        "max_grad_norm": 1,
        "seed": 1,
        "batch_size": batch_size,
        "batch_type": "sents",
        "bucket_size": options.dialogues * (options.passes + 1),  # All is read while it warms up, as ours is.
        "num_workers": 0,
        "train_steps": steps * (options.passes + 1),
        "report_every": steps,
        "normalization": "tokens",
    }
    if options.gpu:
        settings |= {"gpu_ranks": [0], "model_dtype": "fp16" if options.bfloat16 else "fp32"}
    (folder / "peer.yaml").write_text(json.dumps(settings))
    log = run(
        [options.opennmt_python, HERE / "as_trainer.py", "onmt.bin.train", "-config", folder / "peer.yaml"], options
    )[0]
    return [float(speed) for speed in re.findall(r"(\d+)/ *\d+ tok/s", log)][1:]


def train_ours(config: dict[str, Any], folder: Path, options: Options) -> list[float]:
    (folder / "ours.json").write_text(json.dumps(config))
    run([sys.executable, "-m", "gistnlp", "train", folder / "ours.json", "-s", folder / "run"], options)
    epochs = (folder / "run" / f"metrics_epoch_{epoch + 1}.json" for epoch in range(options.passes))
    return [json.loads(path.read_text())["training_tokens_per_second"] for path in epochs]


def search(name: str, config: dict[str, Any], folder: Path, options: Options) -> Row:
    keep_freed_memory()
    settings = {"model.beam_search": {"beam_size": BEAM, "min_steps": WORDS, "max_steps": WORDS}}
    records = list(islice(read_json_lines(config["train_data_path"]), options.dialogues))
    (folder / "input.jsonl").write_text("".join(f"{json.dumps(record)}\n" for record in records))
    predictor, ours = Predictor.from_path(folder / "run", None, 0 if options.gpu else -1, settings), []
    for _ in range(options.passes + 1):
        started = time.perf_counter()
        list(predictor.predict_file(folder / "input.jsonl", SEARCHED_AT_ONCE))  # The peer starts from a file too.
        ours.append(options.dialogues / (time.perf_counter() - started))
    flags = {"src": folder / "source", "output": folder / "output", "beam_size": BEAM, "gpu": 0 if options.gpu else -1}
    flags |= {"min_length": WORDS, "max_length": WORDS, "max_length_ratio": 0, "batch_size": SEARCHED_AT_ONCE}
    command = [options.opennmt_python, HERE / "as_opennmt.py", next(folder.glob("peer_step_*.pt")), options.passes + 1]
    output = run([*command, *(f"--{key}={value}" for key, value in flags.items())], options)[0]
    theirs = [options.dialogues / seconds for seconds in json.loads(output.splitlines()[-1])]
    count = operations(lambda: predictor.predict_batch_json(records[:SEARCHED_AT_ONCE])) / SEARCHED_AT_ONCE
    return Row(f"{name} with copy, beam {BEAM}: dialogues/s", PEER, ours[1:], theirs[1:], count)


def generators(options: Options, parent: Path) -> Iterator[Row]:
    for name, batch_size in BATCH_SIZES.items():
        (folder := parent / name).mkdir()
        config = load_config(f"baselines/onmt_{name}", data=options.data / "visdial")
        overrides = {
            "dataset_reader.max_instances": options.dialogues,
            "vocabulary.tokens_to_add": {"tokens": write_peer_data(config, options.dialogues, folder)},
            "validation_data_path": None,
            "data_loader.batch_sampler.batch_size": batch_size,
            "data_loader.batch_sampler.padding_noise": 0,  # The peer sorts by exact length too.
            "trainer.num_epochs": options.passes + 1,
            "trainer.use_amp": options.bfloat16,
            "model.source_embedder.token_embedders.tokens.word_dropout": 0,  # The peer has none.
        }
        if name == "transformer":  # The peer also has dropout inside its layers.
            overrides |= {f"model.{side}.inner_dropout": config["model"]["dropout"] for side in ("encoder", "decoder")}
        config = load_config(config, overrides)
        sides = train_ours(config, folder, options), train_peer(config, batch_size, folder, options)
        yield Row(f"{name} with copy, training: tokens/s", PEER, *sides, operations_in_training(config, "source"))
        yield search(name, config, folder, options)
