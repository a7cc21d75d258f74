"""The runs that a report reads, and the rows of their scores."""

import json
import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple

from gistnlp.display import escaped, format_spread
from gistnlp.errors import DataError, UserError
from gistnlp.reports.charts import color
from gistnlp.reports.significance import jackknife_of_runs, over_records, over_seeds
from gistnlp.training.run_folder import SCORED_DATA, SCORED_TEST, SWEEP_FILE, seed_folders
from gistnlp.training.seeds import summarize
from gistnlp.training.settings import dotted_leaves

logger = logging.getLogger(__name__)

Rows = list[tuple[str, list[str]]]

_OTHER = "other records"


@dataclass(frozen=True)
class Run:
    """One run folder."""

    folder: Path
    epochs: list[dict[str, Any]]
    metrics: dict[str, Any]
    """The final metrics, or the latest ones if the run has not finished."""
    has_finished: bool
    scored_data: dict[str, Any]
    """For each split, its size and digest."""

    @classmethod
    def read(cls, folder: Path) -> "Run":
        paths = sorted(folder.glob("metrics_epoch_*.json"), key=lambda path: (len(path.name), path.name))
        epochs, final = list(map(_read_object, paths)), folder / "metrics.json"
        metrics = _read_object(final) if final.exists() else (epochs or [{}])[-1]
        scored = _read_object(folder / SCORED_DATA) if (folder / SCORED_DATA).exists() else {}
        return cls(folder, epochs, metrics, final.exists(), scored)


@dataclass(frozen=True)
class RunGroup:
    """A column of the report: one run folder, or the folder of `train --seeds`."""

    name: str
    color: str
    config: dict[str, Any]
    seeds: list[Run]
    """The seeds that have started."""
    planned: int
    """The N of `--seeds N`, or 0 for a single run."""
    summary: dict[str, dict[str, Any]]
    """The metrics of the seeds that have finished. Until one has, the metrics so far."""

    @classmethod
    def read(cls, name: str, index: int) -> "RunGroup":
        folder = Path(name).expanduser()
        planned = seed_folders(folder)
        seeds = [Run.read(one) for one in planned or [folder] if (one / "config.json").is_file()]
        if not seeds:
            raise DataError(f"{name} is not a run folder: it has no config.json. Name a folder that `train` wrote.")
        summary = summarize([seed.metrics for seed in seeds if seed.has_finished] or [seeds[0].metrics])
        return cls(name, color(index), _read_object(seeds[0].folder / "config.json"), seeds, len(planned), summary)

    @property
    def label(self) -> str:
        return f'<span class="run"><span style="color:{self.color}">●</span> {escaped(self.name)}</span>'

    @property
    def finished(self) -> int:
        return sum(seed.has_finished for seed in self.seeds)


class Table(NamedTuple):
    """A table of the report, for the page and for the terminal."""

    title: str
    columns: list[RunGroup]
    rows: Rows
    caption: str


def read_groups(folders: Sequence[str]) -> list[RunGroup]:
    """A group for each folder, and for the folder of a sweep, one for each of its settings."""
    names = []
    for name in folders:
        is_sweep = (Path(name).expanduser() / SWEEP_FILE).is_file()
        inner = sorted(Path(name).expanduser().glob("*/seed_0/config.json")) if is_sweep else []
        names += [str(Path(name, path.parent.parent.name)) for path in inner] or [name]
    return [RunGroup.read(name, index) for index, name in enumerate(names)]


def scored_alike(ours: RunGroup, theirs: RunGroup, split: str) -> bool:
    """Whether two groups were scored on the same records of a split. Runs without a digest go by their configs."""
    digests = [{run.scored_data.get(split, {}).get("digest") for run in group.seeds} for group in (ours, theirs)]
    if None not in digests[0] | digests[1]:
        return len(digests[0] | digests[1]) == 1
    keys = (f"{split}_data_path", "dataset_reader.max_instances", "validation_dataset_reader.max_instances")
    leaves = [dict(dotted_leaves(group.config)) for group in (ours, theirs)]
    held_out = ("train_data_path", "validation_split") if split == "validation" and not leaves[0].get(keys[0]) else ()
    return all(leaves[0].get(key) == leaves[1].get(key) for key in (*keys, *held_out))


def _read_object(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError, RecursionError) as error:
        raise DataError(f"{path} is damaged: {error}.") from error


