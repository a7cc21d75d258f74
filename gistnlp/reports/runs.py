"""The runs that a report reads, and the rows of their scores."""

import json
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

from gistnlp.display import escaped, format_metric, format_spread
from gistnlp.errors import DataError
from gistnlp.reports.charts import color
from gistnlp.training.run_folder import seed_folders
from gistnlp.training.seeds import summarize

Rows = list[tuple[str, list[str]]]


@dataclass(frozen=True)
class Run:
    """One run folder."""

    folder: Path
    epochs: list[dict[str, Any]]
    metrics: dict[str, Any]
    """The final metrics, or the latest ones if the run has not finished."""
    has_finished: bool

    @classmethod
    def read(cls, folder: Path) -> "Run":
        paths = sorted(folder.glob("metrics_epoch_*.json"), key=lambda path: (len(path.name), path.name))
        epochs, final = list(map(_read_object, paths)), folder / "metrics.json"
        return cls(folder, epochs, _read_object(final) if final.exists() else (epochs or [{}])[-1], final.exists())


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


def score_rows(runs: list[RunGroup]) -> Rows:
    """How far each run has come, and its scores."""

    def row(key: str, spell: Callable[..., str]) -> list[str]:
        return [spell(**run.summary[key]) if key in run.summary else "" for run in runs]

    def progress(run: RunGroup) -> str:
        return f"{run.finished} of {run.planned} seeds" if run.planned else "yes" if run.finished else "no"

    return [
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


def difference_rows(runs: list[RunGroup]) -> tuple[list[RunGroup], Rows]:
    """The runs that have two finished seeds or more, and how each score of the others differs from the first's."""
    compared = [run for run in runs if run.finished > 1]
    rows = [
        (title, [_difference(key, run.summary.get(key), compared[0].summary.get(key)) for run in compared[1:]])
        for key, title in _titles(compared).items()
    ]
    return compared, [(title, cells) for title, cells in rows if any(cells)]


def difference_caption(baseline: RunGroup) -> str:
    """What the rows of differences hold."""
    return f"Each mean minus that of {baseline.name}, with its 95% interval over seeds (Welch's t)."


def _difference(key: str, ours: dict[str, Any] | None, theirs: dict[str, Any] | None) -> str:
    from scipy.stats import t

    if not (ours and theirs) or None in (ours["std"], theirs["std"]):
        return ""
    counts = [len(side["values"]) for side in (ours, theirs)]
    variances = [side["std"] ** 2 / count for side, count in zip((ours, theirs), counts, strict=True)]
    margin, difference = 0.0, ours["mean"] - theirs["mean"]
    if total := sum(variances):
        freedom = 1 / sum((one / total) ** 2 / (count - 1) for one, count in zip(variances, counts, strict=True))
        margin = float(t.ppf(0.975, freedom)) * math.sqrt(total)
    middle, low, high = ("+" * (x >= 0) + format_metric(key, x) for x in (difference + k * margin for k in (0, -1, 1)))
    return f"{middle} ({low} to {high})"


def seed_tables(folders: Sequence[str]) -> dict[str, list[list[str]]]:
    """The tables of scores and of their differences, by caption. There are none unless a folder has several seeds."""
    runs = [RunGroup.read(folder, index) for index, folder in enumerate(folders)]
    if not any(run.planned for run in runs):
        return {}
    tables = {"Scores are the mean ± standard deviation of the seeds that have finished.": (runs, score_rows(runs))}
    compared, rows = difference_rows(runs)
    if rows:
        tables[difference_caption(compared[0])] = (compared[1:], rows)
    return {
        caption: [["", *(run.name for run in columns)], *([title, *cells] for title, cells in body)]
        for caption, (columns, body) in tables.items()
    }
