"""Table 3 and Figure 3 of Dial2Desc: the model beside its baselines and ablations, and the effect of the beam's size.

    python benchmarks/descriptions.py DATA RUNS [--seeds N] [--plot FILE]

DATA holds VisDial's train.*, dev.* and test.*. Runs that RUNS already has are resumed or reused. Each score is the
mean and standard deviation over the seeds. The plot needs matplotlib.
"""

import argparse
import logging
from pathlib import Path
from typing import Any

import gistnlp
from gistnlp.commands import keep_freed_memory
from gistnlp.config import load_config
from gistnlp.display import format_spread
from gistnlp.training import seed_folders, summarize, train_seeds

BASELINES = [f"baselines/{name}" for name in ("attn_seq2seq", "pgn", "onmt_brnn", "onmt_transformer")]
ABLATIONS = [f"ablations/{name}" for name in ("no_co_attention", "no_dense_connection", "no_memory")]
METRICS = [f"test_{name}" for name in ("bleu_1", "bleu_2", "bleu_3", "bleu_4", "rouge_l", "meteor", "cider")]
BEAMS = (1, 2, 5, 10)

Summary = dict[str, dict[str, Any]]


def row(name: str, summary: Summary, keys: list[str]) -> str:
    cells = (format_spread(key, summary[key]["mean"], summary[key]["std"]) if key in summary else "" for key in keys)
    return f"| `{name}` | {' | '.join(cells)} |"


def header(keys: list[str]) -> str:
    return f"\n| Config | {' | '.join(keys)} |\n|{' --- |' * (len(keys) + 1)}"


def by_beam(folder: Path, dev: str) -> Summary:
    """The dev CIDEr of a config's runs at each size of beam."""

    def cider(run: Path, beam: int) -> float:
        return gistnlp.evaluate(run, dev, {"model.beam_search.beam_size": beam}).metrics["cider"]

    return summarize([{f"beam {beam}": cider(run, beam) for beam in BEAMS} for run in seed_folders(folder)])


def plot(curves: dict[str, Summary], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5, 3.5), layout="constrained")
    axes = figure.subplots()
    for name, summary in curves.items():
        means, deviations = ([100 * (one[key] or 0) for one in summary.values()] for key in ("mean", "std"))
        axes.errorbar(BEAMS, means, deviations, marker="o", capsize=3, label=name)
    axes.set(xlabel="Beam size", ylabel="Dev CIDEr", xticks=BEAMS)
    axes.legend()
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("runs", type=Path)
    parser.add_argument("--configs", nargs="+", default=[*BASELINES, "dial2desc", *ABLATIONS])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--plot", type=Path, help="draw the beam's size against CIDEr in this file")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    keep_freed_memory()
    folders, keys = (
        {name: options.runs / Path(name).name for name in options.configs},
        [*METRICS, "best_validation_cider"],
    )
    print(header(keys))
    for name, folder in folders.items():
        overrides = {"evaluate_on_test": True}
        summary = train_seeds(name, options.seeds, folder, overrides=overrides, data=options.data, recover=True)
        print(row(name, summary, keys), flush=True)
    dev = load_config("dial2desc", data=options.data)["validation_data_path"]
    curves = {name: by_beam(folders[name], dev) for name in ("dial2desc", "baselines/onmt_brnn") if name in folders}
    keys = [f"beam {beam}" for beam in BEAMS]
    print(header(keys), *(row(name, summary, keys) for name, summary in curves.items()), sep="\n")
    if options.plot:
        plot(curves, options.plot)


if __name__ == "__main__":
    main()
