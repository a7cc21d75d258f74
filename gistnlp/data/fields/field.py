"""The kinds of column that a reader can declare, and what each becomes in a batch."""

import itertools
import logging
import math
import re
import reprlib
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch
from overrides import override

from gistnlp.data.columns import Column, ColumnBuilder
from gistnlp.data.fields.text_batch import TextBatch, Words
from gistnlp.data.indexers.indexer import TokenIndexer
from gistnlp.data.tokenizers.tokenizer import Tokenizer
from gistnlp.data.vocabulary.vocabulary import Counts, Vocabulary
from gistnlp.errors import DataError

logger = logging.getLogger(__name__)

Segments = Sequence[Sequence[Any]]
"""What a field stores for one record: one or more sequences of numbers."""
Collate = Callable[[np.ndarray], Any]
"""A function from record numbers to a field's part of their batch: a tensor, or anything else with `to(device)`."""

_WHOLE_NUMBER = re.compile(r"\A(-?[0-9]+)\.00?\Z")  # Not 1.000, which may be a thousand.
_HOOKS = ("typecode", "tables", "when_empty", "scored_when_empty", "encode", "lengths", "count", "collator")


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

    def __init_subclass__(cls, **kwargs: Any) -> None:
        """Alias each hook to its version 0.1 name, which had a leading underscore, so a subclass may use either."""
        super().__init_subclass__(**kwargs)
        targets: list[type] = [Field, cls]
        for target, name in itertools.product(targets, _HOOKS):
            spellings = (name, f"_{name}")
            owner, defined = next((base, one) for base in target.__mro__ for one in spellings if one in vars(base))
            if owner is target or not issubclass(owner, Field):  # Its own hook, or a mixin's.
                for one in set(spellings) - vars(target).keys():
                    setattr(target, one, vars(owner)[defined])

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


def _frequencies(column: Column, strings: list[str]) -> list[tuple[str, int]]:
    totals = np.zeros(len(strings), np.int64)
    for start in range(0, len(column.values), 1 << 22):  # In slices: bincount copies its input.
        totals += np.bincount(column.values[start : start + (1 << 22)], minlength=len(strings))
    return [(strings[index], int(totals[index])) for index in totals.nonzero()[0]]


class Text(Field):
    """A string, which the reader's tokenizer splits, or a list of tokens. It becomes a `TextBatch`.

    Args:
        max_tokens: How many of the first tokens are kept. Texts that are cut are counted and reported.
        target: Whether the model predicts this field.
        source_key: What users' files call this field, for messages.
    """

    def __init__(self, max_tokens: int | None = None, target: bool = False, source_key: str | None = None) -> None:
        super().__init__(target, source_key)
        self.max_tokens = max_tokens

    @override
    def encode(self, value: Any, encoding: Encoding) -> Segments:
        if isinstance(value, str):
            value = encoding.tokenizer.tokenize(value)
            if len(value) == encoding.tokenizer._max_length:
                encoding.notes[f"at or cut to the tokenizer's max_length of {len(value)}"] += 1
        elif not (isinstance(value, list | tuple) and all(isinstance(token, str) and token for token in value)):
            raise DataError(f"expected text or a list of tokens, got {reprlib.repr(value)}.")
        if self.max_tokens is not None and len(value) > self.max_tokens:
            encoding.notes[f"cut to {self.max_tokens} tokens"] += 1
        return [list(map(encoding.strings.__getitem__, value[: self.max_tokens]))]

    @override
    def count(self, column: Column, lookup: Lookup, counts: Counts) -> None:
        frequencies = _frequencies(column, lookup.strings)
        for indexer in lookup.indexers.values():
            counter = counts.setdefault(indexer.namespace, Counter())
            for string, frequency in frequencies:
                for piece in indexer.pieces(string):
                    counter[piece] += frequency

    @override
    def collator(self, column: Column, lookup: Lookup, vocab: Vocabulary) -> Collate:
        tables = {name: indexer.index(lookup.strings, vocab) for name, indexer in lookup.indexers.items()}

        def collate(records: np.ndarray) -> TextBatch:
            values, segments, lengths = column.gather(records)
            distinct, words = np.unique(np.append(values, 0), return_inverse=True)
            return TextBatch(
                words=torch.from_numpy(words[:-1].reshape(values.shape)),
                mask=torch.from_numpy(np.arange(values.shape[1]) < np.maximum(lengths, 1)[:, None]),
                segments=torch.from_numpy(segments),
                strings=[lookup.strings[index] for index in distinct.tolist()],
                ids={name: torch.from_numpy(table[distinct]).long() for name, table in tables.items()},
                join_subwords=lookup.words,
            )

        return collate


