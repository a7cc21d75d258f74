"""ROUGE for summaries, through rouge-score."""

import functools
import re
from collections.abc import Sequence
from statistics import fmean
from types import SimpleNamespace

from overrides import override

from gistnlp.metrics._scorer import TextScorer
from gistnlp.text import sentence_spans

_NAMES = {"rouge_1": "rouge1", "rouge_2": "rouge2", "rouge_lsum": "rougeLsum"}


@TextScorer.register("rouge")
class RougeScorer(TextScorer):
    """ROUGE-1, ROUGE-2 and ROUGE-Lsum: the mean F1, with stemming. Lsum works sentence by sentence."""

    @override
    def score(self, outputs: Sequence[str], references: Sequence[Sequence[str]]) -> dict[str, float]:
        from nltk.stem.porter import PorterStemmer
        from rouge_score import rouge_scorer, tokenize

        # rouge-score's own tokenizer and stemmer, which otherwise stems each word afresh.
        stemmer = SimpleNamespace(stem=functools.cache(PorterStemmer().stem))
        tokenizer = SimpleNamespace(tokenize=lambda text: tokenize.tokenize(text, stemmer))
        scorer = rouge_scorer.RougeScorer(list(_NAMES.values()), tokenizer=tokenizer)
        scores = [
            scorer.score_multi(list(map(_by_sentence, texts)), _by_sentence(output))
            for output, texts in zip(outputs, references, strict=True)
        ]
        return {ours: fmean(score[theirs].fmeasure for score in scores) for ours, theirs in _NAMES.items()}


def _by_sentence(text: str) -> str:
    """One sentence a line, as Lsum needs, and `n't` apart, as in tokenised references."""
    if "\n" not in text.strip():
        text = "\n".join(text[start:end] for start, end in sentence_spans(text))
    return re.sub(r"(?<=\w)n['’]t\b", " n't", text)
