import logging
import os
import sys
from pathlib import Path

import pytest

from gistnlp.archive import load_archive
from gistnlp.plugins import import_plugins
from tests.systems import DETECTOR


@pytest.fixture(autouse=True)
def _listed(monkeypatch):
    for name in ("listed_plugin", "named_plugin"):
        Path(f"{name}.py").write_text(f"open('{name}.ran', 'w').close()")
    Path(".gistnlp_plugins").write_text("listed_plugin\n")
    Path("input.jsonl").write_text('{"tokens": ["a", "b"]}\n')
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    for name in ("listed_plugin", "named_plugin"):
        sys.modules.pop(name, None)


def imported():
    return [path.stem for path in sorted(Path().glob("*.ran"))]


def test_a_command_says_once_which_listed_plugins_it_imports(command):
    status, _, errors = command("predict", DETECTOR, "input.jsonl")
    assert (status, imported()) == (0, ["listed_plugin"])
    assert errors.count(".gistnlp_plugins lists: listed_plugin.") == 1


def test_a_script_that_shows_only_warnings_is_told_too(caplog):
    with caplog.at_level(logging.WARNING, "gistnlp"):
        import_plugins()
    assert "listed_plugin" in caplog.text


def test_the_flag_ignores_the_list_but_not_a_named_package(command):
    status, _, errors = command("predict", DETECTOR, "input.jsonl", "--no-plugins", "--include-package", "named_plugin")
    assert (status, imported(), "listed_plugin" in errors) == (0, ["named_plugin"], False)
    assert "GISTNLP_NO_PLUGINS" not in os.environ


@pytest.mark.parametrize(("value", "expected"), [("1", []), ("0", ["listed_plugin"])])
def test_the_variable_ignores_the_list(value, expected, monkeypatch):
    monkeypatch.setenv("GISTNLP_NO_PLUGINS", value)
    load_archive(DETECTOR)
    assert imported() == expected
