from pathlib import Path

import pytest

from gistnlp import DatasetReader
from gistnlp.config import parse
from gistnlp.errors import DataError

FILE = """-DOCSTART- -X- O O

Lode NNP I-NP I-ORG
Ferries NNPS I-NP I-ORG
Curlew NNP B-NP B-ORG
sank VBD I-VP O

# # I-NP O
"""


def read(text, name="in.txt", **settings):
    Path(name).write_text(text, newline="")
    return list(parse(DatasetReader, {"type": "conll2003", **settings}).construct()._read(Path(name)))


@pytest.mark.parametrize(
    ("settings", "tags"),
    [
        ({}, "I-ORG I-ORG B-ORG O"),
        ({"convert_to_coding_scheme": "BIO"}, "B-ORG I-ORG B-ORG O"),
        ({"coding_scheme": "BIOUL"}, "B-ORG L-ORG U-ORG O"),
        ({"tag_label": "chunk", "convert_to_coding_scheme": "BIOUL"}, "B-NP L-NP U-NP U-VP"),
        ({"tag_label": "pos", "convert_to_coding_scheme": "BIOUL"}, "NNP NNPS NNP VBD"),
    ],
)
def test_a_column_is_read_and_converted(settings, tags):
    first, second = read(FILE, **settings)
    assert first == {"tokens": ["Lode", "Ferries", "Curlew", "sank"], "tags": tags.split()}
    assert (second["tokens"], second.where) == (["#"], "in.txt, line 8")


@pytest.mark.parametrize(("old", "new"), [(" ", "\t"), (" ", "   "), ("\n", " \r\n"), ("\n\n", "\n \t\n\n")])
def test_other_separators_give_the_same_records(old, new):
    assert read(FILE.replace(old, new)) == read(FILE)


def test_fewer_columns():
    assert read("Reed Harbour\tB-LOC\nfloods\tO") == [{"tokens": ["Reed Harbour", "floods"], "tags": ["B-LOC", "O"]}]
    assert read("It\nrains\n") == [{"tokens": ["It", "rains"], "tags": None}]
    assert read("It PRP B-NP\n", type="conll2000", tag_label="pos")[0]["tags"] == ["PRP"]
    assert read("It PRP B-NP\n", type="conll2000", coding_scheme="BIOUL")[0]["tags"] == ["U-NP"]


def test_json_lines_are_converted_too():
    (record,) = read('{"sentence": "Oakby", "tags": ["B-LOC"]}', "in.jsonl", coding_scheme="BIOUL", tokenizer="words")
    assert record["tags"] == ["U-LOC"]


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        (FILE.replace("VBD ", ""), {}, "line 6: there are 3 columns, but the file's first line has 4"),
        ("It O\n", {"tag_label": "pos"}, "needs the columns word, pos, chunk, ner"),
        ("Oakby LOC\n", {"coding_scheme": "BIOUL"}, "line 1: the tag 'LOC' cannot be converted"),
    ],
)
def test_mistakes(text, settings, message):
    with pytest.raises(DataError, match=message):
        read(text, **settings)
