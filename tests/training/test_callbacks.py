import json
import signal
import sys
from pathlib import Path

import pytest

import gistnlp
from gistnlp.errors import ConfigurationError
from gistnlp.training import TrainerCallback, TrainingInterrupted
from tests.support import serving
from tests.systems import classifier, opinions

DATA = {"train": opinions(16), "dev": opinions(4), "test": opinions(4)}


@TrainerCallback.register("test_recorder")
class Recorder(TrainerCallback):
    calls = []

    def __init__(self, stop_at: int = 0):
        self.stop_at = stop_at

    def on_start(self, folder, config, model, is_resumed):
        self.calls.append(("start", is_resumed))

    def on_step(self, folder, metrics):
        self.calls.append(("step", metrics))
        if metrics["step"] == self.stop_at:
            signal.raise_signal(signal.SIGTERM)

    def on_epoch(self, folder, metrics):
        self.calls.append(("epoch", metrics))

    def on_end(self, folder, metrics):
        self.calls.append(("end", metrics))


def train(*callbacks, epochs=2, **options):
    config = classifier(**{"trainer.num_epochs": epochs, "trainer.callbacks": callbacks}, evaluate_on_test=True)
    return gistnlp.train(config, "run", data=DATA, **options)


def stopped_and_resumed(callback):
    with pytest.raises(TrainingInterrupted):
        train(callback, {"type": "test_recorder", "stop_at": 3})
    return train(callback, recover=True)


def validation_losses():
    return [json.loads(Path(f"run/metrics_epoch_{n}.json").read_text())["validation_loss"] for n in range(2)]


def test_a_callback_follows_a_run_through_a_stop():
    Recorder.calls.clear()
    with pytest.raises(TrainingInterrupted):
        train({"type": "test_recorder", "stop_at": 3})
    metrics = train("test_recorder", recover=True)
    names, values = zip(*Recorder.calls, strict=True)
    assert " ".join(names) == "start step step epoch step end start step epoch end"
    assert (values[0], values[5], values[6], values[-1]) == (False, None, True, metrics)
    assert values[7] == {"step": 4, "epoch": 1, "loss": values[7]["loss"], "learning_rate": 0.1}
    assert (values[1]["loss"] + values[2]["loss"]) / 2 == pytest.approx(values[3]["training_loss"])


def test_tensorboard_reads_the_metrics_of_the_latest_run_only():
    events = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")

    def scalars(folder, name):
        return [(event.step, event.value) for event in events.EventAccumulator(folder).Reload().Scalars(name)]

    train({"type": "tensorboard", "summary_interval": 1}, epochs=3)
    metrics = train({"type": "tensorboard", "summary_interval": 2}, force=True)
    assert scalars("run/log", "validation/loss") == list(enumerate(map(pytest.approx, validation_losses())))
    assert [step for step, _ in scalars("run/log/step", "step/loss")] == [1, 2, 4]
    assert scalars("run/log/end", "test/loss") == [(0, pytest.approx(metrics["test_loss"]))]


def test_mlflow_gets_one_run_through_a_stop(monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.setenv("MLFLOW_ALLOW_FILE_STORE", "true")
    mlflow, uri = pytest.importorskip("mlflow"), Path("store").absolute().as_uri()
    metrics = stopped_and_resumed({"type": "mlflow", "tracking_uri": uri})
    client = mlflow.MlflowClient(uri)
    (run,) = client.search_runs([client.get_experiment_by_name("gistnlp").experiment_id])
    assert (run.info.status, run.data.params["trainer.num_epochs"]) == ("FINISHED", "2")
    assert not any("callbacks" in key for key in run.data.params)
    assert run.data.metrics["test/accuracy"] == metrics["test_accuracy"]
    assert [one.value for one in client.get_metric_history(run.info.run_id, "validation/loss")] == validation_losses()


def test_training_outlives_mlflows_server(monkeypatch, caplog):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.setenv("MLFLOW_ALLOW_FILE_STORE", "true")
    mlflow = pytest.importorskip("mlflow")

    def log_batch(client, run, metrics=(), params=()):
        if metrics:
            raise mlflow.MlflowException("The server is down.")

    monkeypatch.setattr(mlflow.MlflowClient, "log_batch", log_batch)
    assert "test_loss" in train({"type": "mlflow", "tracking_uri": Path("store").absolute().as_uri()})
    assert caplog.text.count("The server is down.") == 1


def test_wandb_gets_the_config_and_metrics_offline(monkeypatch, tmp_path):
    for name in ("CONFIG", "CACHE", "DATA"):
        monkeypatch.setenv(f"WANDB_{name}_DIR", str(tmp_path))
    with serving(tmp_path) as url:
        for name, value in {"MODE": "offline", "ERROR_REPORTING": "false", "BASE_URL": url, "SILENT": "true"}.items():
            monkeypatch.setenv(f"WANDB_{name}", value)
        wandb = pytest.importorskip("wandb")
        try:
            metrics = train({"type": "wandb", "project": "films", "wandb_kwargs": {"settings": {"console": "off"}}})
        finally:
            wandb.teardown()
    (path,) = Path("run/wandb").glob("offline-run-*/*.wandb")
    assert Path("run/.wandb_id").read_text() in path.name
    for text in ("films", "trainer.num_epochs", "step/loss", "validation/accuracy", repr(metrics["test_loss"])):
        assert text.encode() in path.read_bytes()


@pytest.mark.parametrize("name", ["tensorboard", "wandb", "mlflow"])
def test_a_missing_extra_is_named(name, monkeypatch):
    monkeypatch.setitem(sys.modules, TrainerCallback.by_name(name).module, None)
    with pytest.raises(ConfigurationError, match=rf"gistnlp\[{name}\]"):
        train(name)
