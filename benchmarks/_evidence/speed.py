"""Words a second from raw text to the shortened text, and their plot against the evidence kept."""

import json
import time
from argparse import Namespace
from pathlib import Path

import numpy as np

from _evidence import systems
from _evidence.quality import measure, print_table
from _evidence.sets import Record, mean_over_sets, sample, word_count
from gistnlp import Gist

_SHORT = 1000
_GROWTH_WORDS = 30_000


def _seconds(gist: Gist, question: str, texts: list[str]) -> float:
    start = time.process_time()
    gist.select(texts, question=question, ratio=0.1)
    return time.process_time() - start


def report(options: Namespace) -> None:
    """Each system warms up on other questions. Then they take turns on the first questions of every set."""
    by_set = [own for name in options.sets if (own := sample(options.data, name, options.split, np.inf))]
    records: list[Record] = [record for own in by_set for record in own[: options.timed]]
    loaded = {system: systems.load(system, options) for system in options.systems}
    for gist in loaded.values():
        for own in (by_set[0], by_set[-1]):
            _seconds(gist, own[-1]["question"], own[-1]["documents"])
    times = [[_seconds(gist, one["question"], one["documents"]) for gist in loaded.values()] for one in records]
    seconds, words = dict(zip(loaded, np.transpose(times), strict=True)), np.array(list(map(word_count, records)))

    def speed(system: str, chosen: np.ndarray) -> int:
        return round(words[chosen].sum() / seconds[system][chosen].sum())

    rows = [[system, *(f"{speed(system, chosen):,}" for chosen in (words > 0, words < _SHORT))] for system in loaded]
    print_table([f"Words a second, on {words.sum():,} words", "All texts", f"Texts under {_SHORT:,} words"], rows)
    (options.runs / "speeds.json").write_text(json.dumps({system: speed(system, words > 0) for system in loaded}))


def report_growth(options: Namespace) -> None:
    """One question on one text of distinct documents, and on a text ten times as long. Each is the best of three."""
    records = [
        record
        for name in ("clapnq", "nq20", "hotpotqa")
        for record in sample(options.data, name, options.split, np.inf)
    ]
    texts = list(dict.fromkeys(text for record in records for text in record["documents"]))
    np.random.default_rng(0).shuffle(texts)
    ends = np.cumsum([len(text.split()) for text in texts])
    gist, rows = systems.load("default", options), []
    parts = np.split(np.array(texts, object), ends.searchsorted(_GROWTH_WORDS * np.arange(1, 11)))[:10]
    joined = ["\n\n".join(part) for part in parts]
    for label, inputs in (("Ten texts, one by one", joined), ("The same, joined into one", ["\n\n".join(joined)])):
        best = min(sum(_seconds(gist, records[0]["question"], [text]) for text in inputs) for _ in range(3))
        rows.append([label, f"{sum(len(text.split()) for text in inputs):,}", f"{best:.2f}"])
    print_table(["Input", "Words", "Seconds"], rows)


def plot(options: Namespace, path: Path) -> None:
    from matplotlib import pyplot

    speeds = json.loads((options.runs / "speeds.json").read_text())
    figure, axes = pyplot.subplots(figsize=(6.4, 3.8), layout="constrained")
    results = {system: measure(options, system) for system in options.systems}
    for system, kept in results.items():  # Each is judged on the questions that all of them were asked.
        common = {name: own[: min(len(one[name]) for one in results.values()), 1] for name, own in kept.items()}
        point = speeds[system], mean_over_sets(common)[0]
        axes.plot(*point, "o", color="#c2410c" if system in ("fast", "default") else "#475569")
        axes.annotate(system, point, xytext=(0, 7), textcoords="offset points", ha="center")
    axes.set(xscale="log", xlabel="Words a second, from raw text", ylabel="Evidence kept in a tenth of the words (%)")
    axes.margins(0.12)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=120)
