"""Opening a detector, and choosing the scorers that go with it."""

import functools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from gistnlp.documents import Document
from gistnlp.errors import ArchiveError
from gistnlp.gist.scoring.composition import Cascade, for_any_document
from gistnlp.gist.scoring.cross_encoder import CrossEncoderScorer
from gistnlp.gist.scoring.evidence import EvidenceScorer
from gistnlp.gist.scoring.exported import read_file
from gistnlp.gist.scoring.frequency import FrequencyScorer
from gistnlp.gist.scoring.lexical import LexicalScorer
from gistnlp.gist.scoring.network import Network
from gistnlp.gist.scoring.scored_text import ScoredText, logit, sigmoid
from gistnlp.gist.scoring.scorer import ProseScorer, Scorer
from gistnlp.gist.scoring.words import WordScorer
from gistnlp.language import Language
from gistnlp.language.detection import is_latin
from gistnlp.paths import BUNDLED_FOLDER, StrPath, is_hub_model, resolve

_KINDS: dict[str, Callable[[Mapping[str, Any], Network], Scorer]] = {
    "words": WordScorer.from_description,
    "evidence": EvidenceScorer.from_description,
    "cross_encoder": CrossEncoderScorer.from_description,
}
"""For each kind of detector, what makes its `Scorer` from a description and a network."""

BUNDLED_FILES = {
    False: BUNDLED_FOLDER / "words.onnx",
    True: BUNDLED_FOLDER / "evidence.onnx",
}
"""The files of the bundled detectors. The key is whether the detector reads a question."""

_SUM_WEIGHT = 0.6
"""The sum of two logits that rest on the same matches is too sure of itself."""
_GZIP_START = b"\x1f\x8b"
_MAX_BYTES = 2 << 30  # The size limit of a protobuf, and so of an ONNX file.


def scorer_of(kind: str, description: Mapping[str, Any], network: Network) -> Scorer:
    """The `Scorer` of one kind of detector, on a network of ONNX Runtime or of torch."""
    return _KINDS[kind](description, network)


def exported_scorer(contents: bytes, name: str) -> Scorer:
    """Load a `Scorer` from the bytes of an exported file. `name` is used in error messages."""
    description, network = read_file(contents, name)
    if (kind := str(description.get("kind"))) not in _KINDS:
        raise ArchiveError(f"{name} holds a detector of the kind {kind!r}, which this gistnlp lacks. Upgrade it.")
    try:
        return scorer_of(kind, description, network)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise ArchiveError(f"{name} has a description that cannot be read: {error!r}. Export it again.") from error


def load_scorer(location: StrPath, cuda_device: int | None = None) -> Scorer:
    """The registered scorer of this name, the detector in an exported file or an archive, or a cross-encoder."""
    if (
        location not in ("archive", "cross_encoder")
        and location in Scorer.list_available()
        and not Path(location).exists()
    ):
        return Scorer.by_name(str(location))()
    scorer = _detector(location, cuda_device)
    return Cascade(bundled_scorer(True), scorer) if isinstance(scorer, CrossEncoderScorer) else for_any_document(scorer)


@functools.cache
def bundled_scorer(reads_question: bool) -> Scorer:
    """The default scorer, with a question or without one."""
    return for_any_document(_Bundled(reads_question), LexicalPrior() if reads_question else FrequencyScorer())


def bundled_tokenizer() -> Any:
    """The `tokenizers.Tokenizer` of the question-aware detector."""
    return _bundled_evidence().encoder.tokenizer


def _bundled_evidence() -> EvidenceScorer:
    scorer = bundled_detector(True)
    assert isinstance(scorer, EvidenceScorer)
    return scorer


@Scorer.register("prior")
class LexicalPrior(ProseScorer):
    """For prose in any registered language: the bundled detector without its transformer, on that language's stems."""

    def knows(self, language: str) -> bool:
        return language in Language.list_available()

    def score(self, documents: Sequence[Document], question: str | None = None) -> list[ScoredText]:
        results: dict[int, ScoredText] = {}
        for language in {one.rules for one in documents}:
            own = {index: one for index, one in enumerate(documents) if one.rules is language}
            results |= zip(own, self._in_language(list(own.values()), question or "", language), strict=True)
        return [results[index] for index in range(len(documents))]

    def _in_language(self, documents: list[Document], question: str, language: Language) -> list[ScoredText]:
        """In the Latin alphabet, `LexicalScorer` has a say, since it also matches the beginnings of compounds."""
        results = _bundled_evidence().prior(documents, question, language)
        if not is_latin(question):
            return results
        pairs = zip(results, LexicalScorer().score(documents, question), strict=True)
        sums = (logit(one.sentence_scores) + logit(other.sentence_scores) for one, other in pairs)
        return [ScoredText(one, evidence=sigmoid(_SUM_WEIGHT * own)) for one, own in zip(documents, sums, strict=True)]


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
