"""The contract for the columns that a reader declares, and the plainest of them."""

import math
import reprlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch
from overrides import override

from gistnlp.data.columns import Column, ColumnBuilder
from gistnlp.data.fields.text_batch import Words
from gistnlp.data.indexers.indexer import TokenIndexer
from gistnlp.data.tokenizers.tokenizer import Tokenizer
from gistnlp.data.vocabulary.vocabulary import Counts, Vocabulary
from gistnlp.errors import DataError

Segments = Sequence[Sequence[Any]]
"""What a field stores for one record: one or more sequences of numbers."""
Collate = Callable[[np.ndarray], Any]
"""A function from record numbers to a field's part of their batch: a tensor, or anything else with `to(device)`."""


class Interner(dict[str, int]):
    """Gives each distinct string the next free id when it is first looked up. The empty string is 0."""

    def __init__(self) -> None:
        super().__init__({"": 0})

    def __missing__(self, string: str) -> int:
        self[string] = len(self)
        return len(self) - 1


@dataclass(frozen=True)
class Encoding:
    """The state that a field's `encode` needs while a file is read."""

    tokenizer: Tokenizer
    strings: Interner
    notes: Counter[str]
    """Counts of events to report to the user, such as texts that were truncated."""
    tables: Mapping[str, ColumnBuilder]
    """The field's side tables, which store a value once however many records have it."""
    rows: dict[bytes, int]
    """Maps the hash of a stored value to its row in `tables`."""


@dataclass(frozen=True)
class Lookup:
    """What a field needs to turn its stored strings into vocabulary ids."""

    strings: list[str]
    indexers: Mapping[str, TokenIndexer]
    tables: Mapping[str, Column]
    words: Words | None = None


class Field:
    """A type of column in a data set. A subclass implements `encode` and `collator`.

    Args:
        target: Whether the model predicts this field. A target may be absent at prediction time.
        source_key: What users' files call this field, for messages, if the reader renames it.
    """

    typecode: ClassVar[str] = "i"
    """How the numbers are stored, as a type code of Python's `array` module."""
    tables: ClassVar[Mapping[str, str]] = {}
    """The names and typecodes of the field's side tables. A field that has any is not passed to `Model.score`."""
    when_empty: ClassVar[str] = "empty"
    """How the log describes a record that training skips because `encode` returned no numbers."""
    scored_when_empty: ClassVar[bool] = False
    """Whether evaluation accepts a record in which this target field is empty."""

    def __init__(self, target: bool = False, source_key: str | None = None) -> None:
        self.target = target
        self.source_key = source_key

    def encode(self, value: Any, encoding: Encoding) -> Segments:
        """One record's value as numbers to store."""
        raise NotImplementedError

    def lengths(self, column: Column, lookup: Lookup) -> np.ndarray:
        """Each record's size."""
        return column.lengths()

    def count(self, column: Column, lookup: Lookup, counts: Counts) -> None:
        """Add the column's strings to the counts that the vocabulary is made from."""

    def collator(self, column: Column, lookup: Lookup, vocab: Vocabulary) -> Collate:
        """A function from record numbers to this field's part of a batch."""
        raise NotImplementedError


class Numbers(Field):
    """A list of finite numbers. It becomes a float tensor, padded with 0."""

    typecode = "f"

    @override
    def encode(self, value: Any, encoding: Encoding) -> Segments:
        if not isinstance(value, list | tuple) or not all(
            isinstance(number, int | float) and math.isfinite(number) for number in value
        ):
            raise DataError(f"expected a list of finite numbers, got {reprlib.repr(value)}.")
        return [value]

    @override
    def collator(self, column: Column, lookup: Lookup, vocab: Vocabulary) -> Collate:
        return lambda records: torch.from_numpy(column.gather(records)[0])
