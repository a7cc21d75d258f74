"""All that needs a GPU: its tests, `dial2desc` with and without `trainer.compile`, and the speed beside OpenNMT-py.

    python benchmarks/gpu.py DATA RUNS [--opennmt-python PEER/bin/python] [-o OVERRIDES]

DATA holds the folder visdial. A part that fails does not stop the others, and a second run resumes the training.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).absolute().parents[1]


def succeeds(*arguments: object) -> bool:
    return subprocess.call([sys.executable, *map(str, arguments)], cwd=ROOT) == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("data", "runs"):
        parser.add_argument(name, type=lambda text: Path(text).absolute())
    parser.add_argument("--opennmt-python", help="a Python that has OpenNMT-py 3.5.1")
    parser.add_argument("-o", "--overrides", type=json.loads, default={}, help="for both runs of dial2desc, in JSON")
    options = parser.parse_args()
    results, rows = [succeeds("-m", "pytest", "-q", "-m", "gpu", "tests/test_gpu.py")], []
    for name, compiles in (("eager", False), ("compiled", True)):
        settings = {"trainer.cuda_device": 0, "trainer.use_amp": True, "trainer.compile": compiles} | options.overrides
        folder = options.runs / name
        command = ["-m", "gistnlp", "train", "dial2desc", "--data", options.data / "visdial", "-s", folder, "--recover"]
        results.append(succeeds(*command, "-o", json.dumps(settings)))
        if results[-1]:
            metrics = json.loads((folder / "metrics.json").read_text())
            speed, seconds = metrics["training_tokens_per_second"], metrics["training_seconds"]
            rows.append(f"| {name} | {speed:,.0f} | {seconds:.0f} | {100 * metrics['test_cider']:.1f} |")
    if options.opennmt_python:
        results.append(
            succeeds("benchmarks/speed.py", options.data, "--gpu", "--opennmt-python", options.opennmt_python)
        )
    print(
        "\n| dial2desc | Tokens/s in the last epoch | Seconds of training | Test CIDEr |",
        f"|{' --- |' * 4}",
        *rows,
        sep="\n",
    )
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
