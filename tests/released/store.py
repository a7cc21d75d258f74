"""Stores what users may keep, as this version writes it: `python -m tests.released.store`.

Each format version has a folder. A file that is there stays as it is: it stands for the files that users have.
"""

import json
import os
import shutil
import signal
import tempfile
from pathlib import Path
from unittest import mock

import gistnlp
from gistnlp.archive import _FORMAT_VERSION
from gistnlp.distillation import distill
from gistnlp.training.updater import Updater
from tests.hub import STAND_INS, folder_of
from tests.support import write_lines
from tests.systems import DETECTOR, SYSTEMS, config_of, records_of

FOLDER = Path(__file__).resolve().with_name(str(_FORMAT_VERSION))


def portable(config):
    """The config with paths that start in the working directory."""
    for path in (Path(DETECTOR), FOLDER.with_name("tagged.jsonl"), FOLDER.with_name("vectors.json")):
        if path.exists():
            shutil.copy(path, path.name)
        config = json.loads(json.dumps(config).replace(str(path), path.name))
    for folder in map(Path, map(folder_of, set(STAND_INS.values()))):
        shutil.copytree(folder, f"hub/{folder.name}", dirs_exist_ok=True)
        config = json.loads(json.dumps(config).replace(str(folder), f"hub/{folder.name}"))
    return config


def store_archive(system):
    settings = {"data_loader": {"batch_size": 8, "shuffle": True}, "trainer.num_epochs": 12}
    gistnlp.train(portable(config_of(system, records=64, **settings)), system)
    shutil.copy(Path(system, "model.tar.gz"), FOLDER / f"{system}.tar.gz")
    records = records_of(system, "validation_data_path")[:2]
    predictions = gistnlp.Predictor.from_path(system).predict_batch_json(records)
    loss = gistnlp.evaluate(system, write_lines("records.jsonl", records)).metrics["loss"]
    (FOLDER / f"{system}.json").write_text(json.dumps({"records": records, "predictions": predictions, "loss": loss}))


def store_stopped_run():
    config = portable(config_of("tagger", data_loader={"batch_size": 2}, **{"trainer.num_epochs": 3}))
    loss, update, calls = gistnlp.train(config, "unbroken")["validation_loss"], Updater.update, []

    def stopping(*arguments):
        calls.append(1)
        if len(calls) == 4:
            os.kill(os.getpid(), signal.SIGINT)
        return update(*arguments)

    with mock.patch.object(Updater, "update", stopping):
        try:
            gistnlp.train(config, "stopped")
        except KeyboardInterrupt:
            Path("stopped", "out.log").unlink()
            shutil.make_archive(str(FOLDER / "stopped_run"), "zip", "stopped")
    (FOLDER / "stopped_run.json").write_text(json.dumps({"validation_loss": loss}))


def main():
    FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for system in SYSTEMS:
            if not (FOLDER / f"{system}.json").exists():
                store_archive(system)
        if not (FOLDER / "stopped_run.json").exists():
            store_stopped_run()
        if not (FOLDER / "soft_targets.jsonl").exists():
            source = write_lines("text.jsonl", [{"text": "The ferry runs on batteries.", "summary": "ferry"}])
            distill(["summary_overlap"], source, FOLDER / "soft_targets.jsonl")


if __name__ == "__main__":
    main()
