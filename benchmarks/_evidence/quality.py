"""How much evidence each system keeps."""

import json
from argparse import Namespace
from collections.abc import Iterable

import numpy as np

from _evidence import systems
from _evidence.sets import SETS, UNSEEN, evidence_kept, mean_over_sets, sample

RATIOS = (0.05, 0.1, 0.2)
LLMLINGUA_WORDS = 5000

Kept = dict[str, np.ndarray]
"""For each set, (questions, ratios)."""


def measure(options: Namespace, system: str, words: float) -> Kept:
    """A system's results on a sample of each set. Those that the runs folder holds are not measured again."""
    path = options.runs / f"{system}.{options.split}.json"
    stored, shorten, kept = json.loads(path.read_text()) if path.exists() else {}, None, {}
    for name in SETS:
        own, records = stored.setdefault(name, []), sample(options.data, name, options.split, words)
        for record in records[len(own) :]:
            shorten = shorten or systems.load(system, options.runs, options.model, remember=True)
            own.append([evidence_kept(record, one) for one in shorten(record["question"], record["documents"], RATIOS)])
        path.write_text(json.dumps(stored))
        if records:
            kept[name] = 100 * np.array(own[: len(records)])
    return kept


def measure_all(options: Namespace) -> dict[str, Kept]:
    sizes = {
        system: min(options.words, LLMLINGUA_WORDS if system == "LLMLingua-2" else np.inf) for system in options.systems
    }
    return {system: measure(options, system, words) for system, words in sizes.items()}


def print_table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    header = list(header)
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row), "|")
    print(flush=True)


def report(options: Namespace) -> None:
    results = measure_all(options)
    counts = {name: len(kept) for name, kept in list(results.values())[-1].items()}
    groups = {"Mean": list(counts), "Mean of the sets not trained on": [name for name in counts if name in UNSEEN]}

    def cell(kept: Kept, names: list[str]) -> str:
        means = (mean_over_sets({name: kept[name][:, index] for name in names})[0] for index in range(len(RATIOS)))
        return " / ".join(f"{mean:.1f}" for mean in means)

    print(f"Evidence kept in {' / '.join(f'{ratio:.0%}' for ratio in RATIOS)} of the words\n")
    rows = [[name, count, *(cell(kept, [name]) for kept in results.values())] for name, count in counts.items()]
    rows += [[label, "", *(cell(kept, names) for kept in results.values())] for label, names in groups.items()]
    print_table(["Set", "Questions", *results], rows)
    if ours := results.pop("gistnlp", None):

        def gain(kept: Kept, names: list[str]) -> str:
            differences = {name: ours[name][: len(kept[name]), 1] - kept[name][:, 1] for name in names}
            return "{:+.1f} ({:+.1f} to {:+.1f})".format(*mean_over_sets(differences))

        rows = [[system, *(gain(kept, names) for names in groups.values())] for system, kept in results.items()]
        print_table(["gistnlp's gain at 10%, on the same questions, over", *groups], rows)


def report_bm25(options: Namespace) -> None:
    """BM25 and gistnlp are fast enough for every question, which narrows the interval of each set."""
    theirs, ours = (measure(options, system, np.inf) for system in ("BM25", "gistnlp"))

    def row(label: str, names: list[str]) -> list[object]:
        means = [mean_over_sets({name: kept[name][:, 1] for name in names})[0] for kept in (theirs, ours)]
        gain = mean_over_sets({name: ours[name][:, 1] - theirs[name][:, 1] for name in names})
        return [label, sum(len(ours[name]) for name in names), *means, "{:+.1f} ({:+.1f} to {:+.1f})".format(*gain)]

    rows = [*(row(name, [name]) for name in ours), row("Mean", list(ours))]
    print_table(["Set, at 10%", "Questions", "BM25", "gistnlp", "Gain, with its 95% interval"], rows)
