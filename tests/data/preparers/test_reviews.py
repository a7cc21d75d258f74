import gzip
from collections import Counter
from pathlib import Path

import pytest

from gistnlp.data.preparers import reviews
from gistnlp.data.readers.styles import StyleReader
from gistnlp.errors import DataError
from tests.support import read_lines, serving, write_lines


def review(number, tokens=70):
    return " ".join([f"word{number}", *["so"] * (tokens - 1)])


def folder(files):
    Path("in").mkdir(exist_ok=True)
    for name, text in files.items():
        Path("in", name).write_text(text)
    return Path("in")


@pytest.mark.parametrize(("text", "stars"), [("text", "stars"), ("reviewText", "overall")])
def test_a_dump_is_filtered_balanced_and_split(text, stars, command):
    good = {review(n, 70 + 80 * (n % 2)): 4 + n % 2 for n in range(30)} | {review(n): 2.0 for n in range(30, 50)}
    unusable = [(review(50, 69), 1), (review(51, 151), 1), (review(52), 3), (review(31).upper(), 1), (None, 1)]
    write_lines(
        folder({"yelp_business.json": "{}"}) / "dump.json", ({text: t, stars: s} for t, s in [*good.items(), *unusable])
    )
    assert command("prepare", "reviews", "out", "--from", "in")[0] == 0
    splits = [read_lines(f"out/{name}.jsonl") for name in ("train", "dev", "test")]
    assert [Counter(row["label"] for row in rows) for rows in splits] == [
        {"positive": n, "negative": n} for n in (16, 2, 2)
    ]
    rows = [row for rows in splits for row in rows]
    assert len({row["text"] for row in rows}) == 40
    assert all((good[row["text"]] > 3) == (row["label"] == "positive") for row in rows)


def test_the_download_and_one_that_is_cut_short(command, monkeypatch):
    rows = [{"reviewText": review(n), "overall": 1 + 4 * (n % 2)} for n in range(8)]
    Path("dump.gz").write_bytes(gzip.compress(write_lines("dump", rows).read_bytes()))
    for cut_short, status in ((True, 2), (False, 0)):
        with serving(Path.cwd(), cut_short) as url:
            monkeypatch.setattr(reviews, "AMAZON_URL", f"{url}/dump.gz")
            assert command("prepare", "reviews", "out")[0] == status
    assert len(read_lines("out/train.jsonl")) == 4


def test_shens_files_keep_their_splits_and_gain_rewrites(command):
    files = {f"sentiment.{split}.{n}": f"{split} {n}\r\n\r\n" for split in ("train", "dev", "test") for n in (0, 1)}
    folder(files | {"reference.0": "test 0\tbetter\n"})
    assert command("prepare", "reviews", "out", "--from", "in")[0] == 0
    assert read_lines("out/test.jsonl") == [
        {"text": "test 0", "label": "0", "references": ["better"]},
        {"text": "test 1", "label": "1"},
    ]
    with pytest.raises(DataError, match="several splits"):
        list(StyleReader()._read(Path("in")))


def test_a_folder_of_any_layouts_is_one_data_set():
    files = {
        "a.csv": "Text;Label\nhi, you;casual\n",
        "formal.txt": "Dear Sir\rYours\r",
        "z.jsonl": '{"text": "arr", "label": 3}',
    }
    records = [(row["tokens"], row["label"]) for row in StyleReader()._read(folder(files))]
    assert records == [("hi, you", "casual"), ("Dear Sir", "formal"), ("Yours", "formal"), ("arr", 3)]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"notes.md": ""}, "has no reviews"),
        ({"a.json": '{"text": "x", "stars": 7}'}, "line 1: the field 'stars' must be a number from 1 to 5"),
        ({"a.json": '{"text": "x"}'}, "this is not a review"),
        ({"a.json": '{"text": "x", "stars": 5}'}, "Too few reviews"),
        ({"sentiment.train.0": "x"}, "sentiment.dev.0"),
    ],
)
def test_wrong_files_are_explained(files, message, command):
    status, _, errors = command("prepare", "reviews", "out", "--from", folder(files))
    assert (status, message in errors, list(Path().glob("out/*"))) == (2, True, [])
