"""What each process that torchrun starts does for test_distributed.py."""

import json
import os
import signal
from pathlib import Path
from unittest import mock

import torch

import gistnlp
from gistnlp.training.trainer import Trainer
from gistnlp.training.updater import Updater

RANK = os.environ["RANK"]
train, update = Trainer.train, Updater.update


def recording(trainer):
    metrics = train(trainer)
    torch.save(trainer.model.state_dict(), f"{trainer.folder.path.name}.{RANK}.pt")
    return metrics


def stop_the_second_rank(updater, batches, clock):
    if RANK == "1" and not updater.prefix and clock.step == 1:
        os.kill(os.getpid(), signal.SIGTERM)
    return update(updater, batches, clock)


def main():
    Trainer.train = recording
    configs = json.loads(Path("configs.json").read_text())
    for name, config in configs.items():
        Path(f"{name}.{RANK}.json").write_text(json.dumps(gistnlp.train(config, f"rank{RANK}/{name}")))
    for name in ("dial2desc", "arae"):
        try:
            with mock.patch.object(Updater, "update", stop_the_second_rank):
                gistnlp.train(configs[name], f"rank{RANK}/stopped_{name}")
        except KeyboardInterrupt:
            gistnlp.train(configs[name], f"rank{RANK}/stopped_{name}", recover=True)
            Path(f"resumed_{name}.{RANK}").touch()


main()
