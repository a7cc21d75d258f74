"""Writing a detector as one ONNX file, for use without torch."""

import logging
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch

from gistnlp.archive import load_archive
from gistnlp.config import Overrides
from gistnlp.documents import Document
from gistnlp.errors import ConfigurationError
from gistnlp.gist import Scorer
from gistnlp.gist.scoring.cross_encoder import CrossEncoderScorer
from gistnlp.gist.scoring.exported import described_file
from gistnlp.gist.scoring.loading import exported_scorer
from gistnlp.gist.scoring.network import Network, OnnxNetwork
from gistnlp.gist.scoring.scored_text import logit
from gistnlp.inference.cross_encoders import load_cross_encoder
from gistnlp.inference.scorers import detector_in
from gistnlp.models.detectors.detector import Export
from gistnlp.paths import StrPath, atomic, is_hub_model, resolve

logger = logging.getLogger(__name__)

_OPSET = 17
_TOLERANCE = 1e-4
_INT8_ERROR = 0.15
"""The root mean square error that int8 may add to the logits, as a share of their standard deviation."""
_QUESTION = "What will the new ferries cost?"


def export(archive: StrPath, output_file: StrPath, overrides: Overrides = None) -> None:
    """Write a detector, or a cross-encoder of the hub, as a file that `Gist.load` opens without torch.

    Nothing is written unless the file scores sample texts as the original does. A transformer is then
    quantised to int8, unless that changes its scores too much.

    Args:
        archive: A detector's `model.tar.gz`, run folder or URL; or a cross-encoder's name on the hub, or its folder.
        output_file: Where to write.
        overrides: Changes to the archive's model or reader.
    """
    if is_hub_model(archive) and overrides:
        raise ConfigurationError("--overrides changes a trained detector. Leave it out for a model of the hub.")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "network.onnx")
        contents = _of_cross_encoder(archive, path) if is_hub_model(archive) else _of_detector(archive, overrides, path)
    with atomic(Path(output_file)) as partial:
        partial.write_bytes(contents)


def _of_detector(archive: StrPath, overrides: Overrides, path: Path) -> bytes:
    loaded = load_archive(archive, overrides, cuda_device=-1)
    detector = detector_in(loaded)
    with _exporting(archive, "archive"):
        plan = detector.export(loaded.dataset_reader)
        _trace(plan, path)
        exported = exported_scorer(_described(plan, path), "The ONNX model")
        _compare(exported, detector.scorer(loaded.dataset_reader))
        if plan.quantised:
            _quantise(path, small := path.with_name("int8.onnx"), plan.quantised)
            found = _sample_evidence(exported_scorer(_described(plan, small), "The int8 model", is_alone=True))
            wanted = _sample_evidence(exported_scorer(_described(plan, path), "The ONNX model", is_alone=True))
            path = small if _is_close(archive, found, wanted) else path
    return _described(plan, path)


def _of_cross_encoder(name: StrPath, path: Path) -> bytes:
    original, module = load_cross_encoder(name, cuda_device=-1)
    axes = {"ids": {1: "length"}, "types": {1: "length"}}
    plan = Export(
        kind="cross_encoder",
        description=original.description,
        module=module,
        example_inputs=original.inputs(_QUESTION, "They cost nine million."),
        output_names=["logits"],
        dynamic_axes=axes,
    )
    with _exporting(name, "model"):
        _trace(plan, path)
        wanted = _sample_logits(original, OnnxNetwork(path.read_bytes()))
        if not np.allclose(wanted, _sample_logits(original, original.network), _TOLERANCE, 10 * _TOLERANCE):
            raise ConfigurationError("its scores in ONNX differ from torch's")
        _quantise(path, small := path.with_name("int8.onnx"))
        found = _sample_logits(original, OnnxNetwork(small.read_bytes()))
    return _described(plan, small if _is_close(name, found, wanted) else path)


def _is_close(name: StrPath, in_int8: np.ndarray, wanted: np.ndarray) -> bool:
    if not (is_close := np.sqrt(np.mean((in_int8 - wanted) ** 2)) <= _INT8_ERROR * wanted.std()):
        logger.warning("In int8, %s scores too differently, so it is written in float32.", name)
    return bool(is_close)


def _quantise(source: Path, target: Path, part: str | None = None) -> None:
    """All of a network, or only the linear layers and the word embeddings of the module that `part` names."""
    import onnx
    from onnxruntime.quantization import quantize_dynamic

    chosen = [  # With none chosen, every node is quantised.
        node.name
        for node in (onnx.load(source).graph.node if part else ())
        if node.name.startswith(f"/{part}/") and (node.op_type == "MatMul" or "word_embeddings" in node.name)
    ]
    # It logs advice to the root logger, which would give itself a handler and then repeat every message of ours.
    logging.root.addHandler(handler := logging.NullHandler())
    try:  # Weights of 7 bits keep the sums from overflowing on processors without VNNI.
        quantize_dynamic(source, target, per_channel=True, reduce_range=True, nodes_to_quantize=chosen)
    finally:
        logging.root.removeHandler(handler)


def _sample_evidence(scorer: Scorer) -> np.ndarray:
    """The logits of a page's sentences, for a question that it answers and one that it does not."""
    page = [Document.from_text(resolve("sample:texts/ferry.txt").read_text(encoding="utf-8"))]
    questions = (_QUESTION, "When was the town founded?")
    return logit(np.concatenate([scorer.score(page, question)[0].sentence_scores for question in questions]))


def _sample_logits(scorer: CrossEncoderScorer, network: Network) -> np.ndarray:
    """For texts of many lengths, of which some answer the question."""
    page = Document.from_text(resolve("sample:texts/ferry.txt").read_text(encoding="utf-8"))
    texts = ["A", page.text, "The new ferries will cost nine million.", *(page.shown(*one) for one in page.sentences)]
    return np.array([network(scorer.inputs(_QUESTION, text))["logits"][0] for text in texts])


def _described(plan: Export, path: Path) -> bytes:
    return described_file(path.read_bytes(), plan.kind, plan.description)


@contextmanager
def _exporting(name: StrPath, kind: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # A user's own module can raise anything when it is traced.
        cause = str(error).partition("\n")[0] or repr(error)
        raise ConfigurationError(
            f"{name} cannot be exported: {cause.rstrip('.')}. With torch, the {kind} itself works as --model."
        ) from error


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
