import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gistnlp.config import load_config, parse
from gistnlp.config.loading import bundled_configs
from gistnlp.errors import ConfigurationError
from gistnlp.plugins import import_listed_plugins
from gistnlp.training.experiment import Experiment


@pytest.mark.parametrize("name", bundled_configs())
def test_every_bundled_config_is_valid_and_runs_on_a_sample(name):
    assert parse(Experiment, load_config(name)).construct().train_data_path.startswith("sample:")


def test_a_dotted_key_patches_and_an_object_replaces():
    config = {"model": {"type": "a", "size": 1}, "stages": [{"x": 1}]}
    assert load_config(config, '{"model.type": "b"}')["model"] == {"type": "b", "size": 1}
    assert load_config(config, '{model: {type: "b"}}')["model"] == {"type": "b"}
    assert load_config(config, {"stages.0.x": 2, "new.key": 3}) == config | {"stages": [{"x": 2}], "new": {"key": 3}}
    assert config["stages"] == [{"x": 1}]


@given(st.lists(st.sampled_from("abc"), min_size=1, max_size=4), st.integers())
def test_an_override_sets_its_key_and_nothing_else(keys, value):
    node = config = load_config({"kept": 1}, {".".join(keys): value})
    for key in keys:
        node = node[key]
    assert (node, config["kept"], len(config)) == (value, 1, 2)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [("{a:", "not valid Jsonnet"), ("[1]", "must be an object"), ('{"a.b": 1}', "a is 1"), ('{"c.5": 1}', "no entry")],
)
def test_bad_overrides(overrides, message):
    with pytest.raises(ConfigurationError, match=message):
        load_config({"a": 1, "c": []}, overrides)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_anywhere_can_build_on_a_bundled_one(encoding):
    Path("mine.jsonnet").write_text("(import 'dial2desc.jsonnet') + {random_seed: 1}\r\n", encoding=encoding)
    assert load_config("mine.jsonnet") == load_config("training_configs/dial2desc.jsonnet") | {"random_seed": 1}


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(ConfigurationError, match="Did you mean 'baselines/pgn'"):
        load_config("baseline/pgn")


def test_a_data_folder_replaces_every_split(tmp_path):
    (tmp_path / "train.jsonl.gz").touch()
    with pytest.raises(ConfigurationError, match="no dev"):
        load_config("dial2desc", data=tmp_path)
    for name in ("Val.jsonl", "val_cased.jsonl"):
        (tmp_path / name).touch()
    config = load_config("dial2desc", data=tmp_path)
    assert (config["validation_data_path"], config["test_data_path"]) == (str(tmp_path / "Val.jsonl"), None)
    (tmp_path / "train.csv").touch()
    with pytest.raises(ConfigurationError, match=r"train\.csv and train\.jsonl\.gz"):
        load_config("dial2desc", data=tmp_path)


def test_a_broken_plugin_is_named_with_its_line():
    Path("broken_plugin").mkdir()
    Path("broken_plugin/__init__.py").touch()
    Path("broken_plugin/inner.py").write_text("\n1 / 0\n")
    Path(".gistnlp_plugins").write_text("# Mine.\n\nbroken_plugin\r\n")
    with pytest.raises(ConfigurationError, match=r"'broken_plugin'.*ZeroDivisionError.*inner\.py, line 2"):
        import_listed_plugins()


@pytest.mark.parametrize("name", [name for name in bundled_configs() if name.startswith("pretrained/")])
def test_without_the_extra_a_pretrained_config_says_how_to_install_it(name, command, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    status, _, errors = command("train", name, "-s", "run")
    assert (status, "pip install '.[hf]'" in errors) == (2, True)
