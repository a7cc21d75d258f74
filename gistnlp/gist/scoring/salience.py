"""What stands out in logs, data and code when there is no question: errors and rare lines, and repeats last."""

import functools
import itertools
import json
from collections.abc import Sequence

import numpy as np

from gistnlp.documents import Document
from gistnlp.gist.scoring.scored_text import ScoredText, sigmoid
from gistnlp.gist.scoring.scorer import Scorer
from gistnlp.gist.scoring.vocabulary import SIGNS, level_of, lines_with
from gistnlp.paths import BUNDLED_FOLDER
from gistnlp.patterns import deferred

WEIGHTS_FILE = BUNDLED_FOLDER / "events.json"

_VARIABLE = b"0123456789abcdefABCDEF \t"
"""Without these, two lines that differ only in their numbers, times and hexadecimal ids are equal."""
_DEFINITION = deferred(r"[-+]?\s*(?:[a-z]+ ){0,3}(?:def|class|function|func|fn|interface|struct|enum|trait|impl) ")
_REACHES = (1.5, 5, 20)
"""Over about how many lines a sign counts for the lines before and after it."""
_RAISED_LOGIT = 3.0
"""What a line that states an exception adds, so that it comes before the frames and messages around it."""
_LEVEL_LOGITS = np.array([-2.0, 0.0, 1.5, 6.0, 7.0])
"""What each level adds, in a log whose records all have one."""


@Scorer.register("salience")
class SalienceScorer(Scorer):
    """Without a question: errors and rare lines of logs and data, and the outline of code. Repeats come last."""

    reads_question, languages = False, ()

    def suits(self, document: Document) -> bool:
        return not document.is_prose

    def score(self, documents: Sequence[Document], question: str | None = None) -> list[ScoredText]:
        scores = (sigmoid(salience(document)) for document in documents)
        return [
            ScoredText(one, evidence=own / own.mean() if len(own) else own)
            for one, own in zip(documents, scores, strict=True)
        ]


def contents_of(document: Document) -> str:
    """What the blocks of a document that is not prose hold: `events`, `data`, or else an empty string."""
    return document.blocks[-1].kind.holds if document.blocks else ""


def salience(document: Document) -> np.ndarray:
    """For each sentence, the logit that it is what a reader with no question wants."""
    if not document.sentences:
        return np.zeros(0)
    if contents_of(document) == "events":
        return _of_events(document)
    depths = _depths(document)
    if contents_of(document) == "data":
        units = _Units(document)
        repeats = np.log(units.ranks(None)[0]) + np.log(units.ranks(10)[0])
        return -2 + 4 * units.having("failure") + units.having("warning") - 0.5 * repeats - 0.3 * depths
    # Of code, the lines that enclose others are its outline.
    encloses = np.append(np.diff(depths) > 0, False)
    defines = [bool(_DEFINITION.match(document.text, *span)) for span in document.sentences]
    return -2.0 + encloses + 2 * np.array(defines) - depths


def event_features(document: Document) -> np.ndarray:
    """(features, lines): each line's signs and rarity, and those of the lines around it."""
    return np.stack(list(_features(_Units(document))))


def _of_events(document: Document) -> np.ndarray:
    """A logistic model finds where a run failed. Where records have levels, those decide first."""
    units, (bias, *weights) = _Units(document), _weights()
    logits = sum(
        (weight * feature for weight, feature in zip(weights, _features(units), strict=True)), np.float32(bias)
    )
    logits += _RAISED_LOGIT * units.having("raised") / np.sqrt(units.ranks(None)[0])
    levels = np.array([level_of(text[:200]) for text in units.texts])
    heads = _roots(document)
    share = np.mean(levels[heads == np.arange(len(heads))] != 0)
    if share < 0.5:
        return np.asarray(logits)
    # A record's further lines, such as a stack trace, come after every record of its level has had its turn.
    own = _LEVEL_LOGITS[np.where(levels[heads] != 0, levels[heads], levels) + 1]
    is_head, failure = heads == np.arange(len(heads)), units.having("failure")
    follows_raised = np.convolve(units.having("raised"), [0, 1, 0.5])[: len(heads)]
    ranks, counts = units.ranks(None)
    rarity = (
        -0.5 * np.log(ranks).clip(max=5)
        - 0.25 * np.log(counts).clip(max=6)
        - 0.3 * np.log(units.ranks(24)[0]).clip(max=4)
    )
    return (
        -3
        + np.where(is_head | failure, own, own / 5 + 1.5 * follows_raised)
        + 1.5 * failure
        + rarity
        + 0.1 * np.asarray(logits)
    )


