"""Table 3 and Figure 3 of Dial2Desc: the model beside its baselines and ablations, and the effect of the beam's size.

    python benchmarks/descriptions.py DATA RUNS [--small] [--parts tune table beams] [--seeds N] [--plot FILE]

DATA holds VisDial's train.*, dev.* and test.*. Runs that RUNS already has are resumed or reused. Each score is the
mean and standard deviation over the seeds. `tune` searches for each system's learning rate, on dev alone, and `table`
then trains at that rate. An ablation takes Dial2Desc's. Without `tune`, each config keeps its own. The plot needs
matplotlib.
"""

import argparse
import logging
from pathlib import Path
from typing import Any

from _runs import trained

from gistnlp.archive import load_archive
from gistnlp.commands import keep_freed_memory
from gistnlp.config import load_config
from gistnlp.display import format_spread
from gistnlp.reports.runs import RunGroup
from gistnlp.reports.significance import over_seeds
from gistnlp.training import train_seeds
from gistnlp.training.evaluation import evaluator_for
from gistnlp.training.run_folder import seed_folders
from gistnlp.training.seeds import summarize

BASELINES = [f"baselines/{name}" for name in ("attn_seq2seq", "pgn", "onmt_brnn", "onmt_transformer")]
ABLATIONS = [f"ablations/{name}" for name in ("no_co_attention", "no_dense_connection", "no_memory")]
METRICS = [f"test_{name}" for name in ("bleu_1", "bleu_2", "bleu_3", "bleu_4", "rouge_l", "meteor", "cider")]
BEAMS = (1, 2, 4, 5, 7, 9, 10)
TRIAL_EPOCHS = 2
SMALL = {"embedding_dim": 64, "num_attention_heads": 2, "num_epochs": 8, "lr": 0.004}
SMALL_FACTORS = {
    **dict.fromkeys(("hidden_size", "hidden_dim", "feedforward_hidden_dim"), 0.25),
    **dict.fromkeys(("dropout", "dropout_prob", "word_dropout"), 0.5),
}

Config = dict[str, Any]
Summary = dict[str, dict[str, Any]]


def small(config: Config) -> Config:
    """The config at a quarter of its width. So narrow a network needs less dropout, and a higher learning rate."""

    def shrink(key: str, value: Any) -> Any:
        if isinstance(value, dict):
            return small(value)
        return type(value)(value * SMALL_FACTORS[key]) if key in SMALL_FACTORS else SMALL.get(key, value)

    return {key: shrink(key, value) for key, value in config.items()}


def row(name: str, summary: Summary, keys: list[str]) -> str:
    cells = (format_spread(key, summary[key]["mean"], summary[key]["std"]) if key in summary else "" for key in keys)
    return f"| `{name}` | {' | '.join(cells)} |"


def header(keys: list[str]) -> str:
    return f"\n| Config | {' | '.join(keys)} |\n|{' --- |' * (len(keys) + 1)}"


def trials(config: Config, folder: Path) -> dict[float, float]:
    """The dev loss after a short run at each rate. The config's is doubled or halved until the loss rises."""
    first = config["trainer"]["optimizer"]["lr"]
    short = {"trainer.num_epochs": TRIAL_EPOCHS, "model.beam_search.beam_size": 1, "evaluate_on_test": False}

    def loss(rate: float) -> float:
        return trained(config, folder / f"{rate:g}", short | {"trainer.optimizer.lr": rate})["validation_loss"]

    rates = [first, 2 * first]
    while (best := min(rates, key=loss)) in (rates[0], rates[-1]):
        rates = [best / 2, *rates] if best == rates[0] else [*rates, 2 * best]
    return {rate: loss(rate) for rate in rates}


def tuned_rate(name: str, config: Config, runs: Path) -> float:
    losses = trials(config, runs / "trials" / Path(name).name)
    print(f"`{name}`, dev loss by rate:", ", ".join(f"{rate:g}: {loss:.3f}" for rate, loss in losses.items()))
    return min(losses, key=losses.__getitem__)


def by_beam(folder: Path, dev: str) -> Summary:
    """The dev CIDEr of a config's runs at each size of beam."""

    def cider(run: Path, beam: int) -> float:
        archive = load_archive(run, {"model.beam_search.beam_size": beam})
        return evaluator_for(archive, dev).run(["cider"]).metrics["cider"]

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


def table(configs: dict[str, Config], folders: dict[str, Path], seeds: int) -> None:
    keys = [*METRICS, "best_validation_cider"]
    print(header(keys))
    for name, folder in folders.items():
        print(row(name, train_seeds(configs[name], seeds, folder, recover=True), keys), flush=True)
    others = [name for name in folders if name != "dial2desc"]
    if seeds > 1 and others and "dial2desc" in folders:
        baseline, *groups = (RunGroup.read(str(folders[name]), 0) for name in ("dial2desc", *others))
        for name, group in zip(others, groups, strict=True):
            interval = over_seeds(group.summary["test_cider"], baseline.summary["test_cider"]).interval("cider")
            print(f"`{name}` - `dial2desc`, CIDEr and its 95% interval: {interval}")


def beams(folders: dict[str, Path], dev: str, figure: Path | None) -> None:
    curves = {name: by_beam(folders[name], dev) for name in ("dial2desc", "baselines/onmt_brnn") if name in folders}
    keys = [f"beam {beam}" for beam in BEAMS]
    print(header(keys), *(row(name, summary, keys) for name, summary in curves.items()), sep="\n")
    if figure:
        plot(curves, figure)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("runs", type=Path)
    parser.add_argument("--small", action="store_true", help="train every system at a quarter of its width")
    parser.add_argument("--parts", nargs="+", choices=["tune", "table", "beams"], default=["table", "beams"])
    parser.add_argument("--configs", nargs="+", default=[*BASELINES, "dial2desc", *ABLATIONS])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--epochs", type=int, help="train for this many, to see whether a longer run does better")
    parser.add_argument("--plot", type=Path, help="draw the beam's size against CIDEr in this file")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    keep_freed_memory()
    parent = options.runs / f"{options.epochs}_epochs" if options.epochs else options.runs
    folders = {name: parent / Path(name).name for name in options.configs}
    # On a CPU, the narrow networks train more slowly in bfloat16 than in float32.
    overrides = {"evaluate_on_test": True, "trainer.use_amp": not options.small}
    configs = {name: load_config(name, overrides, options.data) for name in {*folders, "dial2desc"}}
    if options.small:
        configs = {name: small(config) for name, config in configs.items()}
    if "tune" in options.parts:
        sources = {name: "dial2desc" if name in ABLATIONS else name for name in folders}
        rates = {name: tuned_rate(name, configs[name], options.runs) for name in dict.fromkeys(sources.values())}
        for name, source in sources.items():
            configs[name]["trainer"]["optimizer"]["lr"] = rates[source]
    if options.epochs:
        for config in configs.values():
            config["trainer"]["num_epochs"] = options.epochs
    if "table" in options.parts:
        table(configs, folders, options.seeds)
    if "beams" in options.parts:
        beams(folders, configs["dial2desc"]["validation_data_path"], options.plot)


if __name__ == "__main__":
    main()
