"""Words a second from raw text to the shortened text, and their plot against the evidence kept."""

import json
import time
from argparse import Namespace
from pathlib import Path

import numpy as np

from _evidence import systems
from _evidence.quality import measure_all, print_table
from _evidence.sets import SETS, Record, mean_over_sets, sample, word_count

_SHORT = 1000
_GROWTH_WORDS = 30_000
_LLMLINGUA_WORDS = 3000
"""LLMLingua-2 reads all text at one speed, so it is timed only on the questions with at most this many words."""


def _seconds(shorten: systems.Shorten, question: str, texts: list[str]) -> float:
    start = time.perf_counter()
    shorten(question, texts, [0.1])
    return time.perf_counter() - start


def report(options: Namespace) -> None:
    """Each system warms up on one question. Then they take turns on the first questions of every set."""
    by_set = [sample(options.data, name, options.split, np.inf) for name in SETS if name != "explainmeetsum"]
    records: list[Record] = [record for own in by_set for record in own[: options.timed]]
    loaded = {system: systems.load(system, options.runs, options.model, remember=False) for system in options.systems}
    seconds = {system: np.full(len(records), np.nan) for system in loaded}
    for shorten in loaded.values():
        _seconds(shorten, by_set[-2][-1]["question"], by_set[-2][-1]["documents"])
    words = np.array(list(map(word_count, records)))
    for index, record in enumerate(records):
        for system, shorten in loaded.items():
            if system != "LLMLingua-2" or (words[index] <= _LLMLINGUA_WORDS and index % options.timed == 0):
                seconds[system][index] = _seconds(shorten, record["question"], record["documents"])

    def speed(system: str, chosen: np.ndarray) -> int:
        chosen = chosen & ~np.isnan(seconds[system])
        return round(words[chosen].sum() / seconds[system][chosen].sum())

    rows = [[system, *(f"{speed(system, chosen):,}" for chosen in (words > 0, words < _SHORT))] for system in loaded]
    print_table([f"Words a second, on {words.sum():,} words", "All texts", f"Texts under {_SHORT:,} words"], rows)
    (options.runs / "speeds.json").write_text(json.dumps({system: speed(system, words > 0) for system in loaded}))


def report_growth(options: Namespace) -> None:
    """One question on one text of distinct documents, and on a text ten times as long. Each is the best of three."""
    records = [record for name in SETS for record in sample(options.data, name, options.split, np.inf)]
    texts = list(dict.fromkeys(text for record in records for text in record["documents"]))
    np.random.default_rng(0).shuffle(texts)
    ends = np.cumsum([len(text.split()) for text in texts])
    shorten, rows = systems.load("gistnlp", options.runs, options.model, remember=False), []
    parts = np.split(np.array(texts, object), ends.searchsorted(_GROWTH_WORDS * np.arange(1, 11)))[:10]
    joined = ["\n\n".join(part) for part in parts]
    for label, inputs in (("Ten texts, one by one", joined), ("The same, joined into one", ["\n\n".join(joined)])):
        best = min(sum(_seconds(shorten, records[0]["question"], [text]) for text in inputs) for _ in range(3))
        rows.append([label, f"{sum(len(text.split()) for text in inputs):,}", f"{best:.2f}"])
    print_table(["Input", "Words", "Seconds"], rows)


def plot(options: Namespace, path: Path) -> None:
    from matplotlib import pyplot

    speeds = json.loads((options.runs / "speeds.json").read_text())
    figure, axes = pyplot.subplots(figsize=(6.4, 3.8), layout="constrained")
    for system, kept in measure_all(options).items():
        point = speeds[system], mean_over_sets({name: own[:, 1] for name, own in kept.items()})[0]
        axes.plot(*point, "o", color="#c2410c" if system == "gistnlp" else "#475569")
        axes.annotate(system, point, xytext=(0, 7), textcoords="offset points", ha="center")
    axes.set(xscale="log", xlabel="Words a second, from raw text", ylabel="Evidence kept in a tenth of the words (%)")
    axes.margins(0.12)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=120)
