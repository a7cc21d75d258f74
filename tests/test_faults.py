"""Faults that users of similar tools report, tried on every kind of model."""

import errno
import functools
import json
import math
import os
import pickle
import shutil
import signal
from pathlib import Path

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import gistnlp
from gistnlp import Predictor
from gistnlp.archive import load_archive
from gistnlp.errors import UserError
from gistnlp.models.generation.seq2seq import Seq2Seq
from gistnlp.testing import _assert_close
from gistnlp.training import trainer
from gistnlp.training.updater import Updater
from tests.support import ROOT, write_lines
from tests.systems import DETECTOR, SYSTEMS, config_of, record_with, records_of

pytestmark = [pytest.mark.parametrize("system", SYSTEMS), pytest.mark.usefixtures("no_java")]


def stored(system):
    return ROOT / "tests" / "released" / "1" / f"{system}.tar.gz"


@functools.cache
def predictor(system):
    loaded = Predictor.from_path(stored(system))
    if isinstance(loaded.model, Seq2Seq):  # Barely trained, it has beams that tie to float32's last bit.
        loaded.model.double()
    return loaded


def test_ctrl_c_and_then_a_full_disk_lose_nothing(system, monkeypatch):
    ctrl_c_once = functools.cache(lambda: os.kill(os.getpid(), signal.SIGINT))

    def full(path, data):
        path.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    config = config_of(system, **{"trainer.checkpointer": {"save_every_num_batches": 1}})
    gistnlp.train(config, "unbroken")
    with monkeypatch.context() as patch:
        update = Updater.update
        patch.setattr(Updater, "update", lambda *arguments: ctrl_c_once() or update(*arguments))
        with pytest.raises(KeyboardInterrupt):
            gistnlp.train(config, "run")
    saved = Path("run/checkpoint.safetensors").read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", full)
        with pytest.raises(OSError, match="No space"):
            gistnlp.train(config, "run", recover=True)
    assert Path("run/checkpoint.safetensors").read_bytes() == saved
    gistnlp.train(config, "run", recover=True)
    assert Path("run/model.tar.gz").read_bytes() == Path("unbroken/model.tar.gz").read_bytes()


def test_an_archive_outlives_its_inputs_and_has_learned_nothing_of_dev_or_an_empty_text(system, caplog):
    Path("inputs").mkdir()
    shutil.copy(DETECTOR, "inputs/detector")
    label = "neutral" if system == "esim" else "positive"
    paths = {
        "train_data_path": str(write_lines("inputs/train.jsonl", [record_with(""), *records_of(system)])),
        "validation_data_path": str(write_lines("inputs/dev.jsonl", [record_with("zork " * 9, label)] * 2)),
    }
    config = json.dumps(config_of(system, records=9, **paths)).replace(DETECTOR, "inputs/detector")
    metrics = gistnlp.train(json.loads(config), "run")
    shutil.rmtree("inputs")
    assert math.isfinite(metrics["validation_loss"])
    assert "so skipped (1)" in caplog.text
    assert load_archive("run").model.vocab.get_token_index("zork") == 1


def test_half_precision_is_finite_and_diverged_weights_are_not_saved(system, monkeypatch):
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)  # Its LSTM needs bfloat16 in the processor.
    monkeypatch.setattr(trainer, "has_bfloat16", lambda device: True)
    config = config_of(system, records=8, validation_data_path=None, **{"trainer.use_amp": True})
    assert math.isfinite(gistnlp.train(config, "half")["training_loss"])

    def diverging(updater, *arguments):
        updater.parameters[0].data.fill_(math.nan)
        return {"loss": torch.ones(2)}

    monkeypatch.setattr(Updater, "update", diverging)
    with pytest.raises(UserError, match="diverged"):
        gistnlp.train(config, "run")
    assert not [*Path("run").glob("*.safetensors"), *Path("run").glob("*.gz")]


