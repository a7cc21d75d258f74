import json
import os
import signal
from pathlib import Path

import pytest
import torch
from torch.testing import assert_close

import gistnlp
from gistnlp import DatasetReader, Model
from gistnlp.archive import load_archive
from gistnlp.data import Numbers
from gistnlp.errors import ArchiveError, ConfigurationError, UserError
from gistnlp.training.checkpoints import load_checkpoint
from gistnlp.training.evaluation import Evaluator
from gistnlp.training.updater import Updater
from tests.support import DIALOGUES, read_lines, tiny, write_lines


@DatasetReader.register("test_numbers")
class NumbersReader(DatasetReader):
    fields = {"x": Numbers()}


@Model.register("test_points")
class Points(Model):
    """`a` is drawn to the data, and `b` to `a`. Half a squared distance makes each gradient the distance."""

    def __init__(self, vocab):
        super().__init__(vocab)
        self.a, self.b = torch.nn.Parameter(torch.tensor(0.0)), torch.nn.Parameter(torch.tensor(0.0))

    def forward(self, x):
        return {"loss": ((x - self.a) ** 2).mean() / 2}

    def follow(self, x):
        return {"loss": (self.a - self.b) ** 2 / 2}


def points(validation=None, overrides=None, **trainer):
    config = {
        "dataset_reader": "test_numbers",
        "train_data_path": write_lines("train.jsonl", [{"x": [8]}]),
        "validation_data_path": validation and write_lines("dev.jsonl", [{"x": [validation]}]),
        "model": "test_points",
        "data_loader": {"batch_size": 1},
        "trainer": {"optimizer": {"type": "sgd", "lr": 0.5}, "num_epochs": 1, **trainer},
    }
    metrics = gistnlp.train(config, "run", overrides=overrides)
    model = load_archive("run").model
    return (model.a.item(), model.b.item()), metrics


def test_early_stopping_keeps_the_best_epoch():
    weights, metrics = points(validation=6, num_epochs=9, patience=2)  # a goes 4, 6, 7, 7.5.
    assert (weights, metrics["best_epoch"], metrics["epoch"]) == ((6, 0), 1, 3)
    assert (metrics["best_validation_loss"], metrics["validation_loss"], metrics["training_loss"]) == (0, 1.125, 0.5)
    assert json.loads(Path("run/metrics_epoch_0.json").read_text())["validation_loss"] == 2


def test_a_higher_metric_can_be_the_better_one():
    assert points(validation=6, num_epochs=3, validation_metric="+loss")[0] == (4, 0)


@pytest.mark.parametrize("key", ["grad_norm", "grad_clipping"])
def test_clipping(key):
    assert points(**{key: 2})[0] == pytest.approx((1, 0))


def test_the_scheduler_sets_each_updates_rate():
    scheduler = {"type": "linear_with_warmup", "warmup_steps": 0}
    assert points(num_epochs=2, learning_rate_scheduler=scheduler)[0] == (4 + 0.25 * 4, 0)


def test_each_phase_changes_only_its_own_parameters():
    phases = [
        {"name": "fit", "parameters": ["^a"]},
        {"name": "chase", "loss": "follow", "parameters": ["^b"], "steps": 2},
    ]
    weights, metrics = points(phases=phases)
    assert (weights, metrics["training_fit_loss"], metrics["training_chase_loss"]) == ((4, 3), 32, 2)


def test_a_stage_starts_from_the_best_of_the_one_before():
    stages = [{"name": "one", "num_epochs": 3}, {"name": "two", "loss": "follow", "parameters": ["^b"]}]
    weights, metrics = points(validation=6, stages=stages)
    assert (weights, metrics["stage"], metrics["epoch"]) == ((6, 3), "two", 3)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"validation": 1, "validation_metric": "-los"}, "no metric 'los'. Did you mean 'loss'"),
        ({"validation_metric": "loss"}, "start it with"),
        ({"stages": [{}, {"parameters": ["c"]}]}, "no parameter matches 'c'"),
        ({"loss": "absent"}, "no such method"),
        ({"cuda_device": 99}, "GPUs here"),
        ({"overrides": {"dataset_reader": "dialogues", "train_data_path": DIALOGUES / "dev.jsonl"}}, "do not fit"),
    ],
)
def test_mistakes_are_found_before_anything_is_written(settings, message):
    with pytest.raises(ConfigurationError, match=message):
        points(**settings)
    assert not Path("run").exists()


