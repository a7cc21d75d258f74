"""BLEU, ROUGE-L, METEOR and CIDEr, as the COCO caption evaluation computes them."""

import importlib
import logging
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from overrides import override

from gistnlp.data.tokenizers.tokenizer import WordTokenizer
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
        try:
            return {"meteor": _meteor(java, outputs, references)}
        except (OSError, subprocess.SubprocessError) as error:
            logger.warning("METEOR is left out: %s", error)
            return {}


def _meteor(java: str, outputs: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """Run pycocoevalcap's copy of METEOR 1.5 on files. Its own wrapper hangs if Java fails."""
    home = Path(next(iter(importlib.import_module("pycocoevalcap.meteor").__path__)))
    # Each output needs the same number of references. The best one counts, so repeats change nothing.
    count = max(map(len, references))
    repeated = [texts[index % len(texts)] for texts in references for index in range(count)]
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, "outputs"), Path(folder, "references")]
        for file, texts in zip(files, [outputs, repeated], strict=True):
            file.write_text("".join(f"{_normalize(text)}\n" for text in texts), encoding="utf-8")
        options = ["-Xmx1G", "-Duser.language=en", "-Duser.country=US", "-Dfile.encoding=UTF-8"]
        # Without `-a`, the jar cannot find its paraphrase table under a path that has a space in it.
        settings = ["-l", "en", "-norm", "-r", str(count), "-a", str(home / "data" / "paraphrase-en.gz")]
        result = subprocess.run(
            [java, *options, "-jar", str(home / "meteor-1.5.jar"), *map(str, files), *settings],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=300 + len(repeated) / 20,
            check=False,
        )
    score = re.search(r"^Final score:\s+(\d\S*)", result.stdout, re.MULTILINE)
    if score is None:
        raise subprocess.SubprocessError(f"Java gave no score ({result.stderr.strip().partition(chr(10))[0]}).")
    return float(score[1])
