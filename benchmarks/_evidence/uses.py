"""Whether answers survive shortening, and what a threshold keeps."""

import json
from argparse import Namespace

import numpy as np
from _runs import paired_interval

from _evidence.quality import RATIOS, THRESHOLDS, measure, print_table
from _evidence.sets import WITH_UNANSWERABLE, Record, questions, sample
from _evidence.systems import load
from gistnlp import Gist

READER = "distilbert/distilbert-base-cased-distilled-squad"
_OFF_TOPIC = 5


def report_answers(options: Namespace) -> None:
    """The reader's F1 on the whole text, which is kept between runs, and on the fifth that gistnlp keeps."""
    from gistnlp.inference import ExtractiveReader
    from gistnlp.metrics.answers import answer_scores

    reader, gist, rows = ExtractiveReader(READER, cuda_device=-1), Gist.load(options.model), []

    def f1(record: dict, text: str) -> float:
        answer = reader.answer(record["question"], [text])
        return 100 * answer_scores(answer.text if answer else "", record["answers"])["f1"]

    for name in ("xquad", "nq20"):
        records, path = sample(options.data, name, "test", np.inf)[: options.answers], options.runs / f"{name}.f1.json"
        whole = json.loads(path.read_text()) if path.exists() else []
        for record in records[len(whole) :]:
            whole.append(f1(record, "\n\n".join(record["documents"])))
            path.write_text(json.dumps(whole))
        fifth = [f1(one, gist.select(one["documents"], question=one["question"], ratio=0.2).text) for one in records]
        gain = "{:+.1f} ({:+.1f} to {:+.1f})".format(*paired_interval(fifth, whole[: len(records)]))
        rows.append([name, len(records), np.mean(whole[: len(records)]), np.mean(fifth), gain])
    print_table(["Set", "Questions", "F1 on the whole text", "F1 on a fifth", "Difference"], rows)


def report_thresholds(options: Namespace) -> None:
    """Unanswerable questions are of two kinds: those that a set marks so, and a question put to another set's text."""
    for system in sorted({"fast", "default"} & set(options.systems)):
        gist, found = load(system, options), measure(options, system)
        marked = {
            name: [one for one in questions(options.data, name, options.split) if not one["spans"]][: options.questions]
            for name in WITH_UNANSWERABLE
        }
        lists = [sample(options.data, name, options.split, np.inf, _OFF_TOPIC) for name in found]
        crossed = [
            asked | {"documents": other["documents"]}
            for at, own in enumerate(lists)
            for asked, other in zip(own, lists[at - 7 % len(lists)], strict=False)
        ]
        empty = {name: _share_empty(gist, records) for name, records in ({"Off topic": crossed} | marked).items()}
        means = np.mean([own[:, len(RATIOS) :].mean(0) for own in found.values()], 0).reshape(-1, 3)
        rows = [[str(one), *means[at], *(own[at] for own in empty.values())] for at, one in enumerate(THRESHOLDS)]
        labels = [f"Empty: {name} ({len(marked.get(name, crossed))})" for name in empty]
        print_table([f"Threshold, {system}", "Evidence kept", "Words removed", "Empty: answerable", *labels], rows)


def _share_empty(gist: Gist, records: list[Record]) -> np.ndarray:
    scored = (gist.scored(record["documents"], record["question"]) for record in records)
    best = np.array([max(one.sentence_scores.max(initial=0) for one in own) for own in scored])
    return 100 * (best[:, None] < THRESHOLDS).mean(0)
