import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from torch.testing import assert_close

import gistnlp
from gistnlp.archive import load_archive
from gistnlp.errors import ConfigurationError
from tests.support import DIALOGUES, ROOT, read_lines, write_lines
from tests.systems import SYSTEMS, config_of

PLAIN = {  # Five batches of four: in the last iteration, the second process has none.
    "dataset_reader.max_instances": 19,
    "model.dropout": 0,
    "model.decoder.dropout": 0,
    "model.source_embedder.token_embedders.tokens.word_dropout": 0,
    "trainer.optimizer": {"type": "sgd", "lr": 1},
    "validation_data_loader": {"batch_size": 7},
}
CONFIGS = {system: config_of(system) for system in SYSTEMS} | {
    "plain": config_of("pgn", **PLAIN, data_loader={"batch_size": 4}),
    "patient": config_of(
        "tagger", **{"trainer.num_epochs": 9, "trainer.patience": 2, "trainer.validation_metric": "+loss"}
    ),
}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    """The folder in which two processes on gloo have trained every config."""
    folder = tmp_path_factory.mktemp("ranks")
    (folder / "configs.json").write_text(json.dumps(CONFIGS))
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2", "--local-addr", "127.0.0.1"]
    torchrun += ["--rdzv-backend", "c10d", "--rdzv-endpoint", "127.0.0.1:0"]
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    script = ROOT / "tests" / "training" / "two_ranks.py"
    result = subprocess.run(
        [*torchrun, script], cwd=folder, env=environment, capture_output=True, text=True, timeout=400
    )
    assert result.returncode == 0, result.stderr
    return folder


def metrics_of(ran, name, rank=0):
    return {
        key: value
        for key, value in json.loads((ran / f"{name}.{rank}.json").read_text()).items()
        if "second" not in key
    }


@pytest.mark.parametrize("name", CONFIGS)
def test_both_processes_end_alike_and_only_the_first_writes(name, ran):
    first, second = (torch.load(ran / f"{name}.{rank}.pt") for rank in (0, 1))
    assert_close(first, second, rtol=0, atol=0)
    assert_close(load_archive(ran / "rank0" / name, cuda_device=-1).model.state_dict(), first, rtol=0, atol=0)
    assert metrics_of(ran, name) == metrics_of(ran, name, 1)
    assert not (ran / "rank1").exists()


def test_two_processes_equal_one_with_the_doubled_batch(ran):
    alone = gistnlp.train(config_of("pgn", **PLAIN, data_loader={"batch_size": 8}), "run")
    assert_close(load_archive("run", cuda_device=-1).model.state_dict(), torch.load(ran / "plain.0.pt"))
    together = metrics_of(ran, "plain")  # Validation has batches of 7, 7 and 5.
    assert together == pytest.approx({key: alone[key] for key in together}, rel=1e-5)


def test_they_stop_early_together(ran):
    assert metrics_of(ran, "patient")["epoch"] == 2


@pytest.mark.parametrize("name", ["dial2desc", "arae"])
def test_a_signal_to_one_stops_both_and_they_recover_to_the_same_bytes(name, ran):
    assert len(list(ran.glob(f"resumed_{name}.*"))) == 2
    assert (ran / "rank0" / f"stopped_{name}/model.tar.gz").read_bytes() == (
        ran / "rank0" / name / "model.tar.gz"
    ).read_bytes()


def test_a_run_is_recovered_by_as_many_processes(ran):
    with pytest.raises(ConfigurationError, match=r"began with 2 process\(es\), and now has 1"):
        gistnlp.train(CONFIGS["tagger"], ran / "rank0" / "tagger", recover=True)


@pytest.mark.skipif(sys.platform != "linux", reason="finds the processes in /proc")
def test_cuda_devices_starts_processes_that_fail_cleanly_and_recover(ran):
    config = CONFIGS["tagger"] | {"distributed": {"cuda_devices": [-1, -1]}, "trainer": {"num_epochs": 60}}
    Path("c.json").write_text(json.dumps(config))
    command = [sys.executable, "-m", "gistnlp", "train", "c.json", "-s", "run"]
    parent = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    while parent.poll() is None and not Path("run/checkpoint.safetensors").exists():
        time.sleep(0.005)
    os.kill(int(Path(f"/proc/{parent.pid}/task/{parent.pid}/children").read_text().split()[-1]), signal.SIGKILL)
    errors = parent.communicate(timeout=60)[1]
    assert (parent.returncode, "Traceback" in errors, errors.count("Training in 2 processes")) == (2, False, 1)
    assert "error: Process 1 was killed" in errors
    assert gistnlp.train(config, "run", recover=True)["epoch"] == 59


def test_devices_that_cannot_work():
    with pytest.raises(ConfigurationError, match="different GPUs, or all -1"):
        gistnlp.train(config_of("tagger", distributed={"cuda_devices": [0, -1]}), "run")
    with pytest.raises(ConfigurationError, match="GPUs here"):
        gistnlp.train(config_of("tagger", distributed={"cuda_devices": [98, 99]}), "run")


def test_shards_hold_each_record_once(trained, command):
    path = write_lines("in.jsonl", read_lines(DIALOGUES / "dev.jsonl")[:7])
    whole = command("predict", trained, path)[1].splitlines()
    assert [command("predict", trained, path, "--shard", f"{n}/3")[1].splitlines() for n in (1, 3)] == [
        whole[::3],
        whole[2::3],
    ]
    write_lines(path, [{"text": f"boats {'and ferries ' * n} sail", "summary": "boats and ferries"} for n in range(5)])
    for name, shard in (("all", "1/1"), ("part", "2/2")):
        assert command("distill", "summary_overlap", path, "--output-file", name, "--shard", shard)[0] == 0
    assert read_lines("part") == read_lines("all")[1::2]
