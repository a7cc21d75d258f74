"""BLEU, ROUGE-L, METEOR and CIDEr, as the COCO caption evaluation computes them."""

import logging
import shutil
import subprocess
from collections.abc import Sequence

from overrides import override

from gistnlp.data.tokenizers.tokenizer import WordTokenizer
from gistnlp.metrics.meteor import meteor
from gistnlp.metrics.scorer import TextScorer

logger = logging.getLogger(__name__)

_TOKENIZER = WordTokenizer(keep_punctuation=False)


def _normalize(text: str) -> str:
    return " ".join(_TOKENIZER.tokenize(text))


@TextScorer.register("captions")
class CaptionScorer(TextScorer):
    """BLEU-1 to 4, ROUGE-L, CIDEr and METEOR from pycocoevalcap, in lower case and without punctuation."""

    @override
    def score(self, outputs: Sequence[str], references: Sequence[Sequence[str]]) -> dict[str, float]:
        from pycocoevalcap.bleu.bleu import Bleu
        from pycocoevalcap.cider.cider import Cider
        from pycocoevalcap.rouge.rouge import Rouge

        if len(outputs) == 1:
            logger.warning("CIDEr weighs words by how rare they are in the corpus, so one record always scores 0.")
        guesses = {index: [_normalize(output)] for index, output in enumerate(outputs)}
        truths = {index: [_normalize(text) for text in texts] for index, texts in enumerate(references)}
        bleu = Bleu(4).compute_score(truths, guesses, verbose=0)[0]
        has_words = any(text for texts in truths.values() for text in texts)
        return {f"bleu_{order}": float(value) for order, value in enumerate(bleu, start=1)} | {
            "rouge_l": float(Rouge().compute_score(truths, guesses)[0]),
            "cider": float(Cider().compute_score(truths, guesses)[0]) if has_words else 0.0,
        }

    @override
    def slow_score(self, outputs: Sequence[str], references: Sequence[Sequence[str]]) -> dict[str, float]:
        java = shutil.which("java")
        if java is None:
            logger.warning("METEOR is left out: it needs Java, and no `java` is on the PATH.")
            return {}
        truths = [list(map(_normalize, texts)) for texts in references]
        try:
            return {"meteor": meteor(java, list(map(_normalize, outputs)), truths)}
        except (OSError, subprocess.SubprocessError) as error:
            logger.warning("METEOR is left out: %s", error)
            return {}