def metric_names(metrics: Iterable[dict[str, Any]], prefix: str) -> list[str]:
    """The numeric metrics that start with `prefix`, in the order that they first come."""
    found = (key for one in metrics for key, value in one.items() if isinstance(value, int | float))
    return [key for key in dict.fromkeys(found) if key.startswith(prefix)]


def _titles(runs: list[RunGroup]) -> dict[str, str]:
    """The scores that any run has, each with the title of its row."""
    return {
        key: f"{title} {key.removeprefix(prefix)}"
        for title, prefix in (("validation", "best_validation_"), ("test", "test_"))
        for run in runs
        for key in run.summary
        if key.startswith(prefix)
    }


def _scores(runs: list[RunGroup]) -> Table:
    """How far each run has come, and its scores."""

    def row(key: str, spell: Callable[..., str]) -> list[str]:
        return [spell(**run.summary[key]) if key in run.summary else "" for run in runs]

    def progress(run: RunGroup) -> str:
        return f"{run.finished} of {run.planned} seeds" if run.planned else "yes" if run.finished else "no"

    rows = [
        ("finished", list(map(progress, runs))),
        ("epochs", [", ".join(str(len(seed.epochs)) for seed in run.seeds) for run in runs]),
        ("best epoch", row("best_epoch", lambda values, **_: ", ".join(str(epoch + 1) for epoch in values))),
        ("training time", row("training_seconds", lambda mean, **_: str(timedelta(seconds=round(mean))))),
        ("tokens a second", row("training_tokens_per_second", "{mean:,.0f}".format)),
        *(
            (title, row(key, lambda mean, std, key=key, **_: format_spread(key, mean, std)))
            for key, title in _titles(runs).items()
        ),
    ]
    caption = "Validation is at the best epoch. Fractions are shown times 100."
    if any(run.planned for run in runs):
        caption += " Several seeds give the mean ± standard deviation of those that have finished."
    for split in ("validation", "test"):
        scored = [run for run in runs if any(title.startswith(split) for title in _titles([run]).values())]
        if others := [run.name for run in scored if not scored_alike(scored[0], run, split)]:
            caption += f" The {split} records of {', '.join(others)} are not those of {scored[0].name}."
    return Table("Scores", runs, rows, caption)


def _over_seeds(runs: list[RunGroup]) -> Table | None:
    """How each score differs from that of the first group with two finished seeds."""

    def cell(key: str, title: str, run: RunGroup) -> str:
        ours, theirs = run.summary.get(key), compared[0].summary.get(key)
        if not (ours and theirs) or None in (ours["std"], theirs["std"]):
            return ""
        return over_seeds(ours, theirs).interval(key) if scored_alike(run, compared[0], title.split()[0]) else _OTHER

    compared = [run for run in runs if run.finished > 1]
    rows = [(title, [cell(key, title, run) for run in compared[1:]]) for key, title in _titles(compared).items()]
    if not (rows := [(title, cells) for title, cells in rows if any(cells)]):
        return None
    caption = f"Each mean minus that of {compared[0].name}, with its 95% interval over seeds (Welch's t)."
    return Table("Score differences", compared[1:], rows, caption)


def _over_records(runs: list[RunGroup]) -> Table | None:
    """How each test score differs from that of the first group that has kept its test predictions."""

    def folders(group: RunGroup) -> list[Path]:
        return [run.folder for run in group.seeds if run.has_finished and (run.folder / SCORED_TEST).exists()]

    def cell(name: str, own: dict[str, Any] | None) -> str:
        if own is None or name not in own:
            return _OTHER if own is None else ""
        difference = over_records(own[name], baseline[name])
        return f"{difference.interval(name)}, p = {difference.p_value():.2g}"

    first, *others = [run for run in runs if folders(run)] or runs[:1]
    if not any(alike := [scored_alike(first, run, "test") for run in others]):
        return None
    try:
        baseline = jackknife_of_runs(folders(first))
        found = [jackknife_of_runs(folders(run)) if same else None for run, same in zip(others, alike, strict=True)]
    except UserError as error:
        logger.warning("There is no paired test: %s", error)
        return None
    rows = [(f"test {name}", [cell(name, own) for own in found]) for name in baseline]
    caption = (
        f"Each test score minus that of {first.name}, with its 95% interval and p-value over the same test records "
        "(a paired jackknife). It does not cover the choice of seed."
    )
    return Table("Paired test", others, rows, caption) if rows else None


def score_tables(runs: list[RunGroup]) -> list[Table]:
    """The scores, and whichever tests of their differences the runs allow."""
    return [table for table in (_scores(runs), _over_seeds(runs), _over_records(runs)) if table]
