"""Training speed beside OpenNMT-py 3.5.1, on the same dialogues, tokens, vocabulary, sizes and threads.

    python benchmarks/training_speed.py DATA --opennmt-python PEER/bin/python

docs/results.md says how to install the peer.
"""

import argparse
import json
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from gistnlp.config import load_config, parse
from gistnlp.data import Dataset, DatasetReader

BATCH_SIZES = {"baselines/onmt_brnn": 16, "baselines/onmt_transformer": 32}


def run(command: list[str], threads: int) -> str:
    environment = os.environ | {
        "OMP_NUM_THREADS": str(threads),
        "CUDA_VISIBLE_DEVICES": "",
        "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": "1",
    }
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(result.stderr)
    return result.stderr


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


def time_peer(config: dict[str, Any], batch_size: int, folder: Path, options: argparse.Namespace) -> list[float]:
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
        "bucket_size": options.dialogues,
        "num_workers": 0,
        "train_steps": steps * (options.passes + 1),
        "report_every": steps,
        "normalization": "tokens",
    }
    (folder / "peer.yaml").write_text(json.dumps(settings))
    log = run([options.opennmt_python, "-m", "onmt.bin.train", "-config", str(folder / "peer.yaml")], options.threads)
    return [float(speed) for speed in re.findall(r"(\d+)/ *\d+ tok/s", log)][1:]


def time_gistnlp(name: str, words: list[str], folder: Path, options: argparse.Namespace) -> list[float]:
    overrides = {
        "dataset_reader.max_instances": options.dialogues,
        "vocabulary.tokens_to_add": {"tokens": words},
        "validation_data_path": None,
        "data_loader.batch_sampler.batch_size": BATCH_SIZES[name],
        "data_loader.batch_sampler.padding_noise": 0,  # The peer sorts by exact length too.
        "trainer.num_epochs": options.passes + 1,
    }
    (folder / "ours.json").write_text(json.dumps(load_config(name, overrides, options.data)))
    run(
        [sys.executable, "-m", "gistnlp", "train", str(folder / "ours.json"), "-s", str(folder / "run")],
        options.threads,
    )
    epochs = (folder / "run" / f"metrics_epoch_{epoch + 1}.json" for epoch in range(options.passes))
    return [json.loads(path.read_text())["training_tokens_per_second"] for path in epochs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", help="a folder with VisDial's train.* and dev.*")
    parser.add_argument("--opennmt-python", required=True, help="a Python that has OpenNMT-py 3.5.1")
    parser.add_argument("--dialogues", type=int, default=320, help="how many are in a pass")
    parser.add_argument("--passes", type=int, default=3, help="how many are timed, after one to warm up")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    print("| Source tokens a second: median (range) | gistnlp | OpenNMT-py | Ratio |\n| --- | --- | --- | --- |")
    for name, batch_size in BATCH_SIZES.items():
        with tempfile.TemporaryDirectory() as temporary:
            folder, config = Path(temporary), load_config(name, data=options.data)
            words = write_peer_data(config, options.dialogues, folder)
            sides = [time_gistnlp(name, words, folder, options), time_peer(config, batch_size, folder, options)]
        ours, peer = map(statistics.median, sides)
        cells = [f"{statistics.median(side):,.0f} ({min(side):,.0f} to {max(side):,.0f})" for side in sides]
        print(f"| `{name}`, batches of {batch_size} | {' | '.join(cells)} | {ours / peer:.2f} |", flush=True)


if __name__ == "__main__":
    main()
