from pathlib import Path

import pytest

from gistnlp import DatasetReader
from gistnlp.config import parse
from gistnlp.data import Dataset
from gistnlp.errors import DataError
from tests.support import write_lines

RECORD = {"premise": "It rains, hard", "hypothesis": "It is wet", "label": "yes"}


def read(text, name, **settings):
    Path(name).write_text(text)
    return list(parse(DatasetReader, {"type": "text_pairs", **settings}).construct()._read(Path(name)))


@pytest.mark.parametrize(
    ("name", "text", "settings"),
    [
        ("a.tsv", "pair_ID\tsentence_A\tsentence_B\tentailment_judgment\n1\tIt rains, hard\tIt is wet\tyes\n", {}),
        ("a.CSV", 'My pairs\n\nLabel,Sentence 2,Sentence 1\nyes,It is wet,"It rains, hard"\n', {}),
        ("a.csv", "a;b;c\nIt rains, hard;It is wet;yes\n", {"first_key": "a", "second_key": "B", "label_key": "c"}),
        ("a.jsonl", '{"sentence1": "It rains, hard", "sentence2": "It is wet", "gold_label": "yes"}', {}),
        ("a.jsonl", '{"pair": ["It rains, hard", "It is wet"], "label": "yes"}', {}),
    ],
)
def test_tables_and_json_lines(name, text, settings):
    assert read(text, name, **settings) == [RECORD]


def test_a_mistyped_key_does_not_fall_back_on_another_column():
    with pytest.raises(DataError, match=r"line 2: the field 'claim' is missing.*'text1', 'text2'"):
        read("text1,text2,label\na,b,c\n", "a.csv", first_key="claim")


@pytest.mark.parametrize(("purpose", "size"), [("train", 2), ("evaluate", 2), ("predict", 4)])
def test_snli_skips_pairs_without_agreement_except_in_prediction(purpose, size):
    path = write_lines("a.jsonl", [RECORD | {"label": label} for label in ("neutral", "-", -1, "entailment")])
    reader = parse(DatasetReader, {"type": "snli", "tokenizer": "words", "collapse_labels": True}).construct()
    dataset = Dataset.from_records(reader, reader._read(path), purpose)
    assert (len(dataset), sum(dataset.notes.values())) == (size, 4 - size)
    assert next(reader._read(path))["label"] == "non-entailment"
