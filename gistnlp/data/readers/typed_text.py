"""A field that hands a model each text exactly as it was typed."""

from typing import Any, Self

import numpy as np
import torch
from overrides import override

from gistnlp.data.columns import Column
from gistnlp.data.fields.field import Collate, Encoding, Field, Lookup, Segments
from gistnlp.data.tokenizers.tokenizer import Tokenizer
from gistnlp.data.vocabulary.vocabulary import Vocabulary
from gistnlp.language import Span


class TypedTexts(list[tuple[str, list[Span]]]):
    """A batch of texts as they were typed, each with the spans of its tokens."""

    def to(self, device: torch.device) -> Self:
        """The same texts, which stay on the CPU."""
        return self


class TypedText(Field):
    """A string, which becomes part of a `TypedTexts`."""

    typecode = "B"

    def __init__(self, tokenizer: Tokenizer) -> None:
        super().__init__()
        self.tokenizer = tokenizer

    @override
    def encode(self, value: Any, encoding: Encoding) -> Segments:
        return [value.encode(errors="surrogatepass")]

    @override
    def lengths(self, column: Column, lookup: Lookup) -> np.ndarray:
        return np.zeros_like(column.lengths())  # Batches are sized by tokens, not by bytes.

    @override
    def collator(self, column: Column, lookup: Lookup, vocab: Vocabulary) -> Collate:
        def collate(records: np.ndarray) -> TypedTexts:
            texts = (column.flat(record).tobytes().decode(errors="surrogatepass") for record in records)
            return TypedTexts((text, self.tokenizer.spans(text)) for text in texts)

        return collate
