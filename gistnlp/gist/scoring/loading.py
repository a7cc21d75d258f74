"""Opening a detector, and choosing the scorers that go with it."""

import functools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from gistnlp.documents import Document
from gistnlp.errors import ArchiveError, DataError, suggest
from gistnlp.gist.scoring.composition import Cascade, for_any_document
from gistnlp.gist.scoring.cross_encoder import CrossEncoderScorer
from gistnlp.gist.scoring.evidence import EvidenceScorer, FastScorer
from gistnlp.gist.scoring.exported import description_in, read_file
from gistnlp.gist.scoring.frequency import FrequencyScorer
from gistnlp.gist.scoring.network import Network
from gistnlp.gist.scoring.scored_text import ScoredText
from gistnlp.gist.scoring.scorer import ProseScorer, Scorer
from gistnlp.gist.scoring.spelling import Respelling
from gistnlp.gist.scoring.vectors import WordVectors
from gistnlp.gist.scoring.words import WordScorer
from gistnlp.language import Language
from gistnlp.paths import BUNDLED_FOLDER, BUNDLED_PREFIX, StrPath, bundled_archives, is_hub_model, resolve


def _evidence_scorer(description: Mapping[str, Any], network: Network) -> Scorer:
    return EvidenceScorer.from_description(description, network, bundled_fast)


_KINDS: dict[str, Callable[[Mapping[str, Any], Network], Scorer]] = {
    "words": WordScorer.from_description,
    "fast": FastScorer.from_description,
    "evidence": _evidence_scorer,
    "cross_encoder": CrossEncoderScorer.from_description,
}
"""For each kind of detector, what makes its `Scorer` from a description and a network."""

BUNDLED_FILES = {
    False: BUNDLED_FOLDER / "words.onnx",
    True: BUNDLED_FOLDER / "evidence.onnx",
}
"""The files of the bundled detectors. The key is whether the detector reads a question."""

FAST_NAME, FAST_FILE = f"{BUNDLED_PREFIX}fast", BUNDLED_FOLDER / "fast.onnx"

_GZIP_START = b"\x1f\x8b"
_MAX_BYTES = 2 << 30  # The size limit of a protobuf, and so of an ONNX file.


def scorer_of(kind: str, description: Mapping[str, Any], network: Network) -> Scorer:
    """The `Scorer` of one kind of detector, on a network of ONNX Runtime or of torch."""
    return _KINDS[kind](description, network)


def exported_scorer(contents: bytes, name: str, is_alone: bool = False) -> Scorer:
    """Load a `Scorer` from the bytes of an exported file. `name` is used in error messages.

    If it `is_alone`, it does without the bundled first stage, so that no upgrade of gistnlp changes its scores.
    """
    description, network = read_file(contents, name)
    description |= {"first_stage": None} if is_alone else {}
    if (kind := str(description.get("kind"))) not in _KINDS:
        raise ArchiveError(f"{name} holds a detector of the kind {kind!r}, which this gistnlp lacks. Upgrade it.")
    try:
        return scorer_of(kind, description, network)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise ArchiveError(f"{name} has a description that cannot be read: {error!r}. Export it again.") from error


def load_scorer(location: StrPath, cuda_device: int | None = None) -> Scorer:
    """The registered scorer of this name, the detector in an exported file or an archive, or a cross-encoder."""
    if location in Scorer.list_available() and not Path(location).exists():
        if location == "fast":  # By itself, it would read logs as prose and correct no question.
            location = FAST_NAME
        elif location not in ("archive", "cross_encoder"):
            return Scorer.by_name(str(location))()
    if str(location).startswith(BUNDLED_PREFIX) and location not in (known := [FAST_NAME, *bundled_archives()]):
        raise DataError(f"There is no model called {location}. {suggest(str(location), known)}")
    scorer = _BundledFast() if location == FAST_NAME else _detector(location, cuda_device)
    if isinstance(scorer, CrossEncoderScorer):
        return Respelling(Cascade(for_any_document(_BundledFast()), scorer), _is_stem)
    return Respelling(for_any_document(scorer), _is_stem) if scorer.reads_question else for_any_document(scorer)


@functools.cache
def bundled_scorer(reads_question: bool) -> Scorer:
    """The default scorer, with a question or without one."""
    if reads_question:
        return Respelling(for_any_document(_Bundled(True), _BundledFast()), _is_stem)
    return for_any_document(_Bundled(False), FrequencyScorer())


def bundled_tokenizer() -> str:
    """The tokenizer of the question-aware detector, as the contents of a tokenizer.json."""
    return str(description_in(BUNDLED_FILES[True].read_bytes())["tokenizer"])


@functools.cache
def bundled_fast() -> FastScorer:
    """The detector that `bundled:fast` names, by itself."""
    scorer = _detector(FAST_FILE, None)
    assert isinstance(scorer, FastScorer)
    return scorer


def bundled_vectors() -> WordVectors:
    """The static word vectors of `bundled:fast`."""
    return bundled_fast().vectors


def _is_stem(stem: str) -> bool:
    return stem in bundled_vectors()


@Scorer.register("fast")
class _BundledFast(ProseScorer):
    """The detector `bundled:fast`, for prose in any registered language. It is loaded when it is first needed."""

    def knows(self, language: str) -> bool:
        return language in Language.registered()

    def score(self, documents: Sequence[Document], question: str | None = None) -> list[ScoredText]:
        return bundled_fast().score(documents, question)


class _Bundled(ProseScorer):
    """A detector that ships with gistnlp. It is loaded when there is first something for it to score."""

    languages = ("en",)

    def __init__(self, reads_question: bool) -> None:
        self.reads_question = reads_question

    def score(self, documents: Sequence[Document], question: str | None = None) -> list[ScoredText]:
        return bundled_detector(self.reads_question).score(documents, question)


@functools.cache
def bundled_detector(reads_question: bool) -> Scorer:
    """The word detector or the question-aware detector, by itself."""
    return _detector(BUNDLED_FILES[reads_question], None)


def _detector(location: StrPath, cuda_device: int | None) -> Scorer:
    """The contents decide whether it is an exported file or a training archive."""
    if is_hub_model(location):
        return Scorer.by_name("cross_encoder")(location, cuda_device)
    path = resolve(location)
    if not path.is_dir():
        with path.open("rb") as file:
            if not file.peek().startswith(_GZIP_START):
                if path.stat().st_size > _MAX_BYTES:
                    raise ArchiveError(f"{location} is not a detector: an exported one has under 2 GiB.")
                return exported_scorer(file.read(), str(location))
    return Scorer.by_name("archive")(location, cuda_device)
