"""The paper's own recipe: a student of one teacher's attention, and its KL beside a uniform guess's.

    python benchmarks/distillation.py DATA TEACHER RUN

DATA holds CNN/Daily Mail's train.* and val.*. It can be stopped and run again.
"""

import argparse
import itertools
import json
import logging
from pathlib import Path

import gistnlp
from gistnlp.config import load_config
from gistnlp.data import read_json_lines
from gistnlp.distillation import distill


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("teacher")
    parser.add_argument("run", type=Path)
    parser.add_argument("--every", type=int, default=16, help="use every Nth article")
    parser.add_argument("--epochs", type=int, default=1)
    parser.add_argument("--lr", type=float, default=0.002, help="the paper's 0.0004 needs more steps")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    paths, soft = load_config("student", data=options.data), options.run / "soft"
    soft.mkdir(parents=True, exist_ok=True)
    for split, key in (("train", "train_data_path"), ("dev", "validation_data_path")):
        articles, targets = options.run / f"{split}.jsonl", soft / f"{split}.jsonl"
        if not targets.exists():
            rows = itertools.islice(read_json_lines(paths[key]), 0, None, options.every)
            articles.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
            distill([options.teacher], articles, targets)
    overrides = {"trainer.num_epochs": options.epochs, "trainer.optimizer.lr": options.lr}
    metrics = gistnlp.train("student", options.run, data=soft, overrides=overrides, recover=True)
    print(f"KL {metrics['best_validation_kl']:.4f}; a uniform guess's {metrics['best_validation_uniform_kl']:.4f}")


if __name__ == "__main__":
    main()
