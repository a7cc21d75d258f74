"""How many threads this process should run."""

import contextlib
import math
import os
from pathlib import Path

_CGROUPS, _MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def thread_count() -> int:
    """`OMP_NUM_THREADS`, but no more than the CPUs that this process may use, by its affinity and its quota."""
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    cpus = min(cpus, cpu_quota() or cpus)
    wanted = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return min(cpus, int(wanted) or cpus) if wanted.isdecimal() else cpus


def cpu_quota() -> int | None:
    """A container's limit in CPUs, rounded up: the least of the process's control group and its parents."""
    quotas = []
    with contextlib.suppress(OSError, ValueError):
        for _, controllers, group in (line.split(":", 2) for line in _MEMBERSHIP.read_text().splitlines()):
            if controllers and "cpu" not in controllers.split(","):
                continue
            names = ["cpu.cfs_quota_us", "cpu.cfs_period_us"] if controllers else ["cpu.max"]  # Version 1, or 2.
            for one in (Path(group), *Path(group).parents):
                folder = _CGROUPS / ("cpu" if controllers else "") / one.relative_to("/")
                with contextlib.suppress(OSError, ValueError):  # Without a limit, the quota is `max` or -1.
                    quota, period = map(int, " ".join((folder / name).read_text() for name in names).split())
                    quotas += [math.ceil(quota / period)] if quota > 0 else []
    return min(quotas, default=None)
