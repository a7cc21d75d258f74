"""Fields for labels and tags."""

import logging
import re
import reprlib
import unicodedata
from collections import Counter
from collections.abc import Collection
from typing import Any

import numpy as np
import torch
from overrides import override

from gistnlp.data.columns import Column
from gistnlp.data.fields.field import Collate, Encoding, Field, Lookup, Segments
from gistnlp.data.vocabulary.vocabulary import Counts, Vocabulary
from gistnlp.errors import DataError

logger = logging.getLogger(__name__)

UNLABELLED = "@@UNLABELLED@@"
"""Stands for the label of a record that has none, which a Hugging Face dataset marks with -1."""
MINUS_ONE_ADVICE = (
    "Hugging Face's data sets give -1 to records without a label. Set dataset_reader.minus_one to `unlabelled` to skip "
    "such records, or to `class` if -1 is a class."
)

_WHOLE_NUMBER = re.compile(r"\A(-?[0-9]+)\.00?\Z")  # Not 1.000, which may be a thousand.


def has_unclear_minus_one(labels: Collection[str]) -> bool:
    """-1 is plainly a class only beside 1 alone, or on a scale that goes lower."""
    return "-1" in labels and "-2" not in labels and set(labels) not in ({"-1", "1"}, {"-1", "+1"})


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
        labels = dict(column.frequencies(lookup.strings))
        counts.setdefault(self.namespace, Counter()).update(labels)
        spellings: dict[str, str] = {}
        for label in labels:
            if (other := spellings.setdefault(label.casefold().rstrip("."), label)) != label:
                logger.warning("%r and %r are learned as two labels. If they are one, spell them alike.", other, label)

    @override
    def collator(self, column: Column, lookup: Lookup, vocab: Vocabulary) -> Collate:
        table = np.zeros(len(lookup.strings), np.int64)
        # A stored vocabulary can have `1.0` for the label `1`.
        spellings = {self.normalize(label): label for label in reversed(vocab.get_tokens(self.namespace))}
        for index in np.unique(column.values):
            label = lookup.strings[index]
            if label == "-1" and label not in spellings:
                raise DataError(f"the label '-1' did not occur in training. {MINUS_ONE_ADVICE}")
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
            advice = f" {MINUS_ONE_ADVICE}" * (label == "-1")
            raise DataError(f"skip_label_indexing needs a number from 0 to {self._LIMIT - 1:,}, got {label!r}.{advice}")
        return [label]

    @override
    def count(self, column: Column, lookup: Lookup, counts: Counts) -> None:
        highest = max(int(label) for label, _ in column.frequencies(lookup.strings))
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
