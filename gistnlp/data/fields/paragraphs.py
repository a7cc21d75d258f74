"""Fields for paragraphs that many records share, and for spans in them."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from overrides import override
from torch import Tensor

from gistnlp.data.columns import Column
from gistnlp.data.fields.field import Collate, Encoding, Field, Lookup, Segments
from gistnlp.data.fields.text import Text
from gistnlp.data.fields.text_batch import TextBatch
from gistnlp.data.vocabulary.vocabulary import Counts, Vocabulary
from gistnlp.devices import send
from gistnlp.language import first_words


@dataclass(frozen=True)
class ParagraphBatch:
    """The distinct paragraphs of a batch, and which of them each record has."""

    text: TextBatch
    rows: Tensor
    """(batch, slots): rows of `text`."""
    mask: Tensor
    """(batch, slots): true where a record has a paragraph that is not empty."""
    offsets: Tensor
    """(distinct, length, 2): the characters at which each token starts and ends; 0 for padding."""
    original: Callable[[int], str]
    """Returns the original text of a row."""

    def to(self, device: torch.device) -> "ParagraphBatch":
        """The same batch on `device`."""
        rows, mask, offsets = (send(part, device) for part in (self.rows, self.mask, self.offsets))
        return replace(self, text=self.text.to(device), rows=rows, mask=mask, offsets=offsets)


class Paragraphs(Field):
    """A list of strings, each tokenised and stored once however many records have it."""

    tables = {"tokens": "i", "offsets": "i", "bytes": "B"}

    def __init__(self, max_paragraphs: int | None, max_tokens: int) -> None:
        super().__init__()
        self.max_paragraphs, self.max_tokens = max_paragraphs, max_tokens

    @override
    def encode(self, value: Any, encoding: Encoding) -> Segments:
        if self.max_paragraphs and len(value) > self.max_paragraphs:
            encoding.notes[f"cut to the first {self.max_paragraphs}"] += 1
        if not encoding.rows:
            self._row("", encoding)  # Row 0, which padding points at.
        rows = [self._row(paragraph, encoding) for paragraph in value[: self.max_paragraphs]]
        return [rows if any(rows) else []]

    def _row(self, paragraph: str, encoding: Encoding) -> int:
        digest = hashlib.blake2b(_to_bytes(paragraph), digest_size=16).digest()
        if digest in encoding.rows:
            return encoding.rows[digest]
        text = first_words(paragraph, self.max_tokens + 1)
        tokens, spans = encoding.tokenizer.tokens_and_spans(text)
        if encoding.rows and not tokens:
            return 0
        if len(spans) > self.max_tokens:
            encoding.notes[f"cut to {self.max_tokens} tokens"] += 1
        tokens, spans = tokens[: self.max_tokens], spans[: self.max_tokens]
        encoding.tables["tokens"].append([[encoding.strings[token] for token in tokens]])
        encoding.tables["offsets"].append([spans.ravel().tolist()])
        encoding.tables["bytes"].append([_to_bytes(text[: spans[-1][1]] if tokens else "")])
        return encoding.rows.setdefault(digest, len(encoding.rows))

    @override
    def lengths(self, column: Column, lookup: Lookup) -> np.ndarray:
        running = np.append(0, lookup.tables["tokens"].lengths()[column.values].cumsum())
        return np.diff(running[column.segment_offsets])

    @override
    def count(self, column: Column, lookup: Lookup, counts: Counts) -> None:
        Text().count(lookup.tables["tokens"], lookup, counts)

    @override
    def collator(self, column: Column, lookup: Lookup, vocab: Vocabulary) -> Collate:
        texts = Text().collator(lookup.tables["tokens"], lookup, vocab)

        def collate(records: np.ndarray) -> ParagraphBatch:
            stored = column.gather(records)[0]
            distinct, rows = np.unique(stored, return_inverse=True)
            text = texts(distinct)
            offsets = np.zeros((len(distinct), 2 * text.mask.size(1)), np.int64)
            found = lookup.tables["offsets"].gather(distinct)[0]
            offsets[:, : found.shape[1]] = found
            return ParagraphBatch(
                text=text,
                rows=torch.from_numpy(rows.reshape(stored.shape)),
                mask=torch.from_numpy(stored > 0),
                offsets=torch.from_numpy(offsets).view(len(distinct), -1, 2),
                original=lambda row: (
                    lookup.tables["bytes"].flat(distinct[row]).tobytes().decode(errors="surrogatepass")
                ),
            )

        return collate


def _to_bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


class Matches(Field):
    """Answer spans, as (paragraph, start, end) in characters. It becomes (batch, matches, 3), padded with 0."""

    when_empty = "in no paragraph"
    scored_when_empty = True

    @override
    def encode(self, value: Any, encoding: Encoding) -> Segments:
        return [[number for match in value for number in match]]

    @override
    def collator(self, column: Column, lookup: Lookup, vocab: Vocabulary) -> Collate:
        def collate(records: np.ndarray) -> Tensor:
            flat = torch.from_numpy(column.gather(records)[0]).long()
            return torch.nn.functional.pad(flat, (0, -flat.size(1) % 3)).view(len(records), -1, 3)

        return collate
