"""The bundled detector's choice of what a reader keeps of a text that is too long."""

import functools
import itertools
from collections.abc import Sequence
from pathlib import Path

from overrides import override

from gistnlp._paths import fingerprint
from gistnlp.data._shortening import _Shortener
from gistnlp.inference._compression import SentenceRanking
from gistnlp.inference._gist import Gist
from gistnlp.models._gist_sources import BUNDLED_DETECTOR


@_Shortener.register("gist")
class GistShortener(_Shortener):
    """Takes the best parts that fit, wherever they stand. A part that repeats a chosen one counts for less."""

    @property
    def _version(self) -> str:
        return fingerprint([], [BUNDLED_DETECTOR, *sorted(Path(__file__).parent.glob("*.py"))])

    @override
    def choose(self, parts: Sequence[str], sizes: Sequence[int], budget: int) -> list[int]:
        starts = itertools.accumulate((len(part) + 1 for part in parts), initial=0)
        spans = [(start, start + len(part)) for start, part in zip(starts, parts, strict=False)]
        ranking = SentenceRanking(_detector()._scored("\n".join(parts)), spans, lead_bonus=0)
        kept, left_out = [], []
        for index in ranking:
            if sizes[index] <= budget:
                ranking.take(index)
                kept.append(index)
                budget -= sizes[index]
            else:
                left_out.append(index)
        return sorted(kept) or left_out[:1]


@functools.cache
def _detector() -> Gist:
    return Gist.load(cuda_device=-1)
