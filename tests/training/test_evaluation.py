import json
from pathlib import Path

import pytest
import torch

import gistnlp
from gistnlp import Model
from gistnlp.errors import ConfigurationError
from gistnlp.training.evaluation import running_metrics
from gistnlp.training.ranks import ALONE, Ranks
from tests.support import write_lines
from tests.systems import classifier, opinions

Classifier = Model.by_name("basic_classifier")


@pytest.mark.parametrize("key", ["dataset_reader", "validation_dataset_reader"])
def test_max_instances_limits_training_and_not_what_is_scored_afterwards(key, command):
    path = write_lines("rows.jsonl", opinions(100))
    reader = classifier()["dataset_reader"] | {"max_instances": 30}
    gistnlp.train(
        classifier(**{key: reader}, evaluate_on_test=True), "run", data=dict.fromkeys(["train", "dev", "test"], path)
    )
    scored = json.loads(Path("run/scored_data.json").read_text())
    assert (scored["validation"]["records"], scored["test"]["records"]) == (30, 100)
    assert len(gistnlp.evaluate("run", path).predictions) == 100
    assert command("evaluate", "run", path, "--output-file", "scores.json")[1].split()[-2:] == ["records", "100"]
    assert json.loads(Path("scores.json").read_text())["records"] == 100
    assert gistnlp.evaluate("run", path, {f"{key}.max_instances": 7}).count == 7


@Model.register("test_ported")
class Ported(Classifier):
    """Counts as AllenNLP's models do."""

    right = seen = 0

    def forward(self, tokens, label=None):
        outputs = super().forward(tokens, label)
        self.right += int((outputs["logits"].argmax(1) == label).sum())
        self.seen += len(label)
        return outputs | {"size_loss": torch.tensor(float(len(label)))}

    def get_metrics(self, reset=False):
        metrics = {"hits": self.right / max(1, self.seen), "seen": self.seen}
        if reset:
            self.right = self.seen = 0
        return metrics


def test_a_ported_models_metrics_and_extra_losses_are_reported():
    config = classifier(**{"model.type": "test_ported", "trainer.validation_metric": "+hits", "trainer.num_epochs": 2})
    metrics = gistnlp.train(config, "run", data={"train": opinions(20), "dev": opinions(10)})
    assert (metrics["training_seen"], metrics["validation_seen"]) == (20, 10)
    assert metrics["validation_hits"] == metrics["validation_accuracy"]
    assert metrics["training_size_loss"] == pytest.approx((8 * 8 + 8 * 8 + 4 * 4) / 20)
    assert metrics["validation_size_loss"] == pytest.approx((8 * 8 + 2 * 2) / 10)
    assert gistnlp.evaluate("run", opinions(6)).metrics["seen"] == 6


def test_running_metrics_that_would_be_wrong_are_refused():
    class Unresettable(Model):
        def get_metrics(self):
            return {}

    with pytest.raises(ConfigurationError, match="takes no `reset`"):
        running_metrics(Unresettable(None), ALONE)
    with pytest.raises(ConfigurationError, match="one process only"):
        running_metrics(Ported.__new__(Ported), Ranks(0, 2))


def test_a_score_that_would_never_be_called_is_refused(monkeypatch):
    monkeypatch.setattr(Classifier, "decode", Model.decode)
    with pytest.raises(ConfigurationError, match="Add `decode`"):
        gistnlp.train(classifier(), "run", data={"train": opinions(4), "dev": opinions(4)})
