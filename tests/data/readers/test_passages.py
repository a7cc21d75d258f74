import json
from pathlib import Path

import pytest

from gistnlp import DatasetReader
from gistnlp.config import parse
from gistnlp.data import Dataset
from gistnlp.errors import DataError

PASSAGE = "Wool is dear. Ashby sells wool."


def reader():
    return parse(DatasetReader, {"type": "squad", "tokenizer": "words"}).construct()


def read(value, name="in.jsonl", indent=None):
    Path(name).write_text(json.dumps(value, indent=indent))
    return list(reader()._read(Path(name)))


@pytest.mark.parametrize(
    ("answers", "spans"),
    [
        ("wool", [(0, 4), (26, 30)]),
        ([{"text": "Ashby", "answer_start": 14}, *[{"text": "wool", "answer_start": 26}] * 2], [(26, 30)]),
        ({"text": [" wool"], "answer_start": [25]}, [(26, 30)]),
        ([{"text": "Ashby", "answer_start": 3}], [(14, 19)]),
        (["tin"], []),
    ],
)
def test_the_span_is_the_most_chosen_or_else_any_occurrence(answers, spans):
    (record,) = read({"question": "What?", "context": PASSAGE, "answers": answers}, "in.json")
    assert record["span"] == [(0, *span) for span in spans]


@pytest.mark.parametrize("indent", [None, 2])
def test_squads_own_layout_with_an_impossible_question(indent):
    asked = [
        {"id": "a", "question": "Who sells?", "answers": [{"text": "Ashby", "answer_start": 14}]},
        {"id": "b", "question": "Who buys?", "answers": [], "is_impossible": True},
    ]
    records = read({"version": "2", "data": [{"paragraphs": [{"context": PASSAGE, "qas": asked}]}]}, "in.json", indent)
    assert [(record["id"], record["passage"]) for record in records] == [("a", [PASSAGE]), ("b", [PASSAGE])]
    sizes = [len(Dataset.from_records(reader(), records, purpose)) for purpose in ("train", "evaluate", "predict")]
    assert sizes == [1, 1, 2]


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ({"data": [{"title": "Towns"}]}, "not in SQuAD's layout"),
        ({"data": [{"paragraphs": [{"context": "a", "qas": [{"id": "q7"}]}]}]}, "question q7: the field 'question'"),
        ({"question": "a", "passage": "b", "answers": [3]}, "an answer must be text"),
    ],
)
def test_mistakes(value, message):
    with pytest.raises(DataError, match=message):
        read(value, "in.json")


def test_broken_json_is_reported_at_its_own_line():
    Path("in.json").write_text('{"data": [\n{"paragraphs": []},\n]}')
    with pytest.raises(DataError, match=r"not valid JSON: .* line [23]"):
        list(reader()._read(Path("in.json")))
