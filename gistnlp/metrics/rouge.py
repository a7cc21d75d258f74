"""ROUGE for summaries, through rouge-score."""

import functools
import re
import unicodedata
from collections.abc import Sequence
from statistics import fmean
from types import SimpleNamespace

from overrides import override

from gistnlp.language import ENGLISH
from gistnlp.metrics.scorer import TextScorer

_NAMES = {"rouge_1": "rouge1", "rouge_2": "rouge2", "rouge_lsum": "rougeLsum"}
_LATIN = "\0-\u036f\u1e00-\u1eff\u2070-\u218f\ufb00-\ufb06"
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"  # Thai, Burmese, Khmer, kana, Han.


@TextScorer.register("rouge")
class RougeScorer(TextScorer):
    """ROUGE-1, ROUGE-2 and ROUGE-Lsum: the mean F1, with stemming. Lsum works sentence by sentence."""

    @override
    def score(self, outputs: Sequence[str], references: Sequence[Sequence[str]]) -> dict[str, float]:
        from nltk.stem.porter import PorterStemmer
        from rouge_score import rouge_scorer, tokenize

        # rouge-score's own tokenizer and stemmer, with a cache: it would otherwise stem every occurrence again.
        stemmer = SimpleNamespace(stem=functools.cache(PorterStemmer().stem))

        def words(text: str) -> list[str]:
            """rouge-score keeps only a to z and digits, so the words of other scripts are split here."""
            parts = [text] if text.isascii() else _other_scripts().split(unicodedata.normalize("NFC", text))
            found = (
                [part.casefold()] if index % 2 else tokenize.tokenize(part, stemmer) for index, part in enumerate(parts)
            )
            return [word for part in found for word in part]

        tokenizer = SimpleNamespace(tokenize=words)
        scorer = rouge_scorer.RougeScorer(list(_NAMES.values()), tokenizer=tokenizer)
        scores = [
            scorer.score_multi(list(map(_by_sentence, texts)), _by_sentence(output))
            for output, texts in zip(outputs, references, strict=True)
        ]
        return {ours: fmean(score[theirs].fmeasure for score in scores) for ours, theirs in _NAMES.items()}


@functools.cache
def _other_scripts() -> re.Pattern[str]:
    """A word of a script other than Latin, with its vowel signs. In a script without spaces, each letter is a word."""
    marks = "".join(chr(code) for code in range(0x300, 0x10000) if unicodedata.category(chr(code)).startswith("M"))
    letter = rf"(?![{_LATIN}])[^\W_]"
    return re.compile(rf"((?=\w)[{_UNSPACED}][{marks}]*|(?:(?![{_UNSPACED}]){letter}[{marks}]*)+)")


def _by_sentence(text: str) -> str:
    """Put one sentence on each line, as Lsum needs, and split off `n't`, as tokenised references do."""
    if "\n" not in text.strip():
        text = "\n".join(text[start:end] for start, end in ENGLISH.sentences(text))
    return re.sub(r"(?<=\w)n['’]t\b", " n't", text)
