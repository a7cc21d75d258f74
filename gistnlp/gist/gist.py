"""`Gist`: the Python API for scoring and shortening text."""

import logging
import reprlib
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar, overload

from gistnlp.documents import Document
from gistnlp.errors import ConfigurationError, DataError
from gistnlp.gist.key_phrases import keywords
from gistnlp.gist.scoring.loading import bundled_scorer, load_scorer
from gistnlp.gist.scoring.scored_text import ScoredText
from gistnlp.gist.scoring.scorer import Scorer
from gistnlp.gist.selection.result import Selection, select
from gistnlp.language import detect_language
from gistnlp.options import CutOptions, Pattern, Unit, checked_question
from gistnlp.paths import StrPath

logger = logging.getLogger(__name__)

Text = str | Document
Scores = dict[str, Any]
_Strings = TypeVar("_Strings", str, list[str])


class Gist:
    """Scores, shortens and finds the key phrases of texts. Make one with `Gist.load()`.

    A text is a string or a `Document`. Given a list of texts, `score`, `compress` and `keywords` return a list.
    These and `select` log their warnings; `scored` and `cut` only return them.

    Args:
        scorer: A `Scorer`, or a loaded archive of a detector. It scores every text, in place of the bundled scorers.
    """

    def __init__(self, scorer: Scorer | Any = None) -> None:
        self._own = scorer if scorer is None or isinstance(scorer, Scorer) else Scorer.by_name("archive")(scorer)

    @classmethod
    def load(cls, model: StrPath | None = None, cuda_device: int | None = None) -> "Gist":
        """Use the bundled detectors, or the one that `model` names.

        Args:
            model: A file from `gistnlp export`, a registered scorer's name or, with torch, a training archive or a
                cross-encoder of the Hugging Face hub.
            cuda_device: Where a training archive runs: a GPU's number, or -1 for the CPU. Bundled and exported
                detectors always run on the CPU.
        """
        return cls(load_scorer(model, cuda_device) if model else None)

    @property
    def is_bundled(self) -> bool:
        """Whether it has no scorer but the default ones."""
        return self._own is None

    @overload
    def score(self, text: Text, question: str | None = None) -> Scores: ...
    @overload
    def score(self, text: list[Text] | list[str], question: str | None = None) -> list[Scores]: ...
    def score(self, text: Any, question: str | None = None) -> Any:
        """Score a text. Returns `tokens: [{text, start, end, score}]` and `sentences: [{start, end, score}]`.

        Without a question, a score of 1 is average in a text of any length, and a sentence's score is the mean of its
        tokens'. With one, a sentence's score is the probability that it is evidence. A token's is from 0 to that
        of its sentence, and highest where the answer is likely to be. If there are `warnings`, it has those too.
        """
        if isinstance(text, list | tuple):
            return [self.score(one, question) for one in text]
        (scored,) = self.scored([text], question)
        _log(scored.warnings)
        return scored.as_record()

    def compress(
        self,
        text: _Strings | Document,
        words: int | None = None,
        ratio: float | None = None,
        unit: Unit = "auto",
        keep: Pattern | Sequence[Pattern] = (),
        *,
        question: str | None = None,
        tokens: int | None = None,
        threshold: float | None = None,
        at_least: int | None = None,
        tokenizer: StrPath | None = None,
        input_format: str | None = None,
        language: str | None = None,
    ) -> _Strings:
        """Shorten `text` to its most important parts, verbatim and in order, with a mark for each gap.

        Each text of a list gets the whole budget. To share one budget among them, call `select`. `CutOptions` describes
        the other arguments.
        """
        options, is_list = CutOptions.among(locals()), isinstance(text, list | tuple)
        kept: Any = [_logged(self.cut([one], options)).text for one in _listed(text)]
        return kept if is_list else kept[0]

    def select(
        self,
        documents: Text | Sequence[Text],
        words: int | None = None,
        ratio: float | None = None,
        unit: Unit = "auto",
        keep: Pattern | Sequence[Pattern] = (),
        *,
        question: str | None = None,
        tokens: int | None = None,
        threshold: float | None = None,
        at_least: int | None = None,
        tokenizer: StrPath | None = None,
        input_format: str | None = None,
        language: str | None = None,
    ) -> Selection:
        """Select the best parts of the documents under one shared budget. `CutOptions` describes the options."""
        return _logged(self.cut(_listed(documents), CutOptions.among(locals())))

    def cut(self, texts: Sequence[Text], options: CutOptions) -> Selection:
        """What `select` returns, for code that holds the options as one object."""
        if options.threshold is not None and options.question is None:
            raise ConfigurationError("threshold needs a question. Give one, or use only words, tokens or ratio.")
        documents = [_document(one, options.input_format, options.language) for one in texts]
        return select(self.scored(documents, options.question), options)

    @overload
    def keywords(self, text: Text, top: int = 10) -> list[str]: ...
    @overload
    def keywords(self, text: list[Text] | list[str], top: int = 10) -> list[list[str]]: ...
    def keywords(self, text: Any, top: int = 10) -> Any:
        """The `top` key phrases, best first, as the text spells them."""
        if top < 0:
            raise ConfigurationError(f"top is {top}. It must be 0 or more.")
        if isinstance(text, list | tuple):
            return [self.keywords(one, top) for one in text]
        (scored,) = self.scored([text])
        _log(scored.warnings)
        return keywords(scored, top)

    def scored(self, texts: Sequence[Text], question: str | None = None) -> list[ScoredText]:
        """The scores as arrays, for code that builds on them. With a question, scores are comparable across texts."""
        question, documents = checked_question(question), list(map(_document, texts))
        scorer = self._scorer(question is not None)
        results = scorer.score(documents, question)
        known = " or ".join("English" if code == "en" else repr(code) for code in scorer.languages or ())
        for one in results:
            if one.document.is_prose and not scorer.knows(one.document.language or "en"):
                one.warnings.append(
                    f"This does not look like {known}, which is all that the detector knows. Trust it less."
                )
        is_read = any((one.language or "en") in (scorer.languages or ()) for one in documents)
        languages = {*(scorer.languages or ()), *(one.language for one in documents)}
        if is_read and question and detect_language(question) not in languages:
            results[0].warnings.append(
                f"The question does not look like {known}, which is all that the detector knows."
            )
        return results

    def _scorer(self, reads_question: bool) -> Scorer:
        if self._own and self._own.reads_question == reads_question:
            return self._own
        if self._own and reads_question:
            raise ConfigurationError(
                "This detector cannot read a question. Leave out the question, or leave out the model to use the "
                "bundled one that can."
            )
        return bundled_scorer(reads_question)


def _listed(texts: Any) -> Sequence[Any]:
    return texts if isinstance(texts, list | tuple) else [texts]


def _document(text: object, input_format: str | None = None, language: str | None = None) -> Document:
    if not isinstance(text, str | Document):
        raise DataError(f"Expected text, got {reprlib.repr(text)}.")
    return Document.from_text(text, "", input_format, language) if isinstance(text, str) else text


def _logged(selection: Selection) -> Selection:
    _log(selection.warnings)
    return selection


def _log(warnings: Iterable[str]) -> None:
    for warning in warnings:
        logger.warning("%s", warning)
