"""The subwords of a question and a window, and batches of them for the network."""

import functools
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from gistnlp.gist.scoring.evidence.context import Context
from gistnlp.gist.scoring.headings import lines_above
from gistnlp.language import ENGLISH
from gistnlp.language.tokens import without_surrogates

_RARITY_LEVELS = 6
# A subword's match kind is 0, or else one of these plus the rarity level of its term.
_IN_TEXT, _ASKED_AND_FOUND, _ASKED_AND_ELSEWHERE, _ASKED_AND_ABSENT = range(1, 4 * _RARITY_LEVELS, _RARITY_LEVELS)
MATCH_KINDS = _ASKED_AND_ABSENT + 1

# Whose a subword is. Padding is 0, and the sentences are numbered from FIRST_OWNER.
QUESTION_OWNER = 1
_FRAME_OWNER = 2
"""What belongs with the text but to none of its sentences: the lines above it, and the closing token."""
FIRST_OWNER = 3

_CHARACTERS_PER_SUBWORD = 8
"""More than English has. No more of a long sentence is tokenised than could fit at this rate."""
_CHUNK = re.compile(r"\S+")


class Window(NamedTuple):
    """The question followed by some sentences."""

    subwords: np.ndarray
    """(3, length): each subword's id, its match kind and its owner."""
    features: np.ndarray
    """(sentences, features)"""


class _Chunk(NamedTuple):
    """The subwords of what stands between white space. Each has the stem of its word, or an empty string."""

    ids: list[int]
    stems: list[str]
    starts: list[int]


class WindowEncoder:
    """Turns windows into subwords, and marks those that the question shares.

    Args:
        tokenizer: The contents of a tokenizer.json, of any kind.
        max_length: The most subwords in a window. The question takes up to a quarter, and what is too long is cut.
        headings: Whether a window is read under its title, heading or table header, which take up to a sixth.
    """

    def __init__(self, tokenizer: str, max_length: int, headings: bool = False) -> None:
        from tokenizers import Tokenizer

        self.description, self.max_length, self.headings = tokenizer, max_length, headings
        self.tokenizer: Any = Tokenizer.from_str(tokenizer)
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.tokenizer.encode_special_tokens = True  # `[SEP]` in a user's text stays text.
        pair = self.tokenizer.encode("a", "a")
        asked, text = ([at for at, side in enumerate(pair.sequence_ids) if side == own] for own in (0, 1))
        self._frame = pair.ids[: asked[0]], pair.ids[asked[-1] + 1 : text[0]], pair.ids[text[-1] + 1 :]
        self._chunk = functools.lru_cache(maxsize=1 << 16)(self._tokenised)

    def __reduce__(self) -> tuple[type["WindowEncoder"], tuple[str, int, bool]]:
        return WindowEncoder, (self.description, self.max_length, self.headings)

    def encode(self, context: Context, features: np.ndarray, windows: Iterable[int]) -> Iterator[Window]:
        """The windows with these numbers. `features` are those of all the context's sentences."""
        shares = np.log((context.size + 1) / np.maximum(context.frequencies, 1)) / np.log(context.size + 2)
        levels = dict(zip(context.terms, (shares * _RARITY_LEVELS).astype(int).tolist(), strict=True))
        kinds = {stem: _IN_TEXT + level for stem, level in levels.items()}
        missing = {
            stem: _ASKED_AND_ELSEWHERE + levels[stem] if context.frequencies[term] else _ASKED_AND_ABSENT
            for stem, term in context.terms.items()
        }
        # The pretrained network knows search queries, which have no question mark.
        asked_ids, asked_stems = self._subwords(context.question.rstrip("? "), self.max_length // 4)
        opening, middle, closing = self._frame
        asked_ids = [*opening, *asked_ids, *middle]
        asked_stems = [*[""] * len(opening), *asked_stems, *[""] * len(middle)]
        room = self.max_length - len(asked_ids) - len(closing)
        for window in windows:
            document, spans = context.place_of(window)
            text = context.parts[document].document.readable
            ids, stems = self._subwords(self._above(context, window, document), self.max_length // 6)
            owners = [_FRAME_OWNER] * len(ids)
            for owner, (start, end) in enumerate(spans, start=FIRST_OWNER):
                own_ids, own_stems = self._subwords(text[start:end], room - len(ids))
                ids += own_ids
                stems += own_stems
                owners += [owner] * len(own_ids)
            asked_kinds = missing | {stem: _ASKED_AND_FOUND + levels[stem] for stem in levels.keys() & set(stems)}
            zeros = itertools.repeat(0)
            rows = [
                [*asked_ids, *ids, *closing],
                [*map(asked_kinds.get, asked_stems, zeros), *map(kinds.get, stems, zeros), *[0] * len(closing)],
                [*[QUESTION_OWNER] * len(asked_ids), *owners, *[_FRAME_OWNER] * len(closing)],
            ]
            yield Window(np.array(rows, np.int64), features[context.sentences_of(window)])

    def starts(self, context: Context, number: int, window: Window) -> np.ndarray:
        """Where each subword of a window starts in its document. Those that belong to no sentence have -1."""
        document, spans = context.place_of(number)
        text, owners = context.parts[document].document.readable, window.subwords[2]
        starts = np.full(len(owners), -1)
        for owner, (start, end) in enumerate(spans, start=FIRST_OWNER):
            chunks = _CHUNK.finditer(self._opening_of(text[start:end]))
            found = [start + chunk.start() + offset for chunk in chunks for offset in self._chunk(chunk[0]).starts]
            starts[owners == owner] = found[: (owners == owner).sum()]
        return starts

    def _above(self, context: Context, window: int, document: int) -> str:
        if not self.headings:
            return ""
        first = int(context.window_starts[window] - context.document_starts[document])
        lines = lines_above(context.parts[document].document, first)
        return " ".join(f"{line.rstrip(':.')}:" for line in lines)

    def _opening_of(self, text: str) -> str:
        return text[: self.max_length * _CHARACTERS_PER_SUBWORD]

    def _subwords(self, text: str, room: int) -> tuple[list[int], list[str]]:
        ids, stems = [], []
        for chunk in map(self._chunk, self._opening_of(text).split()):
            ids += chunk.ids
            stems += chunk.stems
        return ids[:room], stems[:room]

    def _tokenised(self, chunk: str) -> _Chunk:
        chunk = f" {chunk}"  # Byte-pair tokenizers have other subwords for what follows a space.
        encoding = self.tokenizer.encode(without_surrogates(chunk), add_special_tokens=False)
        words = encoding.word_ids
        stems = {word: _stem_of(chunk[slice(*encoding.word_to_chars(word))]) for word in set(words)}
        return _Chunk(encoding.ids, [stems[word] for word in words], [max(0, at - 1) for at, _ in encoding.offsets])


@functools.lru_cache(maxsize=1 << 14)
def _stem_of(word: str) -> str:
    return next(iter(ENGLISH.stems(word)), "")


def network_inputs(windows: Sequence[Window]) -> dict[str, np.ndarray]:
    """`ids`, `matches` and `owners`, each (windows, length), and `features` for all their sentences in order."""
    padded = np.zeros((3, len(windows), max(window.subwords.shape[1] for window in windows)), np.int64)
    earlier = 0
    for row, (subwords, features) in enumerate(windows):
        padded[:, row, : subwords.shape[1]] = subwords
        padded[2, row] += earlier * (padded[2, row] >= FIRST_OWNER)
        earlier += len(features)
    features = np.concatenate([window.features for window in windows])
    return {"ids": padded[0], "matches": padded[1], "owners": padded[2], "features": features}
