"""Opening a detector."""

import functools
from pathlib import Path
from typing import Any

from gistnlp.gist._scorer import Scorer, ScorerLoader
from gistnlp.paths import StrPath


def load_scorer(location: StrPath, cuda_device: int | None = None) -> Scorer:
    """The detector in an exported file or a training archive."""
    return ScorerLoader.by_name("archive")(location, cuda_device)


def as_scorer(detector: Any) -> Scorer:
    """A `Scorer` as it is, or the one for a loaded archive."""
    return detector if hasattr(detector, "reads_question") else load_scorer(detector)


@functools.cache
def bundled_scorer(reads_question: bool) -> Scorer:
    """One of the two detectors that ship with gistnlp. It is loaded on first use."""
    return load_scorer(Path(__file__).parent.parent / "models" / "detector.tar.gz", -1)
