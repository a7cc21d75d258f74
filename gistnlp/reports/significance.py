"""Whether two runs' scores differ by more than chance: over their seeds, or over their test records."""

import json
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gistnlp.archive import load_archive
from gistnlp.data import Record
from gistnlp.display import format_metric
from gistnlp.errors import DataError
from gistnlp.training.run import quietly
from gistnlp.training.run_folder import SCORED_TEST

_FEWEST_GROUPS, _RECORDS_SCORED = 20, 40_000


class Difference(NamedTuple):
    """A difference of scores, whose standard error has `freedom` degrees of freedom."""

    value: float
    error: float
    freedom: float

    def interval(self, metric: str) -> str:
        """The difference with its 95% interval."""
        from scipy.stats import t

        margin = float(t.ppf(0.975, self.freedom)) * self.error
        ends = (self.value + sign * margin for sign in (0, -1, 1))
        middle, low, high = ("+" * (end >= 0) + format_metric(metric, end) for end in ends)
        return f"{middle} ({low} to {high})"

    def p_value(self) -> float:
        """Two-sided. If the difference never varies, it is the chance that its sign never would."""
        from scipy.stats import t

        if self.error < 1e-12:
            return 1.0 if abs(self.value) < 1e-12 else 0.5**self.freedom
        return float(2 * t.sf(abs(self.value) / self.error, self.freedom))


def over_seeds(ours: dict[str, Any], theirs: dict[str, Any]) -> Difference:
    """Welch's t, from two summaries of one metric."""
    counts = [len(side["values"]) for side in (ours, theirs)]
    variances = [side["std"] ** 2 / count for side, count in zip((ours, theirs), counts, strict=True)]
    total = sum(variances)
    shares = sum((one / total) ** 2 / (count - 1) for one, count in zip(variances, counts, strict=True)) if total else 1
    return Difference(ours["mean"] - theirs["mean"], math.sqrt(total), 1 / shares)


def over_records(ours: np.ndarray, theirs: np.ndarray) -> Difference:
    """The paired jackknife, from two arrays that `jackknife` gave for the same records."""
    whole, *parts = ours - theirs
    return Difference(float(whole), math.sqrt((len(parts) - 1) * np.var(parts)), len(parts) - 1)


def jackknife(score: Callable[..., dict[str, float]], scored: Sequence[tuple[Record, Record]]) -> dict[str, np.ndarray]:
    """Each metric on all the (prediction, record) pairs, and then without each group of them in turn.

    That suits a metric of a whole file, such as BLEU or F1. Up to 200 records, each is a group, and for a mean the test
    is then exactly the paired t-test. More are dealt into at least 20 groups, which bounds the time.
    """
    count = min(len(scored), max(_FEWEST_GROUPS, _RECORDS_SCORED // len(scored)))
    groups = np.random.default_rng(0).permutation(len(scored)) % count
    kept = ([pair for pair, own in zip(scored, groups, strict=True) if own != group] for group in range(-1, count))
    found = [score(*map(list, zip(*pairs, strict=True))) for pairs in kept]
    return {name: np.array([one[name] for one in found]) for name in found[0] if all(name in one for one in found)}


def jackknife_of_runs(folders: Sequence[Path]) -> dict[str, np.ndarray]:
    """The mean of `jackknife` over the test predictions of several seeds' run folders."""
    found = []
    with quietly():
        score = load_archive(folders[0], cuda_device=-1).model.score
        for path in (folder / SCORED_TEST for folder in folders):
            try:
                scored = [(row["prediction"], row["record"]) for row in map(json.loads, path.read_bytes().splitlines())]
            except (ValueError, KeyError, TypeError) as error:
                raise DataError(f"{path} is damaged: {error!r}.") from error
            found.append(jackknife(score, scored) if len(scored) > 1 else {})
    return {name: np.mean([one[name] for one in found], 0) for name in found[0] if all(name in one for one in found)}
