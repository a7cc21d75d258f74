"""Shortening a dataset reader's over-long texts with the word detector."""

import itertools
from collections.abc import Sequence
from pathlib import Path

from gistnlp.documents import Document
from gistnlp.gist.gist import Gist
from gistnlp.gist.scoring.summary import SentenceRanking
from gistnlp.paths import fingerprint


class GistShortener:
    """Chooses the most important parts of a text that fit a budget. Parts that repeat chosen ones rank lower."""

    @property
    def _version(self) -> str:
        return fingerprint([], sorted(Path(__file__).parent.rglob("*.py")))

    def choose(self, parts: Sequence[str], sizes: Sequence[int], budget: int) -> list[int]:
        """The indices of the parts to keep, in order. If no part fits in the budget, only the best one is returned."""
        starts = itertools.accumulate((len(part) + 1 for part in parts), initial=0)
        spans = [(start, start + len(part)) for start, part in zip(starts, parts, strict=False)]
        ranking = SentenceRanking(
            Gist().scored([Document.from_text("\n".join(parts), input_format="text")])[0], spans, lead_bonus=0
        )
        kept, left_out = [], []
        for index in ranking:
            if sizes[index] <= budget:
                ranking.take(index)
                kept.append(index)
                budget -= sizes[index]
            else:
                left_out.append(index)
        return sorted(kept) or left_out[:1]
