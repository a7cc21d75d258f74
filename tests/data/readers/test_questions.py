import json
from pathlib import Path

import pytest

from gistnlp.config import parse
from gistnlp.data import DatasetReader
from gistnlp.data.cache import read_dataset
from gistnlp.data.readers.marked_question import find_answers
from gistnlp.errors import DataError
from gistnlp.gist.retrieval.bm25 import retrieve
from tests.support import read_lines, write_lines


def read(path, purpose="evaluate", kind="questions"):
    settings = {"type": kind, "tokenizer": "words"}
    return read_dataset(parse(DatasetReader, settings).construct(), path, purpose, settings)


@pytest.mark.parametrize(
    ("answer", "paragraph", "found"),
    [
        ("early-life", "his Early- life, or early life", ["Early- life", "early life"]),
        ("U.S.", "the U . S . or the US, not a bus", ["U . S", "US"]),
        ("caf\u00e9 noir", "CAFE\u0301 noir", ["CAFE\u0301 noir"]),
        ("3.5", "35 or 3 . 5", ["3 . 5"]),
        ("art", "party", []),
        ("(", "( )", []),
        ("a " * 60 + "b", "a" * 70, []),  # With no search that doubles at each word.
    ],
)
def test_answers_are_found_whatever_their_spelling(answer, paragraph, found):
    assert [paragraph[start:end] for _, start, end in find_answers([answer], [paragraph])] == found


def test_shared_paragraphs_are_stored_once_and_unmatched_questions_are_not_trained_on():
    records = [{"Question": "q", "paragraphs": ["sea salt", "tin"], "answers": answer} for answer in ("tin", ["wool"])]
    path = write_lines("in.jsonl", records)
    dataset = read(path)
    assert len(dataset.columns["@paragraphs.tokens"].values) == 3
    assert dataset.lengths()["paragraphs"].tolist() == [3, 3]
    assert [record.get("paragraphs") for record in dataset.records()] == [None, None]
    assert read(path, "train").notes == {"answers in no paragraph, so skipped": 1}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"paragraphs": None}, "'paragraphs' is missing"),
        ({"paragraphs": [1]}, "must hold text"),
        ({"answers": []}, "answers"),
    ],
)
def test_a_bad_record_is_named(change, message):
    with pytest.raises(DataError, match=f"line 1.*{message}"):
        read(write_lines("in.jsonl", [{"question": "q", "paragraphs": ["a"], "answers": ["a"]} | change]))


def test_thunlps_pair_of_files():
    documents = [[{"document": ["too", "short"]}, {"document": ["it", "lies", "in", "the", "U", ".", "S", "."]}]]
    write_lines("dev.json", documents)
    with pytest.raises(DataError, match="not one of a pair"):
        read("dev.json", kind="thunlp_openqa")
    for answer, match in [("U.S.", [0, 15, 20]), ("lies", [0, 3, 7])]:  # The cache must see the other file change.
        write_lines("dev.txt", [{"question": "Where?", "answers": [answer]}])
        dataset = read("dev.json", kind="thunlp_openqa")
        assert dataset.records()[0]["matches"] == [match]
    write_lines("dev.json", documents * 2)
    with pytest.raises(DataError, match="one has fewer"):
        read("dev.txt", kind="thunlp_openqa")


def test_retrieval_ranks_by_shared_rare_words():
    paragraphs = ["salt town", "tin town", "sea salt town", "wool", "chalk"]
    assert list(retrieve(["Which town has SEA salt?", "the"], paragraphs, 9)) == [[2, 0, 1], []]
    assert list(retrieve(["salt"], ["the", ""], 9)) == [[]]


def squad(*things):
    def paragraph(thing):
        asked = [{"id": thing, "question": f"Who sells {thing}?", "answers": [{"text": "Ashby"}] * 2}]
        return {"context": f"Ashby has {thing}.", "qas": [*asked, {"id": "none", "question": "Why?", "answers": []}]}

    return json.dumps({"data": [{"paragraphs": [paragraph(thing)]} for thing in things]})


def test_preparing_squad(command):
    Path("in").mkdir()
    Path("in/train-v2.0.json").write_text(squad(*(f"item{number}" for number in range(10))))
    assert command("prepare", "squad", "lone", "--from", "in")[0] == 0
    assert [len(read_lines(f"lone/{split}.jsonl")) for split in ("train", "dev", "test")] == [8, 1, 1]
    Path("in/dev-v2.0.json").write_text(squad("tin", "wool"))
    command("prepare", "squad", "out", "--from", "in")
    held_out = sorted(read_lines("out/dev.jsonl") + read_lines("out/test.jsonl"), key=lambda record: record["id"])
    assert held_out[0] == {
        "id": "tin",
        "question": "Who sells tin?",
        "answers": ["Ashby"],
        "paragraphs": ["Ashby has tin."],
    }
    assert len(read_lines("out/train.jsonl")) == 10
    Path("in/dev-v2.0.json").write_text("[]")
    assert "not in SQuAD's layout" in command("prepare", "squad", "bad", "--from", "in")[2]


def test_preparing_triviaqa(command):
    def write(name, key, files, *ids):
        entry = {"Question": "Who sells tin?", "Answer": {"Value": "Ashby", "Aliases": ["Ashby", "Ash"]}}
        entry[key] = [{"Filename": file} for file in files]
        Path("in/qa", name).write_text(json.dumps({"Data": [entry | {"QuestionId": one} for one in ids]}))

    for name, text in {"qa/x": "tin", "evidence/web/1/a.txt": "Tin, wool.", "evidence/wikipedia/b.txt": "Tin."}.items():
        Path("in", name).parent.mkdir(parents=True)
        Path("in", name).write_text(text)
    write("web-train.json", "SearchResults", ["1/a.txt", "../../qa/x"], "a", "b")
    write("wikipedia-train.json", "EntityPages", ["b.txt"], "a")
    write("wikipedia-dev.json", "EntityPages", ["b.txt"], "b", "c")
    assert "lacks 1 of the files" in command("prepare", "triviaqa", "out", "--from", "in")[2]
    (record,) = read_lines("out/train.jsonl")
    assert (record["id"], record["answers"], record["paragraphs"]) == ("a", ["Ashby", "Ash"], ["Tin.", "Tin, wool."])
    assert {read_lines(f"out/{split}.jsonl")[0]["id"] for split in ("dev", "test")} == {"b", "c"}
