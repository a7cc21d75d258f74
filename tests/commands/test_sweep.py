import json
import signal
from pathlib import Path

import numpy as np
import pytest

import gistnlp
from gistnlp.training.trainer import Trainer
from tests.commands.test_report import Page
from tests.support import write_lines
from tests.systems import classifier, opinions

GRID = '{"trainer.optimizer.lr": [0.01, 0.1], "model.dropout": [0, 0.5]}'


@pytest.fixture(autouse=True)
def _config():
    path = str(write_lines("rows.jsonl", opinions(16)))
    Path("c.json").write_text(json.dumps(classifier(train_data_path=path, validation_data_path=path)))


def test_a_stopped_sweep_goes_on_and_its_table_has_each_settings_seeds(command, monkeypatch):
    end_epoch, ended = Trainer._end_epoch, []

    def stop_the_fourth_run(trainer, stage):
        end_epoch(trainer, stage)
        ended.append(trainer.folder.path)
        if len(ended) == 4:
            signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr(Trainer, "_end_epoch", stop_the_fourth_run)
    assert command("sweep", "c.json", "--grid", GRID, "--seeds", 2)[0] == 128 + signal.SIGTERM
    status, table, _ = command("sweep", "c.json", "--grid", GRID, "--seeds", 2)
    assert (status, len(ended), len(set(ended))) == (0, 8, 8)
    settings = {"trainer.optimizer.lr": 0.1, "model.dropout": 0.5}
    loss = gistnlp.training.train_seeds("c.json", 2, "alone", overrides=settings)["best_validation_loss"]["values"]
    assert table.splitlines()[4].split()[:5] == [
        "0.5",
        "0.1",
        f"{np.mean(loss):.3f}",
        "±",
        f"{np.std(loss, ddof=1):.3f}",
    ]
    Path("grid.jsonnet").write_text("{'model.dropout': [0], 'trainer.optimizer.lr': [0.2, 0.1]}")
    assert command("sweep", "c.json", "--grid", "grid.jsonnet", "--seeds", 2)[2].count("Epoch 1/1:") == 2
    assert command("report", "runs/c-sweep", "--samples", 0)[0] == 0
    assert Page().rows["finished"] == ["2 of 2 seeds"] * 5


def test_force_removes_every_old_run_first(command, monkeypatch):
    arguments = ["sweep", "c.json", "--grid", '{"model.dropout": [0, 0.5]}', "-s", "out"]
    command(*arguments)
    status, _, errors = command(*arguments, "-o", '{"trainer.num_epochs": 2}')
    assert (status, "--force" in errors, len(list(Path().glob("out/*/*/model.tar.gz")))) == (2, True, 2)
    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "_end_epoch", lambda *arguments: signal.raise_signal(signal.SIGTERM))
        assert command(*arguments, "--force")[0] == 128 + signal.SIGTERM
    assert not list(Path().glob("out/*/*/model.tar.gz"))
    assert command(*arguments)[0] == 0


def test_a_setting_that_fails_leaves_the_others(command):
    status, table, _ = command("sweep", "c.json", "--grid", '{"trainer.optimizer.lr": [1e38, 0.1]}', "-s", "out")
    assert (status, table.splitlines()[1].split()[-1]) == (2, "failed")
    assert ["error" in one for one in json.loads(Path("out/sweep.json").read_text())] == [True, False]


def test_settings_that_score_other_records_are_pointed_out(command):
    assert "cannot be compared" in command("sweep", "c.json", "--grid", '{"dataset_reader.max_instances": [4, 8]}')[1]


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ('{"model.dropout": [0, 7]}', 'With {"model.dropout": 7}'),
        ('{"model.dropout": 0.1}', "a list of values for 'model.dropout'"),
        ("{}", "at least one key"),
        ('{"random_seed": std.range(0, 1000)}', "1,001 combinations"),
    ],
)
def test_a_mistake_is_found_before_anything_is_trained(grid, message, command):
    status, _, errors = command("sweep", "c.json", "--grid", grid)
    assert (status, message in errors, Path("runs").exists()) == (2, True, False)
