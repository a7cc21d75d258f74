"""The gist detector on any text."""

import itertools
import logging
import math
import re
import reprlib
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, get_args

import numpy as np
import torch

from gistnlp._paths import StrPath
from gistnlp.archive import Archive, load_archive
from gistnlp.data import Dataset
from gistnlp.data._english import STOP_WORDS, word_set
from gistnlp.errors import ConfigurationError, DataError
from gistnlp.inference import _compression, _keywords
from gistnlp.inference._scored_text import ScoredText
from gistnlp.models._gist_detector import GistDetector
from gistnlp.models._gist_sources import BUNDLED_DETECTOR

logger = logging.getLogger(__name__)

MAX_CHARACTERS = 50_000_000

Pattern = str | re.Pattern[str]


class Gist:
    """Scores, shortens and finds the key phrases of English text. Make one with `Gist.load()`."""

    def __init__(self, archive: Archive) -> None:
        if not isinstance(archive.model, GistDetector):
            raise ConfigurationError(
                f"This needs a gist_detector, but the archive holds a {type(archive.model).__name__}."
            )
        self._archive = archive

    @classmethod
    def load(cls, model: StrPath | None = None, cuda_device: int | None = None) -> "Gist":
        """Load the bundled detector, or the archive that `model` names."""
        return cls(load_archive(model or BUNDLED_DETECTOR, cuda_device=cuda_device))

    def score(self, text: str) -> dict[str, list[dict[str, Any]]]:
        """`tokens: [{text, start, end, score}]` and `sentences: [{start, end, score}]`.

        A score of 1 is average, in a text of any length. A sentence's score is the mean of its tokens'.
        """
        scored = self._scored(text)
        tokens = zip(*scored.spans.T.tolist(), scored.scores.round(6).tolist(), strict=True)
        sentences = zip(scored.sentences, scored.means(scored.sentences).round(6).tolist(), strict=True)
        return {
            "tokens": [
                {"text": text[start:end], "start": start, "end": end, "score": score} for start, end, score in tokens
            ],
            "sentences": [{"start": start, "end": end, "score": score} for (start, end), score in sentences],
        }

    def compress(
        self,
        text: str,
        words: int | None = None,
        ratio: float | None = None,
        unit: _compression.Unit = "auto",
        keep: Pattern | Sequence[Pattern] = (),
    ) -> str:
        """The most important part of `text`, in its own order and spelling.

        Args:
            text: What to shorten.
            words: The most words to keep. A word is what stands between white space.
            ratio: The same, as a share of the text's words, rounded down.
            unit: Keep whole `sentence`s, single `word`s, or for `auto` sentences and, where they would
                leave much of the budget unused, part of one.
            keep: Regular expressions whose matches are always kept.
        """
        if (words is None) == (ratio is None):
            raise ConfigurationError("Give a budget: either words or ratio, and not both.")
        if ratio is not None and not 0 <= ratio <= 1:
            raise ConfigurationError(f"ratio is {ratio}. It is the share to keep, from 0 to 1.")
        if words is not None and words < 0:
            raise ConfigurationError(f"words is {words}. It must be 0 or more.")
        if unit not in get_args(_compression.Unit):
            raise ConfigurationError(f"unit is {unit!r}. Choose from: {', '.join(get_args(_compression.Unit))}.")
        try:
            patterns = [re.compile(one) for one in ([keep] if isinstance(keep, str | re.Pattern) else keep)]
        except re.error as error:
            raise ConfigurationError(f"keep: {error.pattern!r} is not a regular expression: {error}.") from error
        scored = self._scored(text)
        # As a decimal fraction: in floating point, 0.29 * 100 is under 29.
        budget = math.floor(Fraction(str(ratio)) * len(scored.words) if words is None else words)
        shortened = _compression.compress(scored, budget, unit, patterns)
        if scored.words and not shortened:
            hint = " Use the unit `auto` or `word`." if unit == "sentence" else ""
            logger.warning("Nothing fits in a budget of %d words.%s", budget, hint)
        return shortened

    def keywords(self, text: str, top: int = 10) -> list[str]:
        """The `top` key phrases, best first, as the text spells them."""
        if top < 0:
            raise ConfigurationError(f"top is {top}. It must be 0 or more.")
        return _keywords.keywords(self._scored(text), top)

    def _scored(self, text: str) -> ScoredText:
        if not isinstance(text, str):
            raise DataError(f"Expected text, got {reprlib.repr(text)}.")
        if len(text) > MAX_CHARACTERS:
            raise DataError(f"The text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. Split it.")
        model, reader = self._archive.model, self._archive.dataset_reader
        found = reader.tokenizer.spans(text)
        tokens = reader.tokenizer._tokens_at(text, found)
        spans = np.fromiter(itertools.chain.from_iterable(found), np.int64).reshape(-1, 2)
        dataset = Dataset.from_records(reader, [{"tokens": tokens}], "predict")
        batch = dataset.batcher(model.vocab, self._archive.device)([0])["tokens"]
        with torch.inference_mode():
            scores = model(batch)["log_scores"][0, : len(spans)].exp().double().cpu().numpy()
        tokens = [token if token.islower() else token.lower() for token in tokens]
        if _is_plainly_not_english(tokens):
            logger.warning("This does not look like English, which is all that the detector knows. Trust it less.")
        return ScoredText(text, tokens, spans, scores)


# Function words of English that are also common words in its neighbours.
_AMBIGUOUS = word_set("a i no me in an so as do was will am also is we he her on or per via had of")


def _is_plainly_not_english(tokens: list[str]) -> bool:
    words = [token for token in tokens[:1000] if token.isalpha()]
    letters = "".join(words)
    if not letters.isascii() and 2 * sum(letter > "\u024f" for letter in letters) > len(
        letters
    ):  # Past the Latin alphabets.
        return True
    return len(words) >= 20 and sum(word in STOP_WORDS and word not in _AMBIGUOUS for word in words) < 0.05 * len(words)
