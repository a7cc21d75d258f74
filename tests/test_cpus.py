import os
import subprocess
import sys
from pathlib import Path

import pytest

from gistnlp import cpus


@pytest.mark.parametrize(
    ("membership", "files", "threads"),
    [
        ("0::/", {"cpu.max": "150000 100000\n"}, 2),
        ("0::/", {"cpu.max": "max 100000\n"}, 64),
        ("0::/pod/box", {"pod/cpu.max": "300000 100000", "pod/box/cpu.max": "800000 100000"}, 3),
        ("4:cpu,cpuacct:/docker/1\n0::/", {"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
        ("4:cpu:/", {"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 64),
    ],
)
def test_threads_keep_to_a_containers_quota(monkeypatch, membership, files, threads):
    for name, text in (files | {"membership": membership}).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    monkeypatch.setattr(cpus, "_CGROUPS", Path())
    monkeypatch.setattr(cpus, "_MEMBERSHIP", Path("membership"))
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: range(64), raising=False)
    monkeypatch.delenv("OMP_NUM_THREADS")
    assert cpus.thread_count() == threads


FORKING = """
import os, signal, sys
from gistnlp import Gist
from gistnlp.gist.scoring import network

network.thread_count = lambda: 3
cut = lambda: [Gist.load().compress("It rains. It costs nine euros.", words=4, question=one) for one in (None, "Cost?")]
expected = cut()
for uses_it in (False, True):
    if not os.fork():
        signal.alarm(30)
        sys.exit(uses_it and cut() != expected)
    assert os.wait()[1] == 0
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_works_and_exits():
    subprocess.run([sys.executable, "-c", FORKING], check=True)
