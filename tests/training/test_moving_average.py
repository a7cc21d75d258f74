import signal
from pathlib import Path

import pytest
import torch

import gistnlp
from gistnlp.archive import copy_weights, load_archive
from gistnlp.training import TrainingInterrupted
from gistnlp.training.evaluation import Evaluator
from gistnlp.training.updater import Updater
from tests.systems import config_of


def config(**overrides):
    return config_of("tagger", **{"trainer.moving_average.decay": 0.25, "data_loader.batch_size": 1} | overrides)


@pytest.mark.parametrize("overrides", [{}, {"validation_data_path": None}], ids=["validated", "unvalidated"])
def test_the_archive_holds_the_average(overrides, monkeypatch):
    history, update = [], Updater.update

    def recording(self, *arguments):
        history[:] = history or [copy_weights(self.model)]
        totals = update(self, *arguments)
        history.append(copy_weights(self.model))
        return totals

    monkeypatch.setattr(Updater, "update", recording)
    metrics = gistnlp.train(config(**overrides), "run")
    expected = history[0]
    for step, weights in enumerate(history[1:], start=1):
        decay = min(0.25, (1 + step) / (10 + step))
        expected = {name: decay * expected[name] + (1 - decay) * weights[name] for name in weights}
    assert len(history) > 2
    torch.testing.assert_close(copy_weights(load_archive("run").model), expected)
    if not overrides:
        loss = gistnlp.evaluate("run", config()["validation_data_path"]).metrics["loss"]
        assert metrics["validation_loss"] == pytest.approx(loss)


def test_a_run_that_is_stopped_in_validation_resumes_to_the_same_bytes(monkeypatch):
    settings = config(**{"trainer.num_epochs": 2, "trainer.validation_metric": "-loss"})
    gistnlp.train(settings, "unbroken")
    run = Evaluator.run

    def interrupted(self, wanted, batches, *rest):
        if batches is None:
            signal.raise_signal(signal.SIGTERM)
        return run(self, wanted, batches, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(Evaluator, "run", interrupted)
        with pytest.raises(TrainingInterrupted):
            gistnlp.train(settings, "broken")
    gistnlp.train(settings, "broken", recover=True)
    assert Path("broken/model.tar.gz").read_bytes() == Path("unbroken/model.tar.gz").read_bytes()