def test_fine_tuning_on_new_words_and_labels_keeps_the_old_ids(system):
    old = load_archive(stored(system))
    new = [record_with("zork quux blip", "pirate") | {"tags": ["O", "O", "B-SHIP"]}] * 6
    paths = dict.fromkeys(
        ["train_data_path", "validation_data_path"], write_lines("new.jsonl", new + records_of(system)[:4])
    )
    model = {"type": "from_archive", "archive_file": str(stored(system))}
    gistnlp.train(config_of(system, **paths) | {"model": model}, "run")
    vocab = load_archive("run").model.vocab
    assert vocab.get_token_index("zork") > 1 or system in ("classifier", "evidence", "fast")  # Theirs are pretrained.
    assert all(
        vocab._tokens[namespace][: len(tokens)] == tokens for namespace, tokens in old.model.vocab._tokens.items()
    )
    assert Predictor.from_path("run").predict_json(new[0])


WORDS = st.sampled_from(
    ["I", "am", "ok", "the", "soup", "is", "red", "?", "AB-1234", "$3.50", "漢字", "🙂", "a\x85b", "<b>"]
)


@settings(max_examples=6)
@given(texts=st.lists(st.lists(WORDS, max_size=9).map(" ".join), min_size=2, max_size=5))
def test_a_batch_changes_no_prediction_and_every_row_is_kept(system, texts):
    records = [record_with(text) | {"id": number} for number, text in enumerate([*texts, "I am ok", ""])]
    together = predictor(system).predict_batch_json(records)
    assert [prediction["id"] for prediction in together] == list(range(len(records)))
    json.dumps(together, allow_nan=False)
    _assert_close(together, list(map(predictor(system).predict_json, records)), 1e-4, "alone")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it(system, encoding, command):
    records = [record_with("the café was £5"), record_with("is it\x85red\x0b?")]
    lines = [json.dumps({key.title(): value for key, value in row.items()}, ensure_ascii=False) for row in records]
    Path("saved.jsonl").write_bytes("\r\n\r\n".join(lines).encode(encoding))
    clean = command("predict", stored(system), write_lines("clean.jsonl", records))
    assert (clean[0], len(clean[1].splitlines())) == (0, 2)
    assert command("predict", stored(system), "saved.jsonl")[:2] == clean[:2]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "cut', "not valid JSON"),
        ("{}", "is missing or null"),
        (json.dumps(dict.fromkeys(record_with(""), 5)), "must be"),
        (json.dumps(record_with("ok"))[:-1] + f', "id": {"[" * 100}{"]" * 100}}}', "at most 100 deep"),
        ("[" * 100_000, "at most 100 deep"),
    ],
    ids=["broken", "missing", "number", "nested", "bottomless"],
)
def test_a_bad_record_is_named_and_the_old_output_stays(system, line, cause, command):
    Path("in.jsonl").write_text(f"{json.dumps(record_with('ok'))}\n{line}\n")
    Path("out").write_text("old")
    status, _, errors = command("predict", stored(system), "in.jsonl", "--output-file", "out")
    assert (status, "in.jsonl, line 2" in errors, cause in errors, Path("out").read_text()) == (2, True, True, "old")


def test_with_skip_errors_every_record_keeps_its_row(system, command):
    good = [json.dumps(record_with(text) | {"id": text}) for text in ("the soup is red", "I am ok")]
    Path("good.jsonl").write_text("\n".join(good))
    Path("in.jsonl").write_bytes(
        "\n".join(['{"text": "cut', good[0], '{"id": 7}', "[1]", "é", good[1]]).encode("cp1252")
    )
    status, output, errors = command("predict", stored(system), "in.jsonl", "--skip-errors")
    rows = list(map(json.loads, output.splitlines()))
    assert (status, [row.get("id") for row in rows]) == (0, [None, "the soup is red", 7, None, None, "I am ok"])
    assert [rows[n]["error"].startswith(f"in.jsonl, line {n + 1}") for n in (0, 2, 3, 4)] == [True] * 4
    assert "in place of a prediction (4)" in errors
    _assert_close(
        [rows[1], rows[5]], list(Predictor.from_path(stored(system)).predict_file("good.jsonl")), 1e-4, "clean"
    )


def test_a_predictor_pickles_after_use(system):
    record = record_with("the soup is red")
    expected = predictor(system).predict_json(record)
    assert pickle.loads(pickle.dumps(predictor(system))).predict_json(record) == expected
