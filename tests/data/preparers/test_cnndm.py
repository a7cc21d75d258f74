import hashlib
import shutil
import tarfile
from pathlib import Path

import pytest

from gistnlp.data.preparers import cnndm
from tests.support import read_lines, serving

STORY = "\r\n\r\n".join(
    ["Ferry returns", "It sailed on Monday.", "@highlight", "Ferry is back", "@highlight", "Fares fall"]
)


@pytest.fixture
def official():
    stories = Path("official/cnn/stories")
    stories.mkdir(parents=True)
    for split, names in {"train": ["a", "empty", "absent"], "val": ["b"], "test": ["c"]}.items():
        Path(f"official/all_{split}.txt").write_text("".join(f"story:{name}\n" for name in names))
    for name, story in {"a": STORY, "b": STORY, "c": STORY, "empty": "@highlight\n\nNo article"}.items():
        (stories / f"{hashlib.sha1(f'story:{name}'.encode()).hexdigest()}.story").write_text(story)
    return Path("official")


def test_stories_become_records(official, command):
    status, _, errors = command("prepare", "cnndm", "out", "--from", official)
    assert (status, "train: 1 listed stories are missing, and 1 are empty" in errors) == (0, True)
    assert read_lines("out/dev.jsonl") == [
        {
            "id": hashlib.sha1(b"story:b").hexdigest(),
            "text": "Ferry returns.\n\nIt sailed on Monday.",
            "summary": "Ferry is back.\nFares fall.",
        }
    ]


def test_packed_and_downloaded_stories_give_the_same(official, command, monkeypatch):
    command("prepare", "cnndm", "loose", "--from", official)
    for name in ("cnn", "dailymail"):
        with tarfile.open(official / f"{name}_stories.tgz", "w:gz") as archive:
            archive.add(official / "cnn", name)
    shutil.rmtree(official / "cnn")
    command("prepare", "cnndm", "packed", "--from", official)
    with serving(official) as url:
        monkeypatch.setattr(cnndm, "STORIES_URL", url)
        monkeypatch.setattr(cnndm, "LISTS_URL", url)
        command("prepare", "cnndm", "fetched")
    assert read_lines("loose/test.jsonl") == read_lines("packed/test.jsonl") == read_lines("fetched/test.jsonl")


def test_missing_files_are_named(official, command):
    shutil.rmtree(official / "cnn")
    assert "None of the listed stories" in command("prepare", "cnndm", "out", "--from", official)[2]
    (official / "all_val.txt").unlink()
    assert "has no all_val.txt" in command("prepare", "cnndm", "out", "--from", official)[2]