def test_diverged_weights_are_never_saved():
    with pytest.raises(UserError, match="diverged"):
        points(num_epochs=9, optimizer={"type": "sgd", "lr": 1e30})
    assert not Path("run/model.tar.gz").exists()
    assert load_checkpoint(Path("run/checkpoint.safetensors"))["weights"]["a"].isfinite()


def test_accumulating_equals_one_larger_batch():
    plain = {"model.dropout": 0, "model.decoder.dropout": 0, "trainer.optimizer": {"type": "sgd", "lr": 1}}
    plain["model.source_embedder.token_embedders.tokens.word_dropout"] = 0
    for size, steps in ((12, 1), (4, 3)):
        settings = plain | {"data_loader": {"batch_size": size}, "trainer.num_gradient_accumulation_steps": steps}
        gistnlp.train(tiny("baselines/pgn", **settings), str(size))
    assert_close(load_archive("12").model.state_dict(), load_archive("4").model.state_dict())


@pytest.mark.parametrize("name", ["dial2desc", "baselines/onmt_transformer", "teacher_coverage", "detector"])
def test_bfloat16_trains_nearly_as_float32_does(name, monkeypatch):
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)  # Its LSTM needs bfloat16 in the processor.
    exact = gistnlp.train(tiny(name), "exact")["training_loss"]
    monkeypatch.setattr("gistnlp.training.trainer.has_bfloat16", lambda device: True)
    rounded = gistnlp.train(tiny(name, **{"trainer.use_amp": True}), "rounded")["training_loss"]
    assert rounded != exact
    assert rounded == pytest.approx(exact, rel=0.02)


STAGED = {
    "trainer.num_epochs": 2,
    "trainer.checkpointer": {"save_every_num_batches": 2},
    "trainer.stages": [{"name": "all"}, {"name": "head", "parameters": ["^head"], "num_epochs": 1}],
}


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    return gistnlp.train(tiny("dial2desc", **STAGED), folder), (folder / "model.tar.gz").read_bytes()


def crash():
    raise OSError("No space left on device")


@pytest.mark.parametrize(
    ("owner", "method", "call", "fault"),
    [
        (Updater, "update", 1, crash),
        (Updater, "update", 2, lambda: os.kill(os.getpid(), signal.SIGINT)),
        (Updater, "update", 6, crash),
        (Updater, "update", 7, lambda: os.kill(os.getpid(), signal.SIGTERM)),
        (Evaluator, "run", 3, lambda: os.kill(os.getpid(), signal.SIGINT)),
        (os, "fsync", 6, crash),
    ],
)
def test_a_recovered_run_ends_bit_identical(owner, method, call, fault, unbroken, monkeypatch):
    original, calls = getattr(owner, method), []

    def faulty(*arguments, **keywords):
        calls.append(1)
        if len(calls) == call:
            fault()
        return original(*arguments, **keywords)

    monkeypatch.setattr(owner, method, faulty)
    with pytest.raises((KeyboardInterrupt, OSError)):
        gistnlp.train(tiny("dial2desc", **STAGED), "run")
    metrics = gistnlp.train(tiny("dial2desc", **STAGED), "run", recover=True)
    assert Path("run/model.tar.gz").read_bytes() == unbroken[1]
    assert all(metrics[key] == value for key, value in unbroken[0].items() if "second" not in key)


def test_recovery_refuses_other_data_and_a_damaged_checkpoint():
    records = read_lines(DIALOGUES / "dev.jsonl")
    config = tiny("dial2desc", train_data_path=write_lines("train.jsonl", records))
    gistnlp.train(config, "run")
    write_lines("train.jsonl", records[1:])
    with pytest.raises(ConfigurationError, match="data has changed"):
        gistnlp.train(config, "run", recover=True)
    Path("run/checkpoint.safetensors").write_bytes(b"broken")
    with pytest.raises(ArchiveError, match="damaged"):
        gistnlp.train(config, "run", recover=True)


def test_test_words_do_not_shape_training(no_java):
    record = read_lines(DIALOGUES / "dev.jsonl")[0] | {"descriptions": ["unseen " * 9]}
    path = write_lines("test.jsonl", [record] * 3)
    metrics = gistnlp.train(
        tiny("dial2desc", test_data_path=path, validation_data_path=path, evaluate_on_test=True), "run"
    )
    assert metrics["test_loss"] == metrics["best_validation_loss"]
    assert load_archive("run").model.vocab.get_token_index("unseen") == 1
