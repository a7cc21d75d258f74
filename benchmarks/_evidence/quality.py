"""How much evidence each system keeps."""

import json
from argparse import Namespace
from collections.abc import Iterable

import numpy as np

from _evidence import systems
from _evidence.sets import Record, evidence_kept, mean_over_sets, sample, shares_few_words, word_count
from gistnlp import Gist

RATIOS = (0.05, 0.1, 0.2)
THRESHOLDS = (0.02, 0.05, 0.1, 0.15, 0.2, 0.3)

Kept = dict[str, np.ndarray]
"""For each set, (questions, measures). The evidence kept at each ratio comes first. For a bundled detector, the
evidence kept, the words removed and whether nothing is left then follow for each threshold."""


def measure(options: Namespace, system: str) -> Kept:
    """A system's results on a sample of each set. Those that the runs folder holds are not measured again."""
    path = options.runs / f"{system}.{options.split}.json"
    stored, gist, kept = json.loads(path.read_text()) if path.exists() else {}, systems.load(system, options), {}
    words = options.words if system in systems.CROSS_ENCODERS else np.inf
    for name in options.sets:
        own, records = stored.setdefault(name, []), sample(options.data, name, options.split, words, options.questions)
        own += [_measures(gist, record, system in ("fast", "default")) for record in records[len(own) :]]
        path.write_text(json.dumps(stored))
        if records:
            kept[name] = 100 * np.array(own[: len(records)])
    return kept


def _measures(gist: Gist, record: Record, has_thresholds: bool) -> list[float]:
    select = systems.scored_once(gist, record["question"], record["documents"])
    found = [evidence_kept(record, select(ratio=ratio)) for ratio in RATIOS]
    for output in (select(threshold=threshold) for threshold in THRESHOLDS if has_thresholds):
        found += [evidence_kept(record, output), 1 - len(output.split()) / word_count(record), float(not output)]
    return found


def print_table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    header = list(header)
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row), "|")
    print(flush=True)


def report(options: Namespace) -> None:
    """The cross-encoders are asked fewer questions, so they are compared with the last system on those alone."""
    results = {system: measure(options, system) for system in options.systems}
    full = {system: kept for system, kept in results.items() if system not in systems.CROSS_ENCODERS} or results
    last, ours = list(results.items())[-1]
    has_few = {
        name: np.array([shares_few_words(one) for one in sample(options.data, name, options.split, np.inf, len(own))])
        for name, own in ours.items()
    }

    def mean(kept: Kept, column: int) -> float:
        return mean_over_sets({name: own[:, column] for name, own in kept.items()})[0]

    def few(values: Kept) -> np.ndarray:
        return np.concatenate([own[has_few[name][: len(own)]] for name, own in values.items()])

    rows = [[name, len(own), *(kept[name][:, 1].mean() for kept in full.values())] for name, own in ours.items()]
    rows += [[f"Mean at {one:.0%}", "", *(mean(kept, at) for kept in full.values())] for at, one in enumerate(RATIOS)]
    rows += [["Few shared words", len(few(ours)), *(few(kept)[:, 1].mean() for kept in full.values())]]
    print_table(["Evidence kept in a tenth of the words", "Questions", *full], rows)
    rows = []
    for system, kept in list(results.items())[:-1]:
        gains = {name: ours[name][: len(own), 1] - own[:, 1] for name, own in kept.items()}
        cells = ["{:+.1f} ({:+.1f} to {:+.1f})".format(*mean_over_sets(one)) for one in (gains, {"": few(gains)})]
        rows.append([system, sum(map(len, gains.values())), mean(kept, 1), *cells])
    print_table([f"The gain of {last} over", "Questions", "Its mean", "Mean of the sets", "Few shared words"], rows)
