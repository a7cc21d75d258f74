"""Table 3 and Figure 3 of Dial2Desc: the model beside its baselines, and the effect of the beam's size.

    python benchmarks/descriptions.py DATA RUNS

DATA holds VisDial's train.*, dev.* and test.*. Runs that RUNS already has are resumed or reused.
"""

import argparse
import json
import logging
from pathlib import Path

import gistnlp
from gistnlp.config import load_config

CONFIGS = ["baselines/attn_seq2seq", "baselines/pgn", "baselines/onmt_brnn", "baselines/onmt_transformer", "dial2desc"]
METRICS = ["bleu_1", "bleu_2", "bleu_3", "bleu_4", "rouge_l", "meteor", "cider"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("runs", type=Path)
    parser.add_argument("--configs", nargs="+", default=CONFIGS)
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    paths = load_config("dial2desc", data=options.data)
    print(f"| Config | {' | '.join(METRICS)} | dev cider |\n|{' --- |' * (len(METRICS) + 2)}")
    for name in options.configs:
        folder = options.runs / Path(name).name
        if not (folder / "metrics.json").exists():
            gistnlp.train(name, folder, data=options.data, recover=True)
        test = gistnlp.evaluate(folder, paths["test_data_path"]).metrics
        dev = json.loads((folder / "metrics.json").read_text())["best_validation_cider"]
        cells = [f"{100 * test[metric]:.1f}" if metric in test else "" for metric in METRICS]
        print(f"| `{name}` | {' | '.join(cells)} | {100 * dev:.1f} |", flush=True)
    for beam in (1, 2, 5, 10) if "dial2desc" in options.configs else ():
        overrides = {"model.beam_search.beam_size": beam}
        dev = gistnlp.evaluate(options.runs / "dial2desc", paths["validation_data_path"], overrides).metrics["cider"]
        print(f"dial2desc, beam {beam}: dev CIDEr {100 * dev:.1f}", flush=True)


if __name__ == "__main__":
    main()
