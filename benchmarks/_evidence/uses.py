"""Whether answers survive shortening, and what a threshold keeps."""

import json
from argparse import Namespace

import numpy as np
from _runs import paired_interval

from _evidence.quality import print_table
from _evidence.sets import SETS, evidence_kept, mean_over_sets, questions, sample, word_count
from _evidence.systems import scored_once
from gistnlp import Gist

READER = "distilbert/distilbert-base-cased-distilled-squad"
THRESHOLDS = (0.02, 0.05, 0.1, 0.2, 0.3, 0.5)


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
    gist = Gist.load(options.model)
    samples = {name: own for name in SETS if (own := sample(options.data, name, options.split, options.words))}

    def outputs(question: str, texts: list[str]) -> list[str]:
        select = scored_once(gist, question, texts)
        return [select(threshold=threshold) for threshold in THRESHOLDS]

    def is_empty(question: str, texts: list[str]) -> list[bool]:
        best = max(one.sentence_scores.max(initial=0) for one in gist.scored(texts, question))
        return [best < threshold for threshold in THRESHOLDS]

    def measures(record: dict) -> list[list[float]]:
        kept = outputs(record["question"], record["documents"])
        return [[evidence_kept(record, one), 1 - len(one.split()) / word_count(record), not one] for one in kept]

    found = {name: np.array(list(map(measures, records))) for name, records in samples.items()}
    marked = [one for name in SETS for one in questions(options.data, name, options.split) if not one["spans"]]
    nothing = np.mean([is_empty(record["question"], record["documents"]) for record in marked], 0)
    lists = list(samples.values())
    crossed = [pair for at, own in enumerate(lists) for pair in zip(own[:20], lists[at - 3], strict=False)]
    off_topic = np.mean([is_empty(asked["question"], other["documents"]) for asked, other in crossed], 0)
    rows = [
        [
            str(threshold),
            *(100 * mean_over_sets({name: own[:, index, part] for name, own in found.items()})[0] for part in range(3)),
            100 * off_topic[index],
            100 * nothing[index],
        ]
        for index, threshold in enumerate(THRESHOLDS)
    ]
    empties = ["Empty: answerable", f"Empty: off topic ({len(crossed)})", f"Empty: marked unanswerable ({len(marked)})"]
    print_table(["Threshold", "Evidence kept", "Words removed", *empties], rows)
