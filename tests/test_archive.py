import io
import json
import pickle
import shutil
import sys
import tarfile
from pathlib import Path

import pytest

import gistnlp
from gistnlp import Predictor, archive
from gistnlp.archive import load_archive
from gistnlp.errors import ArchiveError, ConfigurationError
from tests.support import DIALOGUES, dialogue, serving, tiny

RECORD = dialogue("what color is the bus", "red")


def rewritten(trained, changes):
    with tarfile.open(trained / "model.tar.gz") as old, tarfile.open("new.tar.gz", "w:gz") as new:
        for name, data in ({member.name: old.extractfile(member).read() for member in old} | changes).items():
            if data is not None:
                member = tarfile.TarInfo(name)
                member.size = len(data)
                new.addfile(member, io.BytesIO(data))
    return "new.tar.gz"


def test_an_archive_needs_neither_its_data_nor_its_vectors():
    Path("inputs").mkdir()
    Path("inputs/glove.txt").write_text("is" + " 0.5" * 15 + " 1\n")
    shutil.copy(DIALOGUES / "dev.jsonl", "inputs/train.jsonl")
    embedding = "model.source_embedder.token_embedders.tokens"
    settings = {f"{embedding}.pretrained_file": "inputs/glove.txt", f"{embedding}.trainable": False}
    gistnlp.train(tiny("dial2desc", train_data_path="inputs/train.jsonl", **settings), "run")
    shutil.rmtree("inputs")
    model = load_archive("run/model.tar.gz").model
    assert (model.target_embedder.weight[model.vocab.get_token_index("is")] * 4).tolist() == [0.5] * 15 + [1]
    assert model.head.words.weight is model.target_embedder.weight


def test_an_archive_loads_from_a_url(trained):
    with serving(trained) as url:
        predictor = Predictor.from_path(f"{url}/model.tar.gz")
    assert predictor.predict_json(RECORD) == Predictor.from_path(trained).predict_json(RECORD)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"../x": b"x"}, r"holds '\.\./x'"),
        ({"weights.th": pickle.dumps({})}, r"holds 'weights\.th'"),
        ({"weights.safetensors": pickle.dumps({"a": 1})}, "damaged"),
        ({"vocabulary.json": None}, r"has no vocabulary\.json"),
        ({"config.json": b"[1]"}, "cannot be read"),
        ({"meta.json": b'{"format_version": 99}'}, "format version 99"),
    ],
)
def test_a_wrong_archive_is_refused_and_nothing_is_written(trained, changes, message, tmp_path):
    with pytest.raises(ArchiveError, match=message):
        load_archive(rewritten(trained, changes))
    assert [path.name for path in tmp_path.iterdir()] == ["new.tar.gz"]
    assert not (tmp_path.parent / "x").exists()


@pytest.mark.parametrize("end", [0, 100, -5000, -3])
def test_a_cut_off_archive_is_refused(trained, end):
    Path("cut.tar.gz").write_bytes((trained / "model.tar.gz").read_bytes()[:end])
    with pytest.raises(ArchiveError, match="cut off"):
        load_archive("cut.tar.gz")


def test_an_archive_past_the_limit_is_refused(trained, monkeypatch):
    monkeypatch.setattr(archive, "_MAX_UNPACKED_BYTES", 5000)
    with pytest.raises(ArchiveError, match="more than the limit"):
        load_archive(trained)


def test_a_missing_plugin_is_named_and_not_imported(trained, monkeypatch, tmp_path):
    Path("stranger.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    config = json.loads((trained / "config.json").read_text()) | {"model": "theirs"}
    changes = {
        "meta.json": b'{"format_version": 1, "plugins": ["stranger"]}',
        "config.json": json.dumps(config).encode(),
    }
    with pytest.raises(ConfigurationError, match="--include-package stranger"):
        load_archive(rewritten(trained, changes))
    assert "stranger" not in sys.modules


def test_overrides_change_the_search_but_not_the_shape(trained):
    predictor = Predictor.from_path(trained, overrides={"model.beam_search.n_best": 2})
    assert len(predictor.predict_json(RECORD)["n_best"]) == 2
    with pytest.raises(ArchiveError, match="do not fit"):
        load_archive(trained, {"model.decoder.num_layers": 3})
    with pytest.raises(ConfigurationError, match="'modle' has no effect"):
        load_archive(trained, {"modle.dropout": 0})
