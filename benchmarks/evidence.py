"""The two question-aware detectors beside BM25, two cross-encoders and an earlier detector.

    python benchmarks/evidence.py DATA RUNS [--parts quality speed growth answers threshold] [--previous FILE]

DATA holds SET.dev.jsonl.xz and SET.test.jsonl.xz for the evidence sets. RUNS keeps the peers' ONNX files and each
system's results, so a run that was stopped goes on: remove default.*.json from it to measure another detector.
It needs the extra `hf`, and matplotlib for the plot. Times are of the processor, so set OMP_NUM_THREADS=1.
"""

import argparse
import logging
from pathlib import Path

from _evidence import quality, speed, uses
from _evidence.sets import UNSEEN
from _evidence.systems import SYSTEMS

PARTS = {
    "quality": quality.report,
    "speed": speed.report,
    "growth": speed.report_growth,
    "answers": uses.report_answers,
    "threshold": uses.report_thresholds,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path)
    parser.add_argument("--parts", nargs="*", choices=list(PARTS), default=list(PARTS))
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=SYSTEMS, metavar="NAME")
    parser.add_argument("--model", type=Path, help="a detector to measure in place of the bundled one")
    parser.add_argument("--previous", type=Path, help="an exported detector to measure as `previous`")
    parser.add_argument("--sets", nargs="+", default=UNSEEN, metavar="NAME", help="by default, those not trained on")
    parser.add_argument("--split", choices=["dev", "test"], default="test", help="choose settings on dev")
    parser.add_argument("--questions", type=int, default=150, help="the most of each set")
    parser.add_argument("--words", type=float, default=20_000, help="of each set's documents, for a cross-encoder")
    parser.add_argument("--timed", type=int, default=2, help="how many questions of each set are timed")
    parser.add_argument("--answers", type=int, default=100, help="how many questions of a set the QA model answers")
    parser.add_argument("--plot", type=Path, help="draw evidence kept against speed, after `quality` and `speed`")
    options = parser.parse_args()
    options.systems = [one for one in options.systems if one != "previous" or options.previous]
    logging.getLogger("gistnlp").setLevel(logging.ERROR)
    options.runs.mkdir(parents=True, exist_ok=True)
    for part in options.parts:
        PARTS[part](options)
    if options.plot:
        speed.plot(options, options.plot)


if __name__ == "__main__":
    main()
