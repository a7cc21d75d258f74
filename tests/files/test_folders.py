import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from gistnlp.errors import DataError
from gistnlp.files import expand_folders, folder_files, format_suffix

TEXT = (".txt", ".md")


def make(*names, **texts):
    for name, text in {**dict.fromkeys(names, ""), **texts}.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


@pytest.mark.parametrize(
    ("name", "suffix"), [("a/Notes.MD.gz", ".md"), ("app.log.2.gz", ".log"), ("v1.2.txt", ".txt"), ("a.b/c", "")]
)
def test_the_suffix_of_a_format(name, suffix):
    assert format_suffix(name) == suffix


def test_a_folder_gives_its_documents_in_order_and_names_the_rest(caplog):
    make(*(f"notes/{name}" for name in ("b.MD", "a/z.txt.gz", "a/logo.png", ".old/c.txt", "~$open.txt")))
    found = expand_folders(["notes", Path("notes/a/logo.png")], TEXT)
    assert found == ["notes/a/z.txt.gz", "notes/b.MD", "notes/a/logo.png"]
    assert "1 skipped: a/logo.png." in caplog.text
    Path("empty").mkdir()
    with pytest.raises(DataError, match="no document in it"):
        folder_files("empty", TEXT)


@pytest.mark.parametrize("no_ignore", [False, True])
def test_links_are_not_followed_unless_they_are_named(no_ignore, caplog):
    make("notes/a.txt", "notes/.env", "private/key.txt")
    links = {
        "key.txt": "../private/key.txt",
        "env.txt": ".env",
        "up": "..",
        "gone.txt": "nowhere",
        "self.txt": "self.txt",
    }
    for name, target in links.items():
        os.symlink(target, f"notes/{name}")
    os.symlink("notes", "alias")
    assert expand_folders(["alias", "notes/key.txt"], TEXT, no_ignore) == ["alias/a.txt", "notes/key.txt"]
    assert "5 skipped: env.txt (a link)" in caplog.text


def test_ignored_files_need_no_ignore():
    ignored = ["p/build/a.txt", "p/node_modules/x/b.md", "p/secret.txt", "p/sub/draft.md"]
    rules = {"p/.gitignore": "\ufeffbuild/\r\nsecret*\r\n!\r\n[z-a]\r\n", "p/sub/.ignore": "/draft.md\n!secret.md"}
    make(*ignored, "p/draft.md", "p/sub/secret.md", **rules)
    assert folder_files("p", TEXT) == ["p/draft.md", "p/sub/secret.md"]
    assert folder_files("p", TEXT, no_ignore=True) == sorted([*ignored, "p/draft.md", "p/sub/secret.md"])


def test_a_repositorys_rules_reach_its_subfolders_but_not_an_ignored_one_that_is_named():
    make("r/docs/a.md", "r/docs/b.txt", "r/data/c.txt", "r/x/d.txt", **{"r/.git/info/exclude": "*.txt\ndata/"})
    assert folder_files("r/docs", TEXT) == ["r/docs/a.md"]
    assert folder_files("r/data", TEXT) == ["r/data/c.txt"]
    with pytest.raises(DataError, match="--no-ignore"):
        folder_files("r/x", TEXT)


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("seed", range(40))
def test_the_walk_agrees_with_git(seed):
    draw = random.Random(seed)
    patterns = [
        "*.txt",
        "!*.txt",
        "a/",
        "/b",
        "!b/",
        "a/x.*",
        "**/b/*.md",
        "!x.md",
        "y*",
        "b/a",
        "!a/",
        "a/**",
        "a/*",
        "!*/",
    ]
    patterns += ["*\n!*/\n!*.md", "/*\n!/a\n!z.md", "**/a/**/x.md"]
    folders = ["r", "r/a", "r/b", "r/a/b", "r/b/a"]
    rules = {f"{folder}/.gitignore": "\n".join(draw.sample(patterns, 3)) for folder in folders[:3]}
    make("r/z.md", *(f"{folder}/{name}" for folder in folders for name in ("x.md", "x.txt", "y.md")), **rules)
    subprocess.run(["git", "init", "-q", "r"], check=True)
    listed = subprocess.check_output(["git", "-C", "r", "ls-files", "--others", "--exclude-standard"], text=True)
    assert set(folder_files("r", TEXT)) == {f"r/{name}" for name in listed.split() if name.endswith(TEXT)}
