"""Fields of a user's own."""

import re

from gistnlp.data import Dataset, DatasetReader
from gistnlp.data.vocabulary.kinds import CountedVocabulary
from tests.support import ROOT


def batch_of(field, values):
    reader = type("Reader", (DatasetReader,), {"fields": {"value": field}})()
    dataset = Dataset.from_records(reader, [{"value": value} for value in values], "train")
    return dataset.batcher(CountedVocabulary(dataset.counts()))(range(len(dataset)))["value"], dataset.notes


def test_the_manuals_field_makes_a_batch():
    names = {}
    exec(re.findall(r"```python\n(.*?)```", (ROOT / "docs/guides/components.md").read_text(), re.DOTALL)[-1], names)
    assert batch_of(names["Amount"](), ["1.5", 2])[0].tolist() == [1.5, 2]
