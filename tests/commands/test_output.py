import os
import stat
import sys
import zipfile
from pathlib import Path

import pytest

from gistnlp.commands.output import output_file
from gistnlp.errors import ConfigurationError
from gistnlp.paths import atomic


@pytest.mark.parametrize("beside", ["b.txt", "config.json", "model.tar.gz", "seeds.json"])
def test_no_file_of_an_input_folder_is_overwritten(command, beside):
    Path("notes").mkdir()
    for name in ("a.txt", beside):
        Path("notes", name).write_text("One two. Three four.")
    status, _, errors = command("compress", "notes", "--words", 2, "--output-file", "notes/a.txt")
    assert (status, "Choose a new name" in errors, Path("notes/a.txt").read_text()) == (2, True, "One two. Three four.")


@pytest.mark.parametrize("given", ["-", "link", "links", "a.zip!b.txt", "(a.zip)#b.txt"])
def test_an_input_is_known_under_any_name(given, monkeypatch):
    zipfile.ZipFile("a.zip", "w").close()
    os.symlink("a.zip", "link")
    Path("links").mkdir()
    os.symlink("../a.zip", "links/b.txt")
    with open("a.zip" if given == "-" else os.devnull) as redirected:
        monkeypatch.setattr(sys, "stdin", redirected)
        with pytest.raises(ConfigurationError, match="a new name"), output_file("a.zip", given):
            pass


def test_results_may_be_saved_in_a_run_again_but_not_over_its_own_files():
    Path("run").mkdir()
    for name in ("config.json", "scores.json"):
        Path("run", name).write_text("old")
    with output_file("run/scores.json", runs=["run"]) as file:
        file.write("new")
    with pytest.raises(ConfigurationError), output_file("run/config.json", runs=["run"]):
        pass
    assert [Path("run", name).read_text() for name in ("config.json", "scores.json")] == ["old", "new"]


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o444, 0o664])
def test_a_replaced_file_keeps_its_permissions(mode):
    Path("a").touch()
    Path("a").chmod(mode)
    with atomic(Path("a")) as partial:
        partial.write_text("new")
        assert not partial.stat().st_mode & 0o077
    assert (stat.S_IMODE(os.stat("a").st_mode), Path("a").read_text()) == (mode, "new")
