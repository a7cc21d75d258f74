"""What the benchmarks that train several models share."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import gistnlp
from gistnlp.archive import load_archive, save_archive
from gistnlp.commands import keep_freed_memory

STUDENT = "bundled:student"
STUDENT_SYSTEMS: dict[str, dict[str, Any]] = {
    "untrained": {"type": "untrained"},  # The paper's +NP: the student's architecture without its knowledge.
    "student": {"type": "detector", "trainable": False},
    "fine-tuned student": {"type": "detector", "trainable": True},
}


def trained(config: Any, folder: Path, overrides: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """The metrics of the run in `folder`, which is started or resumed if it has not ended."""
    keep_freed_memory()
    if not (folder / "metrics.json").exists():
        gistnlp.train(config, folder, overrides=overrides, recover=True)
        (folder / "checkpoint.safetensors").unlink()
    return json.loads((folder / "metrics.json").read_text())


def bundle(run: Path, path: Path) -> None:
    """Write a run's archive as the bundled ones are: in float16, and without the paths of this machine."""
    archive = load_archive(run, cuda_device=-1)

    def portable(node: Any) -> Any:
        if isinstance(node, dict):
            return {key: portable(value) for key, value in node.items()}
        return (
            "/".join(["data", *Path(node).parts[-2:]]) if isinstance(node, str) and Path(node).is_absolute() else node
        )

    save_archive(path, archive.model, portable(archive.config), half=True)


def seeded(seed: int) -> dict[str, int]:
    """The overrides that give a run this seed."""
    return dict.fromkeys(("random_seed", "numpy_seed", "pytorch_seed"), seed)


def student_source(archive: str, system: str = "student") -> dict[str, Any]:
    """The settings of a gist source that uses a student."""
    return STUDENT_SYSTEMS[system] | {"archive_file": archive if archive == STUDENT else str(Path(archive).absolute())}


def paired_interval(first: Sequence[float], second: Sequence[float]) -> tuple[float, float, float]:
    """The mean of `first - second` over the same items, and the ends of its 95% bootstrap interval."""
    differences = np.subtract(first, second, dtype=float)
    random = np.random.default_rng(0)
    means = [random.choice(differences, len(differences)).mean() for _ in range(5000)]
    low, high = np.quantile(means, [0.025, 0.975])
    return float(differences.mean()), float(low), float(high)
