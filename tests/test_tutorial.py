import os
import re
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
import safetensors.torch
import torch

from gistnlp import Model
from gistnlp.testing import ensure_model_can_train_save_and_load
from tests.support import ROOT, tiny


def test_the_tutorial_runs_as_written():
    page = (ROOT / "docs/guides/components.md").read_text()
    for name, code in re.findall(r"Save this as `(.+?)`:\n\n```\w+\n(.*?)```", page, re.DOTALL):
        Path(name).write_text(code)
    commands = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL))
    script = f'gistnlp() {{ "$PYTHON" -P -m gistnlp "$@"; }}\n{commands}"$PYTHON" -m pytest -q test_tickets.py\n'
    result = subprocess.run(
        ["sh", "-ec", script], env=os.environ | {"PYTHON": sys.executable}, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
    for expected in ("Makes one vector of them.", '{"label": "billing"}', "1 passed"):
        assert expected in result.stdout
    with tarfile.open("runs/distance/model.tar.gz") as archive:
        weights = safetensors.torch.load(archive.extractfile("weights.safetensors").read())
    assert all((weights[f"{part}.scale"] != 1).any() for part in ("encoder.attention", "decoder.pointer"))


@Model.register("test_faulty")
class Faulty(Model):
    def __init__(self, vocab, fault: str):
        super().__init__(vocab)
        self.fault = fault
        self.used = torch.nn.Parameter(torch.ones(()))
        self.unused = torch.nn.Parameter(torch.ones(()), requires_grad=fault == "unused")
        self.unsaved = 0

    def forward(self, source, target=None):
        self.unsaved += self.training
        return {"loss": self.used**2 + self.unsaved * (self.fault == "unsaved")}

    def score(self, predictions, records):
        return {"accuracy": 1.0} if self.unsaved or self.fault != "vanishing" else {}

    def decode(self, outputs, batch):
        return [{"width": len(row) * (self.fault == "padding")} for row in batch["source"].mask]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("unsaved", "After loading"),
        ("vanishing", "'accuracy'.*None"),
        ("padding", "is padding masked"),
        ("unused", "unused gets no finite gradient"),
    ],
)
def test_the_helper_catches_faulty_models(fault, message):
    config = tiny("dial2desc", model={"type": "test_faulty", "fault": fault}, trainer={"num_epochs": 1})
    with pytest.raises(AssertionError, match=message):
        ensure_model_can_train_save_and_load(config, "run")
