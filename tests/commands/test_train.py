import json
import re
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import filelock
import pytest

import gistnlp
from gistnlp.data import Dataset
from tests.support import tiny


@pytest.fixture
def config():
    Path("tiny.json").write_text(json.dumps(tiny("dial2desc")))
    return "tiny.json"


def test_a_run_folder_and_what_is_printed(config, command):
    status, output, errors = command("train", config)
    assert status == 0
    names = {path.name for path in Path("runs/tiny").iterdir() if not path.name.startswith(".")}
    assert names == {
        "config.json",
        "scored_data.json",
        "metrics.json",
        "metrics_epoch_0.json",
        "out.log",
        "checkpoint.safetensors",
        "model.tar.gz",
        "vocabulary",
    }
    cider = json.loads(Path("runs/tiny/metrics.json").read_text())["best_validation_cider"]
    assert re.search(rf"^cider +{100 * cider:.1f}$", output, re.MULTILINE)
    for log in (errors, Path("runs/tiny/out.log").read_text()):
        assert all(part in log for part in ("synthetic sample", "prepare visdial", "tokens/s"))
    gistnlp.train(config)  # Into a second folder, and to the same bytes.
    assert len({path.read_bytes() for path in Path("runs").glob("*/model.tar.gz")}) == 1
    assert len(list(Path("runs").iterdir())) == 2


def test_a_misspelt_key_and_a_missing_file_are_reported_before_data_is_read(command, monkeypatch):
    monkeypatch.setattr(Dataset, "from_records", None)
    status, output, errors = command(
        "train", "dial2desc", "-o", '{"model.encoder.hiden_size": 1, test_data_path: "no.jsonl"}'
    )
    assert (status, output, Path("runs").exists()) == (2, "", False)
    assert "model.encoder.hiden_size: unknown key. Did you mean 'hidden_size'?" in errors
    assert "test_data_path: no such file: no.jsonl" in errors


def test_a_dry_run_writes_nothing(config, command):
    status, _, errors = command("train", config, "-s", "run", "--dry-run")
    assert (status, "parameters" in errors, Path("run").exists()) == (0, True, False)


def test_a_run_is_replaced_only_on_request_and_only_its_own_files(config, command):
    command("train", config, "-s", "run", "-o", '{"trainer.num_epochs": 2}')
    Path("run/notes.txt").write_text("mine")
    status, _, errors = command("train", config, "-s", "run")
    assert (status, "--recover" in errors, "--force" in errors) == (2, True, True)
    assert "differ: trainer.num_epochs" in command("train", config, "-s", "run", "--recover")[2]
    assert command("train", config, "-s", "run", "--force", "-o", '{train_data_path: "run/notes.txt"}')[0] == 2
    assert Path("run/model.tar.gz").exists()
    assert command("train", config, "-s", "run", "--force")[0] == 0
    assert (Path("run/notes.txt").read_text(), Path("run/metrics_epoch_1.json").exists()) == ("mine", False)


def test_another_programs_files_are_never_forced(config, command):
    Path("config.json").write_text("mine")
    assert command("train", config, "-s", ".", "--force")[0] == 2
    assert Path("config.json").read_text() == "mine"


def test_two_runs_cannot_share_a_folder(config, command):
    with filelock.FileLock("run/.lock"):
        assert "Another run is using run" in command("train", config, "-s", "run")[2]


def test_the_command_that_sigterm_prints_resumes_the_run():
    config = tiny("baselines/pgn", records=400, **{"trainer.checkpointer": {"save_every_num_batches": 5}})
    Path("c.json").write_text(json.dumps(config))
    gistnlp.train(config, "unbroken")
    checkpoint = Path("my run/checkpoint.safetensors")

    def stop_after_a_checkpoint(number):
        before = checkpoint.exists() and checkpoint.stat().st_mtime_ns
        arguments = [sys.executable, "-m", "gistnlp", "train", "c.json", "-s", "my run", "--recover"]
        process = subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True)
        while process.poll() is None and (checkpoint.exists() and checkpoint.stat().st_mtime_ns) == before:
            time.sleep(0.005)
        process.send_signal(number)
        return process.communicate()[1], process.returncode

    errors, status = stop_after_a_checkpoint(signal.SIGTERM)
    assert status == 128 + signal.SIGTERM
    assert gistnlp.commands.main(shlex.split(errors.partition("To go on: gistnlp ")[2])) == 0
    assert Path("my run/model.tar.gz").read_bytes() == Path("unbroken/model.tar.gz").read_bytes()


def test_the_log_shows_scores_as_the_table_does_and_the_archive_remembers_the_sample(command):
    config = tiny("classifier_small", 8, **{"model.gist": None})
    Path("sample.json").write_text(json.dumps(config))
    _, table, log = command("train", "sample.json", "-s", "run")
    accuracy = json.loads(Path("run/metrics.json").read_text())["validation_accuracy"]
    assert 0 < accuracy <= 1
    assert f"accuracy {100 * accuracy:.1f} (best)" in log
    assert f" {100 * accuracy:.1f}\n" in table
    Path("own.jsonl").write_text('{"text": "good", "label": "a"}\n{"text": "bad", "label": "b"}\n' * 8)
    assert command("predict", "run", "own.jsonl")[2].count("run was trained on a synthetic sample") == 1
    own = json.dumps({"train_data_path": "own.jsonl", "validation_data_path": None})
    assert command("train", "sample.json", "-s", "own", "-o", own)[0] == 0
    assert "sample" not in command("predict", "own", "own.jsonl")[2]
