"""Fields of a user's own."""

import re

import pytest
import torch
from overrides import override

from gistnlp.data import CountedVocabulary, Dataset, DatasetReader, Field, Segments, Text
from tests.support import ROOT


class OldAmount(Field):
    _typecode = "f"
    _when_empty = "without an amount"

    @override
    def _encode(self, value, encoding) -> Segments:
        return [[value] if value else []]

    def _collator(self, column, lookup, vocab):
        return lambda records: torch.from_numpy(column.gather(records)[0][:, 0])


class Reversing:
    def _encode(self, value, encoding):
        return [run[::-1] for run in super()._encode(value, encoding)]


class OldText(Reversing, Text):
    pass


def batch_of(field, values):
    reader = type("Reader", (DatasetReader,), {"fields": {"value": field}})()
    dataset = Dataset.from_records(reader, [{"value": value} for value in values], "train")
    return dataset.batcher(CountedVocabulary(dataset.counts()))(range(len(dataset)))["value"], dataset.notes


def test_the_manuals_field_makes_a_batch():
    names = {}
    exec(re.findall(r"```python\n(.*?)```", (ROOT / "docs/guides/components.md").read_text(), re.DOTALL)[-1], names)
    assert batch_of(names["Amount"](), ["1.5", 2])[0].tolist() == [1.5, 2]


@pytest.mark.parametrize("kind", [OldAmount, type("Child", (OldAmount,), {})])
def test_hooks_may_have_the_names_of_version_0_1(kind):
    amounts, notes = batch_of(kind(), [1.5, 0, 2])
    assert (amounts.tolist(), notes) == ([1.5, 2], {"value without an amount, so skipped": 1})


def test_such_a_hook_may_come_from_a_mixin_and_call_the_built_in_one():
    assert batch_of(OldText(), [["a", "b"]])[0].tokens() == [["b", "a"]]
    assert batch_of(Text(), [["a", "b"]])[0].tokens() == [["a", "b"]]
