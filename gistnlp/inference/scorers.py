"""Scoring with a detector's training archive, on torch."""

from gistnlp.archive import Archive, load_archive
from gistnlp.errors import ConfigurationError
from gistnlp.gist import Scorer
from gistnlp.models.detectors.detector import Detector
from gistnlp.paths import StrPath
from gistnlp.plugins import without_listed_plugins


def archive_scorer(source: StrPath | Archive, cuda_device: int | None) -> Scorer:
    """The `Scorer` of a detector's archive.

    Args:
        source: A `model.tar.gz`, a run folder, a URL, or an archive that is already loaded.
        cuda_device: A GPU's number, or -1 for the CPU. By default, a GPU if there is one.
    """
    with without_listed_plugins():  # A `Gist` runs no code of the working directory.
        archive = source if isinstance(source, Archive) else load_archive(source, cuda_device=cuda_device)
    return detector_in(archive).scorer(archive.dataset_reader)


def detector_in(archive: Archive) -> Detector:
    if not isinstance(archive.model, Detector):
        raise ConfigurationError(f"This needs a gist_detector, but the archive holds a {type(archive.model).__name__}.")
    return archive.model
