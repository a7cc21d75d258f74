"""`Gist`: the Python API for scoring and shortening text."""

import logging
import re
import reprlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, get_args, overload

from gistnlp.documents import Document
from gistnlp.errors import ConfigurationError, DataError
from gistnlp.gist.key_phrases import keywords
from gistnlp.gist.question import checked_question, is_foreign_question, is_plainly_not_english
from gistnlp.gist.scoring.loading import as_scorer, bundled_scorer, load_scorer
from gistnlp.gist.scoring.scored_text import ScoredText
from gistnlp.gist.scoring.scorer import Scorer
from gistnlp.gist.selection.budget import Budget
from gistnlp.gist.selection.compression import Unit
from gistnlp.gist.selection.result import Selection, select
from gistnlp.paths import StrPath

if TYPE_CHECKING:
    from gistnlp.archive import Archive

logger = logging.getLogger(__name__)

MAX_CHARACTERS = 50_000_000

Pattern = str | re.Pattern[str]
Source = str | Document
Scores = dict[str, list[dict[str, Any]]]


class Gist:
    """Scores, shortens and finds the key phrases of English text. Make one with `Gist.load()`.

    A text is a string or a `Document`. Given a list of texts, `score`, `compress` and `keywords` return a list.

    Args:
        archive: A `Scorer`, or a loaded archive of a detector, to use in place of the bundled detector of its kind.
    """

    def __init__(self, archive: "Scorer | Archive | None" = None) -> None:
        self._own = None if archive is None else as_scorer(archive)

    @classmethod
    def load(cls, model: StrPath | None = None, cuda_device: int | None = None) -> "Gist":
        """Use the bundled detectors, or the one that `model` names.

        Args:
            model: A file from `gistnlp export`, or a training archive, which needs torch.
            cuda_device: Where a training archive runs: a GPU's number, or -1 for the CPU. Bundled and exported
                detectors always run on the CPU.
        """
        return cls(load_scorer(model, cuda_device) if model else None)

    @overload
    def score(self, text: Source, question: str | None = None) -> Scores: ...
    @overload
    def score(self, text: list[Source] | list[str], question: str | None = None) -> list[Scores]: ...
    def score(self, text: Any, question: str | None = None) -> Any:
        """Score a text. Returns `tokens: [{text, start, end, score}]` and `sentences: [{start, end, score}]`.

        Without a question, a score of 1 is average in a text of any length, and a sentence's score is the mean of its
        tokens'. With one, a sentence's score is the probability that it is evidence. A token's is from 0 to that
        of its sentence, and highest where the answer is likely to be.
        """
        if isinstance(text, list | tuple):
            return [self.score(one, question) for one in text]
        (scored,) = self.scored([text], question)
        tokens = zip(*scored.spans.T.tolist(), scored.scores.round(6).tolist(), strict=True)
        sentences = zip(scored.sentences, scored.sentence_scores.round(6).tolist(), strict=True)
        source = scored.text
        shared: dict[str, str] = {}  # Equal tokens share one string, which saves memory on a long text.
        return {
            "tokens": [
                {"text": shared.setdefault(word := source[start:end], word), "start": start, "end": end, "score": score}
                for start, end, score in tokens
            ],
            "sentences": [{"start": start, "end": end, "score": score} for (start, end), score in sentences],
        }

    @overload
    def compress(self, text: Source, *arguments: Any, **options: Any) -> str: ...
    @overload
    def compress(self, text: list[Source] | list[str], *arguments: Any, **options: Any) -> list[str]: ...
    def compress(self, text: Any, *arguments: Any, **options: Any) -> Any:
        """Shorten `text` to its most important parts, verbatim and in order. The other arguments are `select`'s.

        Each text of a list gets the whole budget. To share one budget among them, call `select`.
        """
        if isinstance(text, list | tuple):
            return [self.select([one], *arguments, **options).text for one in text]
        return self.select([text], *arguments, **options).text

    def select(
        self,
        documents: Source | Sequence[Source],
        words: int | None = None,
        ratio: float | None = None,
        unit: Unit = "auto",
        keep: Pattern | Sequence[Pattern] = (),
        *,
        question: str | None = None,
        tokens: int | None = None,
        threshold: float | None = None,
        tokenizer: StrPath | None = None,
    ) -> Selection:
        """Select the best parts of the documents under one shared budget.

        Give exactly one of `words`, `tokens`, `ratio` and `threshold`.

        Args:
            documents: What to shorten.
            words: The maximum number of words to keep. Words are separated by white space.
            ratio: The fraction of the words to keep, rounded down.
            unit: `sentence` keeps whole sentences, and `word` single words. `auto` keeps sentences, and adds clauses if
                sentences alone would leave much of the budget unused.
            keep: Regular expressions whose matches are always kept.
            question: Keep what answers this, rather than what matters in general.
            tokens: The maximum number of tokens in the result, separators included.
            threshold: Keep each sentence whose probability of being evidence is at least this. It needs a question.
            tokenizer: The tokenizer that counts `tokens`: a name on the Hugging Face hub, or a tokenizer.json. By
                default, the bundled detector's.
        """
        budget = Budget(words, tokens, ratio, threshold, None if tokenizer is None else str(tokenizer))
        if unit not in get_args(Unit):
            raise ConfigurationError(f"unit is {unit!r}. Choose from: {', '.join(get_args(Unit))}.")
        try:
            listed = [keep] if isinstance(keep, str | re.Pattern) else keep
            patterns = [re.compile(one) if isinstance(one, str) else one for one in listed]
        except re.error as error:
            raise ConfigurationError(f"keep: {error.pattern!r} is not a regular expression: {error}.") from error
        if threshold is not None and checked_question(question) is None:
            raise ConfigurationError("threshold needs a question. Give one, or use a budget of words, tokens or ratio.")
        scored = self.scored(documents if isinstance(documents, list | tuple) else [documents], question)
        selection = select(scored, budget, unit, patterns)
        if selection.original_size and not selection.text and threshold is None:
            size = f"{budget.limit(selection.original_size)} {'words' if tokens is None else 'tokens'}"
            hint = " Use the unit `auto` or `word`." if unit == "sentence" else ""
            logger.warning("Nothing fits in a budget of %s.%s", size, hint)
        return selection

    @overload
    def keywords(self, text: Source, top: int = 10) -> list[str]: ...
    @overload
    def keywords(self, text: list[Source] | list[str], top: int = 10) -> list[list[str]]: ...
    def keywords(self, text: Any, top: int = 10) -> Any:
        """The `top` key phrases, best first, as the text spells them."""
        if top < 0:
            raise ConfigurationError(f"top is {top}. It must be 0 or more.")
        if isinstance(text, list | tuple):
            return [self.keywords(one, top) for one in text]
        return keywords(self.scored([text])[0], top)

    def scored(self, texts: Sequence[Any], question: str | None = None) -> list[ScoredText]:
        """The scores as arrays, for code that builds on them. With a question, scores are comparable across texts."""
        question, documents = checked_question(question), list(map(_document, texts))
        if question and is_foreign_question(question):
            logger.warning("The question does not look like English, the only language that the detector knows.")
        if is_plainly_not_english(max((document.text for document in documents), key=len, default="")):
            logger.warning("This does not look like English, which is all that the detector knows. Trust it less.")
        return self._scorer(question is not None).score(documents, question)

    def _scorer(self, reads_question: bool) -> Scorer:
        if self._own and self._own.reads_question == reads_question:
            return self._own
        if self._own and reads_question:
            raise ConfigurationError(
                "This detector cannot read a question. Leave out the question, or leave out the model to use the "
                "bundled one that can."
            )
        return bundled_scorer(reads_question)


def _document(source: object) -> Document:
    if not isinstance(source, str | Document):
        raise DataError(f"Expected text, got {reprlib.repr(source)}.")
    if (length := len(source if isinstance(source, str) else source.text)) > MAX_CHARACTERS:
        raise DataError(f"The text has {length:,} characters, and the limit is {MAX_CHARACTERS:,}. Split it.")
    return Document.from_text(source) if isinstance(source, str) else source
