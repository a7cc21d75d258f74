import asyncio
import gzip
import os
import re
import sys
from pathlib import Path

import pytest

pytest.importorskip("mcp")

import mcp

from gistnlp.errors import DataError
from gistnlp.integrations.mcp import create_server
from tests.documents.files import pdf
from tests.gist.retrieval.notes import NOTES, write
from tests.serving.support import overlap_gist
from tests.support import ROOT

LINES = [f"2026-03-01 10:{number // 60:02}:{number % 60:02} INFO request {number} served\n" for number in range(1, 601)]
LINES[399] = "2026-03-01 10:06:40 ERROR the upload failed because the disk is full\n"


def calls(server, *requests):
    """Each call's texts or, for an error, its message."""

    async def run():
        async with mcp.Client(server) as client:
            results = [await client.call_tool(name, arguments) for name, arguments in requests]
        return [one.content[0].text if one.is_error else [part.text for part in one.content] for one in results]

    return asyncio.run(run())


def test_an_agent_reads_a_log_by_a_question_and_then_by_lines_over_standard_input():
    write(NOTES | {"app.log": "".join(LINES)})
    environment = dict(os.environ, PYTHONPATH=str(ROOT))
    server = mcp.StdioServerParameters(command=sys.executable, args=["-m", "gistnlp", "mcp", "notes"], env=environment)
    cut, lines, found = calls(
        server,
        ("read", {"path": "app.log", "question": "Why did the upload fail?", "tokens": 120}),
        ("read", {"path": "notes/app.log", "lines": "398-401"}),
        ("search", {"question": "When was the fire?", "top": 1}),
    )
    assert ("the disk is full" in cut[0], len(cut[0].split()) <= 120, cut[1].startswith("From lines")) == (True,) * 3
    assert lines == ["".join(LINES[397:401])]
    gap = re.search(r"… lines (\d+)-(\d+) …", cut[0])
    ((left_out, *_),) = calls(
        create_server(["notes"]), ("read", {"path": "app.log", "lines": gap[0], "tokens": 99_999})
    )
    assert left_out == "".join(LINES[int(gap[1]) - 1 : int(gap[2])])
    assert found[0].startswith(f"{Path('notes/mill.txt').resolve()}, line 1")


def test_ranges_in_any_spelling_and_within_the_budget():
    write({"app.log": "".join(LINES)})
    ranges = {"7": (7, 7), "7-9": (7, 9), "… lines 7-9 …": (7, 9), "599-": (599, 600), "599-9999": (599, 600)}
    requests = [("read", {"path": "app.log", "lines": one}) for one in [*ranges, [7, 9], "0-3", "601", "9-7", "all"]]
    *results, (text, note) = calls(
        create_server(["notes"], overlap_gist()), *requests, ("read", {"path": "app.log", "lines": "5-", "tokens": 99})
    )
    assert results[:6] == [["".join(LINES[first - 1 : last])] for first, last in [*ranges.values(), (7, 9)]]
    assert all(isinstance(message, str) for message in results[6:])
    following = int(re.search(r"go on at line (\d+)", note)[1])
    assert (text, 5 < following < 20) == ("".join(LINES[4 : following - 1]), True)


def test_pages():
    pytest.importorskip("pypdfium2")
    write({"a.pdf": pdf([[(700, 10, text)] for text in ("It rains.", "Tickets cost nine euros.", "It is late.")])})
    cut, page = calls(
        create_server(["notes"], overlap_gist()),
        ("read", {"path": "a.pdf", "question": "What do tickets cost?", "tokens": 6}),
        ("read", {"path": "a.pdf", "pages": 2}),
    )
    assert (cut, page[0].strip()) == (["Tickets cost nine euros.", "From pages 2, of 3."], "Tickets cost nine euros.")


def test_nothing_outside_the_folders_is_read():
    write(NOTES | {".env": "The secret is here."})
    write({"key.txt": "The secret is here."}, "notes-private")
    os.symlink("../notes-private/key.txt", "notes/link.txt")
    os.symlink("../notes-private", "notes/linked")
    os.mkfifo("notes/pipe.txt")
    outside = ["../notes-private/key.txt", "notes-private/key.txt", os.path.abspath("notes-private/key.txt"), ".."]
    paths = [*outside, "link.txt", "linked/key.txt", ".env", "pipe.txt", "-", "sample:texts/ferry.txt", "a\0"]
    *refusals, listing, found = calls(
        create_server(["notes"], overlap_gist()),
        *(("read", {"path": path}) for path in [*paths, "."]),
        ("search", {"question": "Where is the secret?"}),
    )
    assert all("There is no file" in message for message in refusals)
    assert (listing[0].split(), found) == (
        sorted([*NOTES, "pipe.txt"]),
        ["No passage shares a word or a subject with the question."],
    )


def test_only_small_plain_text_is_read_without_a_process(monkeypatch):
    write({"a.md": "# Rent\n\nIt is due monthly.", "long.txt": "It is due. " * 10_000, "a.html": "<p>It is due.</p>"})
    Path("notes/hidden.txt").write_bytes(pdf(["It is due."]))
    Path("notes/packed.txt").write_bytes(gzip.compress(b"It is due."))

    async def refuse(_, file, name):
        raise DataError("isolated")

    monkeypatch.setattr("gistnlp.documents.isolated.IsolatedReader.read", refuse)
    names = ["a.md", "long.txt", "a.html", "hidden.txt", "packed.txt"]
    plain, *others = calls(create_server(["notes"], overlap_gist()), *(("read", {"path": name}) for name in names))
    assert "It is due monthly." in plain[0]
    assert [one.endswith("isolated") for one in others] == [True] * 4
