import json
import zipfile
from pathlib import Path

import pytest

from gistnlp.data.preparers import visdial
from tests.support import read_lines, serving

SPLITS = ("train", "dev", "test")


@pytest.fixture
def official():
    """42 dialogues: one repeats a caption, one has no COCO captions, and odd images have only three."""
    folder = Path("official")
    folder.mkdir()
    rounds = [{"question": 1, "answer": 0, "answer_options": [0, 1]}, {"question": 0, "answer": 1}]
    dialogs = [{"image_id": image, "caption": f"picture {image}", "dialog": rounds} for image in range(42)]
    dialogs[40]["caption"] = "Picture 3."
    data = {"questions": ["any people", "is it day"], "answers": ["yes", "no"], "dialogs": dialogs}
    (folder / "visdial_0.9_train.json").write_text(json.dumps({"data": data}))
    annotations = [
        {"image_id": image, "id": image * 10 + number, "caption": f"View {number} of {image}.\n"}
        for image in range(41)
        for number in range(3 if image % 2 else 6)
    ]
    with zipfile.ZipFile(folder / "annotations.zip", "w") as archive:
        archive.writestr("annotations/captions_train2014.json", json.dumps({"annotations": annotations}))
    return folder


def splits(folder):
    return [read_lines(f"{folder}/{split}.jsonl") for split in SPLITS]


def test_the_papers_data_set(official, command):
    assert command("prepare", "visdial", "out", "--from", official)[0] == 0
    train, dev, test = splits("out")
    assert [len(split) for split in (train, dev, test)] == [32, 4, 4]
    assert sorted(record["image_id"] for record in train + dev + test) == list(range(40))
    assert all(record["descriptions"] == [f"picture {record['image_id']}"] for record in train + dev)
    assert all(record["descriptions"] == [f"View {n} of {record['image_id']}." for n in range(5)] for record in test)
    assert [tuple(turn.values()) for turn in test[0]["turns"]] == [
        ("A", "is it day"),
        ("B", "yes"),
        ("A", "any people"),
        ("B", "no"),
    ]


def test_the_seed_decides_the_split_and_nothing_is_overwritten(official, command):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        command("prepare", "visdial", name, "--from", official, "--seed", seed)
    assert splits("a") == splits("b") != splits("c")
    status, _, errors = command("prepare", "visdial", "c", "--from", official, "--seed", 1)
    assert (status, "--force" in errors, splits("a") == splits("c")) == (2, True, False)


def test_a_download_that_is_cut_short_is_not_kept(official, command, monkeypatch):
    command("prepare", "visdial", "local", "--from", official)
    with zipfile.ZipFile(official / "annotations.zip", "a") as archive:
        archive.write(official / "visdial_0.9_train.json", "visdial_0.9_train.json")
    with serving(official, cut_short=True) as url:
        monkeypatch.setattr(visdial, "URLS", [f"{url}/annotations.zip"])
        status, _, errors = command("prepare", "visdial", "out")
    assert (status, url in errors, "--from" in errors, Path("out").exists()) == (2, True, True, False)
    with serving(official) as url:
        monkeypatch.setattr(visdial, "URLS", [f"{url}/annotations.zip"])
        assert command("prepare", "visdial", "out")[0] == 0
    assert splits("out") == splits("local")


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (None, "No captions_*.json"),
        ('{"annotations": [', "not in the official layout"),
        ('{"annotations": [{"image_id": 99, "id": 1, "caption": "x"}]}', "None of the 42 dialogues"),
    ],
)
def test_wrong_files_are_explained(official, command, contents, message):
    (official / "annotations.zip").unlink()
    if contents:
        (official / "captions_val2014.json").write_text(contents)
    status, _, errors = command("prepare", "visdial", "out", "--from", official)
    assert (status, message in errors) == (2, True)
