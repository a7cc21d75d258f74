import json
import sys
from pathlib import Path

import pytest

import gistnlp
from gistnlp.errors import ConfigurationError
from tests.systems import config_of


def config(epochs):
    return config_of("tagger", **{"trainer.num_epochs": epochs, "trainer.callbacks": ["tensorboard"]})


def test_tensorboard_reads_the_metrics_of_the_latest_run_only():
    events = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")
    gistnlp.train(config(3), "run")
    gistnlp.train(config(2), "run", force=True)
    found = [
        (event.step, event.value) for event in events.EventAccumulator("run/log").Reload().Scalars("validation/loss")
    ]
    losses = [json.loads(Path(f"run/metrics_epoch_{n}.json").read_text())["validation_loss"] for n in range(2)]
    assert found == [(n, pytest.approx(loss)) for n, loss in enumerate(losses)]


def test_without_tensorboard_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch.utils.tensorboard", None)
    with pytest.raises(ConfigurationError, match=r"gistnlp\[tensorboard\]"):
        gistnlp.train(config(1), "run")
