"""What users stored with a release opens in every later one."""

import json
import shutil
from pathlib import Path

import pytest

import gistnlp
from gistnlp import Model, Predictor
from gistnlp.archive import _FORMAT_VERSION, load_archive
from gistnlp.data.readers.salience import SalienceReader
from gistnlp.testing import _assert_close
from tests.hub import HAS_EXTRA
from tests.support import write_lines

HERE = Path(__file__).resolve().parent
VERSIONS = [HERE / str(version) for version in range(1, _FORMAT_VERSION + 1)]
ARCHIVES = [path for folder in VERSIONS for path in sorted(folder.glob("*.tar.gz"))]


@pytest.mark.skipif(not HAS_EXTRA, reason="needs the extra hf")
def test_every_model_has_a_stored_archive():
    built_in = {name for name in Model.list_available() if Model.by_name(name).__module__.startswith("gistnlp.")}
    stored = {load_archive(path).config["model"]["type"] for path in VERSIONS[-1].glob("*.tar.gz")}
    assert built_in - stored == {"from_archive"}


@pytest.mark.parametrize("path", ARCHIVES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_an_archive_predicts_what_it_did(path, no_java):
    if path.name in ("classifier.tar.gz", "descriptions.tar.gz", "evidence.tar.gz"):
        pytest.importorskip("transformers")
    expected = json.loads(path.with_name(path.name.replace(".tar.gz", ".json")).read_text())
    found = Predictor.from_path(path).predict_batch_json(expected["records"])
    _assert_close(found, expected["predictions"], 1e-4, path.name)
    metrics = gistnlp.evaluate(path, write_lines("records.jsonl", expected["records"])).metrics
    assert metrics["loss"] == pytest.approx(expected["loss"], rel=1e-4)


@pytest.mark.parametrize("folder", VERSIONS, ids=lambda path: path.name)
def test_a_stopped_run_goes_on(folder, caplog):
    shutil.unpack_archive(folder / "stopped_run.zip", "run")
    shutil.copy(HERE / "tagged.jsonl", ".")
    loss = gistnlp.train("run/config.json", "run", recover=True)["validation_loss"]
    assert "Resuming after 1 epochs and 1 iterations" in caplog.text
    assert loss == pytest.approx(json.loads((folder / "stopped_run.json").read_text())["validation_loss"], rel=1e-5)


def test_a_run_folder_and_an_archive_that_name_cuda_graphs_open(caplog):
    shutil.unpack_archive(VERSIONS[0] / "stopped_run.zip", "run")
    shutil.copy(HERE / "tagged.jsonl", ".")
    config = json.loads(Path("run/config.json").read_text())
    config["trainer"]["cuda_graphs"] = True
    Path("run/config.json").write_text(json.dumps(config))
    gistnlp.train("run/config.json", "run", recover=True)
    assert "Resuming after 1 epochs" in caplog.text
    assert load_archive("run").config["trainer"]["cuda_graphs"]


@pytest.mark.parametrize("folder", VERSIONS, ids=lambda path: path.name)
def test_soft_targets_are_read(folder):
    (record,) = SalienceReader()._read(folder / "soft_targets.jsonl")
    assert max(zip(record["salience"], record["tokens"], strict=True))[1] == "ferry"


@pytest.mark.parametrize("name", ["evidence", "detector"])
def test_an_exported_detector_scores_as_it_did(name):
    stored = json.loads((HERE / "exported" / "scores.json").read_text())
    found = gistnlp.Gist.load(HERE / "exported" / f"{name}.onnx").score(stored["text"], stored[name]["question"])
    assert [one["score"] for one in found["sentences"]] == pytest.approx(stored[name]["scores"], abs=1e-4)
