"""Several processes, on platforms that differ from Linux."""

import logging
import os
import signal
import time
from pathlib import Path

import pytest
import torch

from gistnlp.training.interrupts import DeferredSignals, TrainingInterrupted
from gistnlp.training.launch import launch
from gistnlp.training.ranks import join


@pytest.mark.parametrize(("has_nccl", "backend"), [(False, "gloo"), (True, "cpu:gloo,cuda:nccl")])
def test_cuda_without_nccl_uses_gloo(has_nccl, backend, monkeypatch):
    chosen = []
    monkeypatch.setenv("WORLD_SIZE", "2")
    monkeypatch.setenv("RANK", "0")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    stand_ins = {"is_nccl_available": lambda: has_nccl, "init_process_group": chosen.append}
    for name, function in (stand_ins | {"get_rank": lambda: 0, "get_world_size": lambda: 2}).items():
        monkeypatch.setattr(torch.distributed, name, function)
    assert (join().size, chosen) == (2, [backend])


def wait_for_a_signal():
    with DeferredSignals() as signals:
        logging.getLogger("gistnlp.worker").warning("ready")
        deadline = time.monotonic() + 60
        while not signals.received and time.monotonic() < deadline:
            time.sleep(0.01)
    raise TrainingInterrupted(signals.received, Path("saved"))


def test_ctrl_c_reaches_a_worker_where_os_kill_ends_a_process_outright(monkeypatch):
    kill = os.kill
    monkeypatch.setattr(os, "kill", lambda process, number: kill(process, signal.SIGKILL))  # As on Windows.
    logger = logging.getLogger("gistnlp.worker")
    monkeypatch.setattr(logger, "filters", [lambda record: signal.raise_signal(signal.SIGINT)])
    with pytest.raises(TrainingInterrupted) as stop:
        launch(wait_for_a_signal, 1, [])
    assert stop.value.signal_number == signal.SIGINT