class _Units:
    """The sentences of a document, with their signs and their repeats."""

    def __init__(self, document: Document) -> None:
        text = document.readable
        self.texts = [text[start:end] for start, end in document.sentences]
        self._starts = np.array([start for start, _ in document.sentences])
        self._lower = text.replace("İ", "I").lower()  # The only letter whose lower case is longer.
        self._patterns = [one.encode(errors="replace").translate(None, _VARIABLE) for one in self.texts]
        self.having, self.ranks = functools.cache(self._having), functools.cache(self._ranks)

    def _having(self, sign: str) -> np.ndarray:
        return lines_with(sign, self._lower, self._starts)

    def _ranks(self, length: int | None) -> tuple[np.ndarray, np.ndarray]:
        """Among the sentences whose pattern starts alike, each one's place from 1, and how many there are."""
        firsts: dict[bytes, int] = {}
        starts = self._patterns if length is None else (pattern[:length] for pattern in self._patterns)
        groups = np.fromiter(map(firsts.setdefault, starts, itertools.count()), np.int64, len(self.texts))
        order, ranks = groups.argsort(kind="stable"), np.empty(len(groups), np.int64)
        ranks[order] = np.arange(len(groups)) - groups[order].searchsorted(groups[order]) + 1
        return ranks, np.bincount(groups)[groups]


def _features(units: _Units) -> "itertools.chain[np.ndarray]":
    (ranks, counts), alike = units.ranks(None), units.ranks(8)[1]
    lengths = np.array(list(map(len, units.texts)))
    to_end = lengths[::-1].cumsum()[::-1]
    signs = [units.having(sign) / (np.sqrt(counts) if sign == "failure" else 1) for sign in SIGNS]
    signs += [
        np.log(counts).clip(max=4),
        np.log(alike).clip(max=4),
        np.array([text[0].isspace() for text in units.texts]),
    ]
    own = [
        np.log(ranks).clip(max=4),
        np.log1p(lengths),
        np.exp(-to_end / 500),
        np.exp(-to_end / 5000),
        units.having("failure"),
    ]
    around = (_spread(sign, reach, step) for sign in signs for reach in _REACHES for step in (1, -1))
    return itertools.chain(own, signs, around)


def _spread(values: np.ndarray, reach: float, step: int) -> np.ndarray:
    """The square root of a fading mean of the values before each line, or with a `step` of -1 after it."""
    kernel = np.exp(-np.arange(int(3 * reach)) / reach, dtype=np.float32)
    means = np.convolve(values[::step].astype(np.float32), np.append(np.float32(0), kernel / kernel.sum()))
    return np.sqrt(means[: len(values)][::step])


@functools.cache
def _weights() -> list[float]:
    return list(json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))["weights"])


def parents_of(document: Document) -> np.ndarray:
    """(2, blocks): each block's heading, and the first earlier block that it needs. It stands for one that it lacks."""
    numbered = list(enumerate(document.blocks))
    headings = [index if block.heading is None else block.heading for index, block in numbered]
    needs = [block.needs[0] if block.needs and block.needs[0] < index else index for index, block in numbered]
    return np.array([headings, needs], np.int64)


def _roots(document: Document) -> np.ndarray:
    """For each line, the first of its record."""
    roots = np.minimum(parents_of(document)[0], np.arange(len(document.blocks)))
    while (roots[roots] != roots).any():
        roots = roots[roots]
    return roots


def _depths(document: Document) -> np.ndarray:
    """For each sentence, how many blocks enclose it."""
    headings, needs = parents_of(document)
    every = np.arange(len(needs))
    parents = np.choose((headings < every) & (not contents_of(document)), [needs, headings])
    depths = (parents != every).astype(np.int64)
    while (parents[parents] != parents).any():
        depths, parents = depths + depths[parents], parents[parents]
    return depths[document.sentence_blocks]
