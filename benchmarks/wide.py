"""Every command, the Python API and the server, on a small and a large input, each beside its peer or its floor.

    python benchmarks/wide.py DATA RUNS [--jobs NAME...] [--sizes small large] [--yake-python PEER/bin/python]

DATA holds the folders cnndm, visdial, dialogsum, openqa, reviews and fdu-mtl. A time is a whole process's CPU seconds
on one thread, start-up included. A floor is the import of ONNX Runtime and the time inside it, or else the import of
torch and the job's matrix multiplications at the machine's rate. Later jobs use the `train` jobs' runs.
"""

import argparse
import functools
import json
import resource
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

import torch
from _speed.common import HERE, Options, matrix_rate, run
from _speed.jobs import GISTNLP, SIZES, Job, jobs


def cpu_seconds(command: Sequence[object], options: Options) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(command, options, {"GISTNLP_CACHE": options.fresh_cache()})
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def floor(job: Job, path: Path, options: Options) -> float:
    """The job is run once more, to count its work. The count is kept in `path`."""
    if not path.exists():
        output = run([sys.executable, HERE / "as_counted.py", job.library, *job.command[len(GISTNLP) :]], options)[0]
        path.write_text(output.splitlines()[-1])
    counted = json.loads(path.read_text())
    return options.importing(job.library) + counted["seconds"] + counted["operations"] / options.rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("data", "runs"):
        parser.add_argument(name, type=lambda text: Path(text).absolute())
    parser.add_argument("--jobs", nargs="+", metavar="NAME", help="the starts of the jobs' names; by default, all")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument("--yake-python", default=sys.executable, help="a Python that has yake")
    options = parser.parse_args(namespace=argparse.Namespace(threads=1, gpu=False))
    torch.set_num_threads(1)
    options.rate = matrix_rate(torch.device("cpu"), torch.float32)
    options.fresh_cache = functools.partial(emptied, options.runs / "cache")
    options.importing = functools.cache(lambda name: cpu_seconds([sys.executable, "-c", f"import {name}"], options))
    print(f"Matrix multiplication runs at {options.rate / 1e9:,.0f} billion operations a second.\n")
    print(f"| Job | Input | gistnlp | Beside | Its seconds | Ratio |\n|{' --- |' * 6}")
    for size in options.sizes:
        for job in jobs(options, size):
            if options.jobs and not job.name.startswith(tuple(options.jobs)):
                continue
            ours = cpu_seconds(job.command, options)
            counts = options.runs / size / f"{job.name}.json"
            theirs = cpu_seconds(job.peer_command, options) if job.peer_command else floor(job, counts, options)
            cells = [job.name, job.input, f"{ours:.2f}", job.peer, f"{theirs:.2f}", f"{theirs / ours:.2f}"]
            print(f"| {' | '.join(cells)} |", flush=True)


def emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    return folder


if __name__ == "__main__":
    main()
