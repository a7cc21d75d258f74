import html
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gistnlp.files import read_text
from tests.support import ROOT, write_lines

FERRY = ROOT / "fixtures" / "texts" / "ferry.txt"
HOSTILE = "The <script>alert('ferry')</script> ferry \x1b[2J\x9b sank & \rburned in the harbour."


def test_highlight_is_plain_when_piped_and_shaded_on_a_terminal(command, monkeypatch):
    assert command("highlight", FERRY)[1] == FERRY.read_text()
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    shaded = command("highlight", FERRY)[1]
    assert re.search(r"\x1b\[[\d;]+mferries\x1b\[0m", shaded)
    assert re.sub(r"\x1b\[[\d;]+m", "", shaded) == FERRY.read_text()
    monkeypatch.setenv("NO_COLOR", "1")
    assert command("highlight", FERRY)[1] == FERRY.read_text()


def test_text_stays_text(command, monkeypatch):
    write_lines("in.jsonl", [{"id": "<b>\x1b", "text": HOSTILE}])
    page = command("highlight", "in.jsonl", "--format", "html")[1]
    assert not re.search("<script|<b>|\x1b|src=|href=", page)
    assert "<script>alert('ferry')</script> ferry \\x1b[2J" in html.unescape(re.sub("</?mark.*?>", "", page))
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    for arguments in (["highlight", "--color", "always"], ["compress", "--ratio", 1], ["keywords"]):
        assert not re.search("[\x1b\x9b\r]", re.sub(r"\x1b\[[\d;]+m", "", command(*arguments, "in.jsonl")[1]))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_other_encodings_give_the_same(encoding, command):
    text = FERRY.read_text() + "The café’s “view” costs €5."
    Path("clean.txt").write_text(text, encoding="utf-8")
    Path("saved.txt").write_text(text, encoding=encoding)
    saved, clean = (command("highlight", name, "--format", "json") for name in ("saved.txt", "clean.txt"))
    result = json.loads(saved[1])
    assert ("warnings" in result) == ("saved.txt is read as" in saved[2]) == (encoding == "cp1252")
    assert (saved[0], result | {"warnings": []}) == (0, json.loads(clean[1]) | {"warnings": []})


@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\ufeff"), max_size=30)
    | st.text("a5£°é’😀北 \x1b", max_size=30)
)
def test_valid_utf_8_is_always_read_as_such(text):
    Path("any.txt").write_bytes(text.encode())
    assert read_text("any.txt") == text


def test_several_documents_keep_their_order_and_ids(command):
    write_lines("in.jsonl", [{"id": 5, "text": "The ferry sank."}, {"text": ""}])
    output = command("compress", "in.jsonl", FERRY, "--words", 3, "--format", "json")[1]
    records = list(map(json.loads, output.splitlines()))
    assert [(record.get("id"), record["text"]) for record in records[:2]] == [(5, "The ferry sank."), (None, "")]
    assert records[1].pop("warnings") == ["There is no text to shorten."]
    assert [list(record)[-4:] for record in records] == [["text", "spans", "size", "original_size"]] * 3
    assert len(records[1]) == 4
    assert records[2]["id"] == str(FERRY)
    assert command("keywords", "in.jsonl", "--top", 1)[1].startswith("==> 5 <==\nferry")


def test_standard_input_without_importing_spacy():
    arguments = [sys.executable, "-X", "importtime", "-m", "gistnlp", "keywords", "--top", "3"]
    result = subprocess.run(arguments, input=FERRY.read_text(), capture_output=True, text=True)
    assert "electric ferries" in result.stdout.splitlines()
    assert not re.search(r"\| +(spacy|sklearn|transformers)$", result.stderr, re.MULTILINE)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["highlight", FERRY, "absent.txt"], "absent.txt: no such file"),
        (["highlight", "in.jsonl"], "line 1: the field 'text' must be text"),
        (["compress", FERRY, "--words", 1, "--keep", "ferr"], "ferry.txt: The spans to keep"),
        (["keywords", "in.jsonl", "--output-file", "in.jsonl"], "also another"),
        (["keywords", "picture.png"], "is an image"),
    ],
)
def test_mistakes(arguments, message, command):
    write_lines("in.jsonl", [{"text": 5}])
    Path("picture.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x81")
    status, output, errors = command(*arguments)
    assert (status, output) == (2, "")
    assert message in errors
