import json
import logging
import os
import subprocess
import sys
import tarfile
from io import BytesIO
from pathlib import Path

import pytest

from gistnlp import Gist, Model
from gistnlp.archive import load_archive
from gistnlp.errors import ConfigurationError
from gistnlp.training.launch import launch
from tests.support import ROOT
from tests.systems import DETECTOR

_PLUGIN = """
open(__name__ + '.ran', 'w').close()
from gistnlp import Model, Predictor
Model.register('my_detector', exist_ok=True)(Model.by_name('gist_detector'))
Predictor.register('my_predictor', exist_ok=True)(Predictor)
"""


@pytest.fixture(autouse=True)
def _listed(monkeypatch):
    for name in ("listed_plugin", "named_plugin"):
        Path(f"{name}.py").write_text(_PLUGIN)
    Path(".gistnlp_plugins").write_text("listed_plugin\n")
    Path("input.jsonl").write_text('{"tokens": ["a", "b"]}\n')
    Path("notes.txt").write_text("The harbour closes in May. Boats must leave by then.\n")
    with tarfile.open(DETECTOR) as source, tarfile.open("mine.tar.gz", "w:gz") as copy:
        for member in source:
            contents = source.extractfile(member).read().replace(b'"gist_detector"', b'"my_detector"  ')
            copy.addfile(member, BytesIO(contents))
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    from gistnlp import Predictor

    Model._registry().pop("my_detector", None)
    Predictor._registry().pop("my_predictor", None)
    for name in ("listed_plugin", "named_plugin"):
        sys.modules.pop(name, None)


def imported():
    return [path.stem for path in sorted(Path().glob("*.ran"))]


def shadow(*modules):
    for name in modules:
        Path(f"{name}.py").write_text(f"open('{name}.ran', 'w').close()")


def test_built_in_types_need_no_plugin(command):
    assert command("predict", DETECTOR, "input.jsonl")[0] == command("components")[0] == 0
    assert (imported(), os.getcwd() in sys.path) == ([], False)


@pytest.mark.parametrize(
    "line",
    [
        "predict mine.tar.gz input.jsonl",
        f"predict {DETECTOR} input.jsonl --predictor my_predictor",
        "components model my_detector",
    ],
    ids=["archive", "predictor", "components"],
)
def test_an_unknown_type_imports_the_list_and_says_so_once(line, command):
    status, _, errors = command(*line.split())
    assert (status, imported()) == (0, ["listed_plugin"])
    assert errors.count(".gistnlp_plugins lists: listed_plugin.") == 1


def test_a_script_that_shows_only_warnings_is_told_too(caplog):
    with caplog.at_level(logging.WARNING, "gistnlp"):
        load_archive("mine.tar.gz")
    assert "listed_plugin" in caplog.text


@pytest.mark.parametrize(
    "line",
    ["highlight notes.txt", "compress notes.txt --words 5", "keywords notes.txt", "search harbour .", "serve --port 0"],
)
def test_the_text_commands_and_the_server_never_read_the_list(line, command):
    status, _, errors = command(*line.split(), "--model", "mine.tar.gz")
    assert (status, imported(), "--include-package" in errors) == (2, [], True)


def test_nor_does_a_served_archive_or_gist(command):
    assert command("serve", "mine.tar.gz", "--port", "0")[0] == 2
    with pytest.raises(ConfigurationError, match="my_detector"):
        Gist.load("mine.tar.gz")
    assert imported() == []


def test_a_text_command_imports_a_named_package(command):
    status, _, _ = command("keywords", "notes.txt", "--model", "mine.tar.gz", "--include-package", "named_plugin")
    assert (status, imported()) == (0, ["named_plugin"])


def test_naming_an_installed_package_keeps_the_folder_off_the_path(command):
    assert command("keywords", "notes.txt", "--include-package", "colorsys")[0] == 0
    assert os.getcwd() not in sys.path


def test_the_flag_and_the_variable_ignore_the_list(command, monkeypatch):
    assert command("predict", "mine.tar.gz", "input.jsonl", "--no-plugins")[0] == 2
    assert "GISTNLP_NO_PLUGINS" not in os.environ
    monkeypatch.setenv("GISTNLP_NO_PLUGINS", "1")
    with pytest.raises(ConfigurationError, match="my_detector"):
        load_archive("mine.tar.gz")
    assert imported() == []


@pytest.mark.parametrize("start", [["-m", "gistnlp"], ["-P", "-m", "gistnlp"], ["bin/script.py"]], ids=" ".join)
def test_workers_import_nothing_from_the_folder(start):
    Path("bin").mkdir()  # As pip installs a command: the script's own folder is on the path, and -P is not given.
    Path("bin/script.py").write_text("from gistnlp.commands import main\nif __name__ == '__main__': main()")
    shadow("multiprocessing", "numpy", "json", "difflib")
    line = ["compress", "notes.txt", "notes.txt", "--words", "5", "--workers", "2", "--format", "json"]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    output = subprocess.run([sys.executable, *start, *line], capture_output=True, check=True, env=environment).stdout
    assert json.loads(output.splitlines()[0])["text"]
    assert imported() == []


def test_nor_do_the_processes_of_distributed_training():
    shadow("multiprocessing")
    assert launch(os.getcwd, 1, []) == os.getcwd()
    assert imported() == []
