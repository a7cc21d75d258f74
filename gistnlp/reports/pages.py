"""One page on several runs: their scores, curves, differences and samples."""

import json
import logging
from collections.abc import Iterable, Iterator, Sequence

from gistnlp.archive import ARCHIVE_NAME
from gistnlp.display import escaped, page, shown_value
from gistnlp.errors import DataError, UserError
from gistnlp.paths import is_remote
from gistnlp.reports.charts import Line, line_chart
from gistnlp.reports.runs import Run, RunGroup, Table, metric_names
from gistnlp.reports.samples import samples
from gistnlp.training.settings import dotted_leaves

logger = logging.getLogger(__name__)

_STYLE = """
body { max-width: 72rem; margin: 2rem auto; padding: 0 1rem; font: 15px/1.5 system-ui, sans-serif; color: #222 }
h2 { margin-top: 2.2rem; border-bottom: 1px solid #ddd } .note, figcaption { color: #555 }
.wide { overflow-x: auto } table { border-collapse: collapse }
th, td { padding: .2rem .7rem; text-align: left; vertical-align: top } th { font-weight: 500 }
.wide tr { border-bottom: 1px solid #eee } .wide td { max-width: 22rem; overflow-wrap: anywhere }
.scores td, .scores th + th { text-align: right; font-variant-numeric: tabular-nums }
.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(16rem, 1fr)); gap: 1rem }
figure { margin: 0 } svg text { font-size: 11px; fill: #555 } .grid { stroke: #e5e5e5 }
.run { white-space: nowrap; margin-right: .6rem }
.sample { width: 100%; margin: .8rem 0; border: 1px solid #ddd; table-layout: fixed }
.sample > * > tr > th { width: 7rem; color: #555 } .sample td { white-space: pre-wrap; overflow-wrap: anywhere }
.made { background: #f6f8fa } mark { color: inherit; border-radius: 3px }
.maps { display: flex; flex-wrap: wrap; gap: 1.5rem; align-items: end; overflow-x: auto }
.map th { padding: 0 .3rem; font-size: 12px; text-align: right; vertical-align: bottom; white-space: nowrap }
.map span { writing-mode: vertical-rl; rotate: 180deg } .map td { padding: 0; border: 1px solid #ddd }
"""


def report(runs: list[RunGroup], tables: list[Table], data: str | None, count: int) -> str:
    """The HTML report on these runs, with the tables of their scores.

    Its samples are the first `count` records of `data`, or by default of each run's dev, test or training file.
    """
    sections = {table.title: _table("scores", table.columns, table.rows) + _note(table.caption) for table in tables} | {
        "Curves": _curves(runs),
        "Config differences" if len(runs) > 1 else "Config": _configs(runs),
        "Samples": "".join(f"<h3>{run.label}</h3>\n{_samples(run, data, count)}" for run in runs if count),
    }
    body = (f"<h2>{title}</h2>\n{content}" for title, content in sections.items() if content)
    return "\n".join([page.start("Runs", _STYLE), "<h1>Runs</h1>", *body, page.END]) + "\n"


def _note(text: str) -> str:
    return f'<p class="note">{escaped(text)}</p>'


def _table(kind: str, runs: list[RunGroup], rows: Iterable[tuple[str, Sequence[str]]]) -> str:
    header = "".join(f"<th>{run.label}</th>" for run in runs)
    body = (f"<tr><th>{escaped(name)}</th>{''.join(f'<td>{escaped(c)}</td>' for c in row)}</tr>" for name, row in rows)
    return f'<div class="wide"><table class="{kind}"><tr><th></th>{header}</tr>\n{chr(10).join(body)}</table></div>'


def _curves(runs: list[RunGroup]) -> str:
    epochs = [epoch for run in runs for seed in run.seeds for epoch in seed.epochs]
    stages = dict.fromkeys(epoch.get("stage", "") for epoch in epochs)  # Each has losses of its own.
    losses = [key for key in metric_names(epochs, "training_") if key.endswith("loss")]
    charts = [_chart(runs, key, stage) for stage in stages for key in losses]
    charts += [_chart(runs, key, None) for key in metric_names(epochs, "validation_")]
    legend = " ".join(run.label for run in runs)
    return f'<p>{legend}</p>\n<div class="charts">{"".join(charts)}</div>' if charts else _note("No epoch has ended.")


def _chart(runs: list[RunGroup], key: str, stage: str | None) -> str:
    """One metric's curve for each seed, in one stage or in all."""

    def points(seed: Run) -> Iterator[tuple[int, float]]:
        for number, metrics in enumerate(seed.epochs, start=1):
            if key in metrics and stage in (None, metrics.get("stage", "")):
                yield number, shown_value(key, metrics[key])

    title = key.replace("_", " ", 1) + (f" ({stage})" if stage else "")
    return line_chart(title, [Line(run.name, run.color, list(points(seed))) for run in runs for seed in run.seeds])


def _configs(runs: list[RunGroup]) -> str:
    settings = [{key: json.dumps(one, ensure_ascii=False) for key, one in dotted_leaves(run.config)} for run in runs]
    rows = [(key, [one.get(key, "") for one in settings]) for key in sorted({key for one in settings for key in one})]
    shown = [(key, values) for key, values in rows if len(set(values)) > 1 or len(runs) == 1]
    if not shown:
        return _note("The configs are the same.")
    summary = f"<summary>{len(shown)} setting{'s' * (len(shown) > 1)}</summary>"
    return f"<details{' open' * (len(shown) <= 30)}>{summary}{_table('config', runs, shown)}</details>"


def _samples(run: RunGroup, data: str | None, count: int) -> str:
    folder = run.seeds[0].folder
    if not (folder / ARCHIVE_NAME).exists():
        return _note("This run has no archive yet.")
    if data:
        return samples(folder, data, count)
    own = next(filter(None, (run.config.get(f"{split}_data_path") for split in ("validation", "test", "train"))), "")
    try:
        if is_remote(own):
            raise DataError(f"{own} is a URL, and `report` does not download it.")
        return _note(f"From {own}") + samples(folder, own, count)
    except UserError as error:
        message = f"{run.name} has no samples: {error} To name other records, pass --input."
        logger.warning("%s", message)
        return _note(message)
