"""Writing a detector as one ONNX file, for use without torch."""

import tempfile
import warnings
from pathlib import Path

import numpy as np
import torch

from gistnlp.archive import load_archive
from gistnlp.config import Overrides
from gistnlp.documents import Document
from gistnlp.errors import ConfigurationError
from gistnlp.gist import Scorer
from gistnlp.gist.scoring.exported import described_file
from gistnlp.gist.scoring.loading import exported_scorer
from gistnlp.inference.scorers import detector_in
from gistnlp.models.detectors.detector import Export
from gistnlp.paths import StrPath, atomic, resolve

_OPSET = 17
_TOLERANCE = 1e-4
_QUESTION = "What will the new ferries cost?"


def export(archive: StrPath, output_file: StrPath, overrides: Overrides = None) -> None:
    """Write a detector as a file that `Gist.load` opens without torch.

    Nothing is written unless the file scores sample texts within 1e-4 of the archive.

    Args:
        archive: A detector's `model.tar.gz`, run folder or URL.
        output_file: Where to write.
        overrides: Changes to the archive's model or reader.
    """
    loaded = load_archive(archive, overrides, cuda_device=-1)
    detector = detector_in(loaded)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "network.onnx")
        try:
            plan = detector.export(loaded.dataset_reader)
            _trace(plan, path)
            contents = described_file(path.read_bytes(), plan.kind, plan.description)
            _compare(exported_scorer(contents, "The ONNX model"), detector.scorer(loaded.dataset_reader))
        except Exception as error:  # A user's own module can raise anything when it is traced.
            cause = str(error).partition("\n")[0] or repr(error)
            raise ConfigurationError(
                f"{archive} cannot be exported: {cause.rstrip('.')}. With torch, the archive itself works as --model."
            ) from error
        if plan.finish:
            plan.finish(path)
            contents = described_file(path.read_bytes(), plan.kind, plan.description)
    with atomic(Path(output_file)) as partial:
        partial.write_bytes(contents)


def _trace(plan: Export, path: Path) -> None:
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")  # The tracer warns of what may go wrong; `_compare` finds what did.
        torch.onnx.export(
            plan.module.eval(),
            tuple(map(torch.from_numpy, plan.example_inputs.values())),
            path,
            input_names=list(plan.example_inputs),
            output_names=list(plan.output_names),
            dynamic_axes=dict(plan.dynamic_axes),
            opset_version=_OPSET,
            dynamo=False,
        )


def _compare(exported: Scorer, original: Scorer) -> None:
    """A trace can hold the example's shapes or values as constants, so it is tried on texts of other lengths."""
    page = resolve("sample:texts/ferry.txt").read_text(encoding="utf-8")
    documents = [Document.from_text(text) for text in ("A", "It is 9 km to İzmir.", page, page * 4)]
    question = _QUESTION if original.reads_question else None
    for found, wanted in zip(exported.score(documents, question), original.score(documents, question), strict=True):
        for ours, theirs in ((found.scores, wanted.scores), (found.sentence_scores, wanted.sentence_scores)):
            if not np.allclose(ours, theirs, rtol=_TOLERANCE, atol=_TOLERANCE):
                raise ConfigurationError(
                    f"its scores in ONNX differ from torch's by {np.abs(ours - theirs).max():.2g}. One of its modules "
                    "reads the tokens' strings, or branches on a tensor"
                )
