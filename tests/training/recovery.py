"""Kills real training processes at seeded random moments: `python -m tests.training.recovery [--kills 12]`.

Each run must end with the same archive, byte for byte, as one that was left alone.
"""

import argparse
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.systems import config_of

SIGNALS = [signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGINT]
RUNS = {  # A checkpoint every other iteration, so that many kills land while one is being written.
    "dial2desc": {"trainer.num_epochs": 3},
    "openqa_small": {f"trainer.stages.{stage}.num_epochs": 2 for stage in range(3)},
    "arae": {"trainer.num_epochs": 4},
}


def start(config, folder):
    """A process that has just begun to train."""
    command = [sys.executable, "-m", "gistnlp", "train", str(config), "-s", str(folder), "--recover"]
    process = subprocess.Popen(
        command,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job ignores it.
    )
    lines = []
    for line in process.stderr:
        lines.append(line)
        if "no checkpoint yet" in line or line.startswith("Resuming"):
            return process, line.strip()
    raise AssertionError("".join(lines))


def finish(config, folder):
    """Train to the end, and return how long that took."""
    process, started = start(config, folder)[0], time.monotonic()
    errors = process.communicate()[1]
    assert process.returncode == 0, errors
    return time.monotonic() - started


def kill_and_recover(system, folder, kills, records, seed=0):
    """Yield a line for each kill that hit a running process. A run that ends too soon is checked, and begun again."""
    config, generator = folder / "config.json", random.Random(f"{system} {seed}")
    saving = {"trainer.checkpointer": {"save_every_num_batches": 2}}
    config.write_text(json.dumps(config_of(system, records=records, **RUNS[system] | saving)))
    seconds = finish(config, folder / "unbroken")
    expected, attempt, left = (folder / "unbroken" / "model.tar.gz").read_bytes(), 0, kills
    while left:
        run, number = folder / str(attempt), generator.choice(SIGNALS)
        process, resumed = start(config, run)
        time.sleep(generator.uniform(0, min(0.8, 4 / kills) * seconds))  # So that the kills reach every stage.
        process.send_signal(number)
        errors = process.communicate()[1]
        if (run / "metrics.json").exists():
            attempt += 1
        else:
            assert process.returncode == (-number if number == signal.SIGKILL else 128 + number), errors
            assert number == signal.SIGKILL or "To go on: gistnlp train" in errors, errors
            left -= 1
            yield f"{system}: {number.name}. {resumed.replace(str(run), 'The folder')}"
    finish(config, run)
    for number in range(attempt + 1):
        assert (folder / str(number) / "model.tar.gz").read_bytes() == expected, f"{system} ended with other bytes"
        assert not list((folder / str(number)).glob("*.partial"))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=12, help="for each model")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--systems", nargs="+", choices=list(RUNS), default=list(RUNS))
    options = parser.parse_args()
    for system in options.systems:
        with tempfile.TemporaryDirectory() as folder:
            for line in kill_and_recover(system, Path(folder), options.kills, 200, options.seed):
                print(line, flush=True)
        print(f"{system}: the same bytes after {options.kills} kills.", flush=True)


if __name__ == "__main__":
    main()
