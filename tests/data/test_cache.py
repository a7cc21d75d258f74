import importlib
import logging
import sys
from pathlib import Path

import pytest

from gistnlp import registry
from gistnlp.config import parse
from gistnlp.data import Dataset, DatasetReader, Tokenizer
from gistnlp.data.cache import _is_built_in, read_dataset
from gistnlp.documents.conversations import ChatLayout
from gistnlp.paths import cache_folder
from tests.support import write_lines
from tests.systems import SYSTEMS, config_of


@pytest.fixture(autouse=True)
def _own_cache(monkeypatch, caplog):
    monkeypatch.setenv("GISTNLP_CACHE", "cache")
    caplog.set_level(logging.INFO, "gistnlp")


def read(text, **settings):
    config = {"type": "classification", "tokenizer": "whitespace", **settings}
    path = write_lines("rows.jsonl", [{"text": text, "label": "x"}])
    return read_dataset(parse(DatasetReader, config).construct(), path, "train", config)


def test_the_cache_is_used_and_logged_but_never_stale(monkeypatch, caplog):
    assert read("Cached, once").strings == ["", "Cached,", "once", "x"]
    assert "cached" in read("Cached, once", tokenizer="words").strings
    assert "twice" in read("Cached, twice").strings
    assert "token cache" not in caplog.text
    monkeypatch.setattr(Dataset, "from_records", None)
    assert read("Cached, once").strings == ["", "Cached,", "once", "x"]
    assert "rows.jsonl: 1 records, from the token cache." in caplog.text


def test_a_damaged_or_unwritable_cache_is_no_obstacle(monkeypatch):
    read("a")
    for path in cache_folder().rglob("*.npy"):
        path.write_bytes(b"")
    assert read("a").lengths()["tokens"].tolist() == [1]
    Path("file").touch()
    monkeypatch.setenv("GISTNLP_CACHE", "file/cache")
    assert len(read("a")) == 1


_OWN_CODE = """
import limits
from gistnlp.data import DatasetReader, Tokenizer
Classification = DatasetReader.by_name("classification")

@DatasetReader.register("subclass")
class Reader(Classification):
    def parse(self, row):
        return {"tokens": row["text"].split()[: limits.WORDS], "label": row["label"]}

@DatasetReader.register("function")
def reader(tokenizer: Tokenizer) -> DatasetReader:
    return Classification(max_sequence_length=limits.WORDS, tokenizer=tokenizer)

@Tokenizer.register("own")
class Own(Tokenizer.by_name("whitespace")):
    def tokenize(self, text):
        return text.split()[: limits.WORDS]
"""


@pytest.mark.parametrize("settings", [{"type": "subclass"}, {"type": "function"}, {"tokenizer": "own"}], ids=str)
def test_a_change_in_a_helper_of_a_users_component_takes_effect(settings, monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    Path("own_code.py").write_text(_OWN_CODE)
    for words in (1, 2):
        with monkeypatch.context() as patch:
            for kind in (DatasetReader, Tokenizer):
                patch.setitem(registry._REGISTRIES, kind, dict(kind._registry()))
            Path("limits.py").write_text(f"WORDS = {words}")
            importlib.invalidate_caches()
            importlib.import_module("own_code")
            assert read("a b c", **settings).lengths()["tokens"].tolist() == [words]
            del sys.modules["own_code"], sys.modules["limits"]


def test_a_users_chat_layout_turns_the_cache_off(monkeypatch, caplog):
    layouts = ChatLayout._registry() | {"own": type("Own", (ChatLayout,), {"__module__": "own_code"})}
    monkeypatch.setitem(registry._REGISTRIES, ChatLayout, layouts)
    assert read("a").strings == read("a").strings
    assert "token cache" not in caplog.text


@pytest.mark.parametrize("system", SYSTEMS)
def test_every_built_in_reader_is_cached(system):
    config = config_of(system)["dataset_reader"]
    assert _is_built_in(parse(DatasetReader, config).construct(), config)
