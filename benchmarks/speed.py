"""Speed beside AllenNLP, OpenNMT-py, CTranslate2 and LLMLingua-2, on the same work. Keep the machine quiet.

    python benchmarks/speed.py DATA --allennlp-python PEER/bin/python --opennmt-python PEER/bin/python

DATA holds the folders fdu-mtl, visdial, dialogsum, cnndm and openqa. docs/benchmarks/speed.md says how to install the
peers.
"""

import argparse
import os
import statistics
import tempfile
from collections.abc import Sequence
from pathlib import Path

import torch
from _speed import beside_allennlp, beside_ctranslate2, beside_llmlingua, beside_opennmt
from _speed.common import Options, Row, matrix_rate

from gistnlp.devices import has_bfloat16

PARTS = {
    "classifier": (beside_allennlp.classifier, "allennlp_python"),
    "generators": (beside_opennmt.generators, "opennmt_python"),
    "pretrained": (beside_ctranslate2.titles, "data"),
    "gist": (beside_llmlingua.gist, "data"),
    "loading": (beside_allennlp.loading, "allennlp_python"),
    "start": (beside_allennlp.start, "allennlp_python"),
}
"""What measures each part, and the option that it needs."""


def spread(values: Sequence[float]) -> str:
    low, middle, high = (
        f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
        for value in (min(values), statistics.median(values), max(values))
    )
    return f"{middle} ({low} to {high})" if len(values) > 1 else middle


def line(row: Row, rate: float) -> str:
    ours, theirs = statistics.median(row.ours), statistics.median(row.theirs)
    ratio = theirs / ours if row.lower_is_better else ours / theirs
    share = f"{ours * row.operations / rate:.0%}" if row.operations else ""
    return f"| {row.work} | {spread(row.ours)} | {row.peer} | {spread(row.theirs)} | {ratio:.3g} | {share} |"


def measure(options: Options, device: torch.device, parts: list[str]) -> None:
    rate = matrix_rate(device, torch.bfloat16 if options.bfloat16 else torch.float32)
    precision = "each side's best precision" if options.bfloat16 else "float32"
    print(
        f"\nOn {device} in {precision}; matrix multiplication runs at {rate / 1e9:,.0f} billion operations a second.\n"
    )
    print(f"| Work | gistnlp | Peer | The peer's | Ratio | Share of the matrix rate |\n|{' --- |' * 6}")
    for part in parts:
        with tempfile.TemporaryDirectory() as folder:
            for row in PARTS[part][0](options, Path(folder)):
                print(line(row, rate), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=lambda text: Path(text).absolute())
    parser.add_argument("--allennlp-python", help="a Python that has AllenNLP 2.10.1")
    parser.add_argument("--opennmt-python", help="a Python that has OpenNMT-py 3.5.1")
    parser.add_argument("--parts", nargs="+", choices=list(PARTS), default=list(PARTS))
    parser.add_argument("--passes", type=int, default=3, help="how many are timed, after one to warm up")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--gpu", action="store_true", help="measure the generators on the first GPU, and nothing else")
    parser.add_argument("--dialogues", type=int, help="in a pass of the generators (default: 320, or 1,600 on a GPU)")
    options = parser.parse_args()
    parts, device = (["generators"], torch.device("cuda")) if options.gpu else (options.parts, torch.device("cpu"))
    for part in parts:
        if not getattr(options, needed := PARTS[part][1]):
            parser.error(f"the part `{part}` needs --{needed.replace('_', '-')}")
    torch.set_num_threads(options.threads)
    os.environ["OMP_NUM_THREADS"] = str(options.threads)  # For ONNX Runtime.
    options.dialogues = options.dialogues or (1600 if options.gpu else 320)
    options.bfloat16 = False
    measure(options, device, parts)
    if has_bfloat16(device):
        options.bfloat16 = True
        measure(options, device, [part for part in parts if part not in ("pretrained", "loading", "start")])


if __name__ == "__main__":
    main()
