"""`train --seeds`, and the report on its folders."""

import json
import shlex
import signal
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import ttest_ind

import gistnlp
from gistnlp.training.trainer import Trainer
from tests.commands.test_report import Page, run_folder
from tests.systems import config_of


@pytest.fixture(autouse=True)
def _config():
    Path("c.json").write_text(json.dumps(config_of("tagger", **{"trainer.num_epochs": 2})))


def archives(folder):
    return [path.read_bytes() for path in sorted(Path(folder).glob("seed_*/model.tar.gz"))]


def test_each_seed_is_an_ordinary_run_and_the_table_has_their_spread(command):
    status, table, _ = command("train", "c.json", "-s", "many", "--seeds", 3)
    losses = [json.loads(Path(f"many/seed_{n}/metrics.json").read_text())["best_validation_loss"] for n in range(3)]
    assert (status, len(set(losses))) == (0, 3)
    assert f"{np.mean(losses):.3f} ± {np.std(losses, ddof=1):.3f}" in table
    assert json.loads(Path("many/seeds.json").read_text())["metrics"]["best_validation_loss"]["values"] == losses
    assert gistnlp.train("c.json", "one")["best_validation_loss"] == losses[0]
    assert "such as many/seed_0" in command("predict", "many", "c.json")[2]
    assert command("report", "many", "one", "--output-file", "many/report.html")[0] == 0
    assert Page("many/report.html").rows["finished"] == ["3 of 3 seeds", "yes"]


def test_the_printed_command_resumes_the_stopped_seed_and_leaves_the_finished_one(command, monkeypatch):
    command("train", "c.json", "-s", "unbroken", "--seeds", 3)
    end_epoch = Trainer._end_epoch

    def stop_the_second_seed(trainer, stage):
        end_epoch(trainer, stage)
        if trainer.folder.path.name == "seed_1" and trainer.run.epochs == 1:
            signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr(Trainer, "_end_epoch", stop_the_second_seed)
    status, _, log = command("train", "c.json", "-s", "my runs", "--seeds", 3)
    assert (status, len(archives("my runs"))) == (128 + signal.SIGTERM, 1)
    assert "1 of 3 seeds" in command("report", "my runs", "--samples", 0)[1]
    log = command(*shlex.split(log.partition("To go on: gistnlp ")[2]))[2]
    assert (log.count("Epoch 1/2:"), log.count("Epoch 2/2:")) == (1, 2)
    assert archives("my runs") == archives("unbroken")
    assert "3 seeds" in command("train", "c.json", "-s", "my runs", "--recover")[1]
    assert command("train", "c.json", "-s", "my runs", "--recover", "--seeds", 4)[2].count("Epoch 1/2:") == 1


def test_runs_are_replaced_only_when_that_is_asked_for_and_the_new_ones_can_start(command):
    assert command("train", "c.json", "-s", "many", "--seeds", 2, "--dry-run")[0] == 0
    assert not Path("many").exists()
    command("train", "c.json", "-s", "many", "--seeds", 2)
    before = archives("many")
    for arguments, cause in [
        (["--seeds", 2], "--recover"),
        (["--force"], "Pass --seeds"),
        (["--seeds", 1, "--recover"], "would leave it out"),
        (["--recover", "-o", '{"trainer.num_epochs": 3}'], "trainer.num_epochs"),
        (["--seeds", 2, "--force", "-o", '{"trainer.validation_metric": "+absent"}'], "no metric"),
    ]:
        status, _, errors = command("train", "c.json", "-s", "many", *arguments)
        assert (status, cause in errors, archives("many")) == (2, True, before)
    assert "a single run" in command("train", "c.json", "-s", "many/seed_0", "--seeds", 2, "--force")[2]
    assert command("train", "c.json", "-s", "many", "--seeds", 1, "--force")[0] == 0
    assert archives("many") == before[:1]


def test_the_report_gives_means_and_welchs_interval(command):
    scores = {"a": [0.90, 0.92, 0.94], "b": [0.95, 0.99, 0.96, 0.98]}
    for name, values in scores.items():
        Path(name).mkdir()
        Path(name, "seeds.json").write_text(json.dumps({"seeds": len(values) + 1}))
        for number, value in enumerate(values):
            run_folder(f"{name}/seed_{number}", {}, {"validation_f1": value})
            Path(f"{name}/seed_{number}/metrics.json").write_text(json.dumps({"test_f1": value}))
        run_folder(f"{name}/seed_{len(values)}", {}, {"validation_f1": 0, "test_f1": 0})
    status, output, _ = command("report", "a", "b")
    low, high = ttest_ind(scores["b"], scores["a"], equal_var=False).confidence_interval()
    for text in (output, Page().source):
        for cell in ("92.0 ± 2.0", "97.0 ± 1.8", "3 of 4 seeds", f"+5.0 ({100 * low:+.1f} to {100 * high:+.1f})"):
            assert cell in text
    assert (status, Page().source.count("<polyline")) == (0, 9)
