"""Table 3 and Figure 3 of Dial2Desc: the model beside its baselines and ablations, and the effect of the beam's size.

    python benchmarks/descriptions.py DATA RUNS [--parts tune table beams] [--seeds N] [--plot FILE]

DATA holds VisDial's train.*, dev.* and test.*. Runs that RUNS already has are resumed or reused. Each score is the
mean and standard deviation over the seeds. `tune` tries three learning rates for each system, on dev alone, and the
configs hold the rates that it chose. The plot needs matplotlib.
"""

import argparse
import logging
from pathlib import Path
from typing import Any

from _runs import trained

import gistnlp
from gistnlp.commands import keep_freed_memory
from gistnlp.config import load_config
from gistnlp.display import format_spread
from gistnlp.training import seed_folders, summarize, train_seeds

BASELINES = [f"baselines/{name}" for name in ("attn_seq2seq", "pgn", "onmt_brnn", "onmt_transformer")]
ABLATIONS = [f"ablations/{name}" for name in ("no_co_attention", "no_dense_connection", "no_memory")]
METRICS = [f"test_{name}" for name in ("bleu_1", "bleu_2", "bleu_3", "bleu_4", "rouge_l", "meteor", "cider")]
BEAMS = (1, 2, 4, 5, 7, 9, 10)
FIRST_RATES = dict(zip([*BASELINES, "dial2desc"], (0.003, 0.003, 0.003, 0.001, 0.0012), strict=True))
TRIAL_EPOCHS = 2

Summary = dict[str, dict[str, Any]]


def row(name: str, summary: Summary, keys: list[str]) -> str:
    cells = (format_spread(key, summary[key]["mean"], summary[key]["std"]) if key in summary else "" for key in keys)
    return f"| `{name}` | {' | '.join(cells)} |"


def header(keys: list[str]) -> str:
    return f"\n| Config | {' | '.join(keys)} |\n|{' --- |' * (len(keys) + 1)}"


def tune(name: str, data: str, folder: Path) -> dict[float, float]:
    """The dev loss after a short run at three rates: the first, its double, and one more on the better side."""
    config, first = load_config(name, data=data), FIRST_RATES[name]
    short = {"trainer.num_epochs": TRIAL_EPOCHS, "trainer.use_amp": True, "evaluate_on_test": False}

    def loss(rate: float) -> float:
        return trained(config, folder / f"{rate:g}", short | {"trainer.optimizer.lr": rate})["validation_loss"]

    third = 4 * first if loss(2 * first) < loss(first) else first / 2
    return {rate: loss(rate) for rate in sorted((first, 2 * first, third))}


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


def table(folders: dict[str, Path], data: str, seeds: int) -> None:
    keys, overrides = [*METRICS, "best_validation_cider"], {"evaluate_on_test": True, "trainer.use_amp": True}
    print(header(keys))
    for name, folder in folders.items():
        summary = train_seeds(name, seeds, folder, overrides=overrides, data=data, recover=True)
        print(row(name, summary, keys), flush=True)


def beams(folders: dict[str, Path], data: str, figure: Path | None) -> None:
    dev = load_config("dial2desc", data=data)["validation_data_path"]
    curves = {name: by_beam(folders[name], dev) for name in ("dial2desc", "baselines/onmt_brnn") if name in folders}
    keys = [f"beam {beam}" for beam in BEAMS]
    print(header(keys), *(row(name, summary, keys) for name, summary in curves.items()), sep="\n")
    if figure:
        plot(curves, figure)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("runs", type=Path)
    parser.add_argument("--parts", nargs="+", choices=["tune", "table", "beams"], default=["table", "beams"])
    parser.add_argument("--configs", nargs="+", default=[*BASELINES, "dial2desc", *ABLATIONS])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--plot", type=Path, help="draw the beam's size against CIDEr in this file")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    keep_freed_memory()
    folders = {name: options.runs / Path(name).name for name in options.configs}
    if "tune" in options.parts:
        for name in filter(FIRST_RATES.__contains__, folders):
            losses = tune(name, options.data, options.runs / "trials" / Path(name).name)
            print(f"| `{name}` | {' | '.join(f'{rate:g}: {loss:.3f}' for rate, loss in losses.items())} |", flush=True)
    if "table" in options.parts:
        table(folders, options.data, options.seeds)
    if "beams" in options.parts:
        beams(folders, options.data, options.plot)


if __name__ == "__main__":
    main()
