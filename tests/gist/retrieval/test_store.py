"""What the cached index keeps, and what it survives."""

import random
import shutil
import sqlite3
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from gistnlp.errors import DataError
from gistnlp.gist import SearchIndex
from tests.gist.retrieval.notes import NOTES, write

SECRET = "The password is xylograph."


@pytest.fixture(autouse=True)
def _own_cache(monkeypatch):
    monkeypatch.setenv("GISTNLP_CACHE", str(Path("cache").resolve()))


def found(question, paths="notes", **options):
    with SearchIndex(paths, **options) as index:
        return [Path(passage.file).name for passage, _ in index.candidates(question, 9, by_meaning=False)]


def is_stored():
    return any(b"ylograph" in file.read_bytes() for file in Path("cache").rglob("*") if file.is_file())


@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_standard_input_is_never_stored(name):
    write(NOTES)
    write({"in.txt": SECRET}, "elsewhere")
    program = (
        f"from gistnlp.gist import SearchIndex; print(len(SearchIndex(['notes', {name!r}]).candidates('password', 9)))"
    )
    with open("elsewhere/in.txt") as given:
        assert subprocess.check_output([sys.executable, "-c", program], stdin=given, cwd=Path.cwd()).strip() == b"1"
    assert not is_stored()


@pytest.mark.parametrize("change", ["delete", "edit", "empty"])
def test_what_leaves_a_folder_leaves_every_index_of_it(change):
    write(NOTES | {"key.txt": SECRET})
    write(NOTES, "more")
    assert found("password") == found("password", ["notes", "more"]) == found("password", no_ignore=True) == ["key.txt"]
    assert is_stored()
    assert {stat.S_IMODE(file.stat().st_mode) for file in Path("cache/search").iterdir()} == {0o600}
    for file in Path("notes").glob("*" if change == "empty" else "key.txt"):
        file.unlink()
    write({"key.txt": "Nothing."} if change == "edit" else {})
    if change == "empty":
        with pytest.raises(DataError, match="no document"):
            found("password")
    else:
        assert found("password") == []
    assert not is_stored()
    assert "mill.txt" in found("fire", "more")


def test_a_newly_ignored_file_leaves_the_index():
    write(NOTES | {"key.txt": SECRET})
    assert found("password") == ["key.txt"]
    write({".gitignore": "key.txt"})
    assert (found("password"), is_stored()) == ([], False)


def test_any_search_removes_an_index_whose_folder_is_gone_or_whose_format_is_another():
    write(NOTES)
    write({"key.txt": SECRET}, "private")
    assert (found("fire"), found("password", "private")) == (["mill.txt"], ["key.txt"])
    shutil.rmtree("private")
    with closing(sqlite3.connect("cache/search/old.sqlite")) as old:
        old.executescript(f"CREATE TABLE passages (passage); INSERT INTO passages VALUES ('{SECRET}')")
    assert (found("fire"), is_stored(), len(list(Path("cache/search").iterdir()))) == (["mill.txt"], False, 1)


@pytest.mark.parametrize(
    "damage",
    [*range(12), "DROP TABLE passages", "DROP TABLE terms_data", "UPDATE passages SET passage = '[1'"],
)
def test_a_damaged_index_is_rebuilt(damage):
    write(NOTES)
    found("fire")
    (file,) = Path("cache/search").iterdir()
    if isinstance(damage, str):
        with closing(sqlite3.connect(file)) as database:
            database.executescript(damage)
    else:
        data = bytearray(file.read_bytes())
        data[damage * 4096 : damage * 4096 + 4096] = random.Random(damage).randbytes(4096)
        file.write_bytes(data)
    assert found("fire") == found("fire") == ["mill.txt"]
    assert file.read_bytes().startswith(b"SQLite")


def test_any_thread_may_use_an_index():
    write(NOTES)

    def ask(number):
        if number % 4 == 0:
            index.update()
        return [passage.file for passage, _ in index.candidates("fire", 9)]

    with SearchIndex("notes") as index, ThreadPoolExecutor(4) as threads:
        assert list(threads.map(ask, range(40))) == [["notes/mill.txt"]] * 40