class TextList(Text):
    """Several texts, such as a dialogue's utterances or a question's paragraphs.

    They become one row of a `TextBatch`, whose `segments` tell them apart. `max_tokens` limits each.
    """

    @override
    def encode(self, value: Any, encoding: Encoding) -> Segments:
        if not isinstance(value, list | tuple):
            raise DataError(f"expected a list of texts, got {reprlib.repr(value)}.")
        return [segment for text in value for segment in Text.encode(self, text, encoding)]


class Label(Field):
    """A class label. `1`, `"1"`, `"1.0"` and `" 1 "` are the same label. It becomes a tensor of ids.

    Args:
        namespace: The vocabulary's namespace.
        target: Whether the model predicts this field.
        source_key: What users' files call this field, for messages.
    """

    def __init__(self, namespace: str = "labels", target: bool = True, source_key: str | None = None) -> None:
        super().__init__(target, source_key)
        self.namespace = namespace

    @staticmethod
    def normalize(value: Any) -> str:
        """The spelling of a label in the vocabulary."""
        if not isinstance(value, str | int | float):
            raise DataError(f"expected a label, got {reprlib.repr(value)}.")
        if isinstance(value, bool):
            return str(value).lower()
        text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
        return unicodedata.normalize("NFC", _WHOLE_NUMBER.sub(r"\1", text.strip()))

    def _labels(self, value: Any) -> list[str]:
        return [self.normalize(value)]

    @override
    def encode(self, value: Any, encoding: Encoding) -> Segments:
        labels = self._labels(value)
        return [[encoding.strings[label] for label in labels] if all(labels) else []]

    @override
    def count(self, column: Column, lookup: Lookup, counts: Counts) -> None:
        labels = dict(_frequencies(column, lookup.strings))
        counts.setdefault(self.namespace, Counter()).update(labels)
        spellings: dict[str, str] = {}
        for label in labels:
            if (other := spellings.setdefault(label.casefold().rstrip("."), label)) != label:
                logger.warning("%r and %r are learned as two labels. If they are one, spell them alike.", other, label)

    @override
    def collator(self, column: Column, lookup: Lookup, vocab: Vocabulary) -> Collate:
        table = np.zeros(len(lookup.strings), np.int64)
        # An archive of version 0.1 can have `1.0` for the label that is now spelt `1`.
        spellings = {self.normalize(label): label for label in reversed(vocab.get_tokens(self.namespace))}
        for index in np.unique(column.values):
            label = lookup.strings[index]
            table[index] = vocab.get_token_index(spellings.get(label, label), self.namespace)
        positions = slice(None) if isinstance(self, Tags) else 0
        return lambda records: torch.from_numpy(table[column.gather(records)[0][:, positions]])


class NumberedLabel(Label):
    """A label that is an integer, and is used as its own id."""

    _LIMIT = 1_000_000

    @override
    def _labels(self, value: Any) -> list[str]:
        label = self.normalize(value)
        if label and not (label.isdecimal() and len(label) < 8 and label == str(int(label) % self._LIMIT)):
            raise DataError(f"skip_label_indexing needs a number from 0 to {self._LIMIT - 1:,}, got {label!r}.")
        return [label]

    @override
    def count(self, column: Column, lookup: Lookup, counts: Counts) -> None:
        highest = max(int(label) for label, _ in _frequencies(column, lookup.strings))
        counter = counts.setdefault(self.namespace, Counter())
        for number in range(highest + 1):
            counter[str(number)] = self._LIMIT - number  # The most frequent gets the first id.


class Tags(Label):
    """A list of labels, one for each token. It becomes a (batch, length) tensor of ids, padded with 0."""

    @override
    def _labels(self, value: Any) -> list[str]:
        if not isinstance(value, list | tuple):
            raise DataError(f"expected a list of tags, got {reprlib.repr(value)}.")
        return list(map(self.normalize, value))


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
