"""Exported detectors, against the archives that they come from."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gistnlp
from gistnlp import Gist
from gistnlp.archive import load_archive
from gistnlp.commands import main
from gistnlp.errors import ArchiveError
from gistnlp.gist.scoring.windows import Windowing
from gistnlp.inference import export
from gistnlp.models.detectors.gist_sources import BUNDLED_DETECTOR
from tests.support import ROOT, tiny

FERRY = (ROOT / "fixtures" / "texts" / "ferry.txt").read_text()
TEXTS = ["", "A", "“Don’t” pay $3.50 to İzmir’s well-known 北京大学 👩‍👧 \ud83d.", FERRY, FERRY * 3]


def assert_same_scores(first, second):
    for ours, theirs in zip(first.scored(TEXTS), second.scored(TEXTS), strict=True):
        assert (ours.tokens, ours.spans.tolist()) == (theirs.tokens, theirs.spans.tolist())
        assert ours.scores == pytest.approx(theirs.scores, abs=1e-4)


def test_the_bundled_file_is_the_bundled_archive():
    archive = load_archive(
        BUNDLED_DETECTOR, {"model.window": 512, "model.overlap": 0.125, "model.lead_bias": 0.75}
    )  # See docs/guides/light.md.
    assert_same_scores(Gist.load(), Gist(archive))


@pytest.fixture(scope="module")
def student(tmp_path_factory):
    """The paper's student, with its character CNN, and its exported file."""
    folder = tmp_path_factory.mktemp("student")
    gistnlp.train(tiny("student", **{"trainer.optimizer.lr": 0.05, "model.window": 50}), folder / "run")
    assert main(["export", str(folder / "run"), str(folder / "student.onnx")]) == 0
    return folder / "run" / "model.tar.gz", folder / "student.onnx"


def test_an_exported_student_scores_as_its_archive_does(student):
    from_archive, exported = map(Gist.load, student)
    assert exported.scored([FERRY])[0].scores.std() > 1e-3
    assert_same_scores(pickle.loads(pickle.dumps(exported)), from_archive)


@pytest.mark.parametrize(
    "attention",
    ["cosine", {"type": "linear", "combination": "x*y,x-y"}, "additive", "bilinear", "scaled_dot_product"],
    ids=str,
)
def test_a_student_with_another_attention_is_exported(attention):
    gistnlp.train(tiny("detector", 8, 4, **{"model.attention": attention, "model.window": 50}), "run")
    export("run", "student.onnx")
    assert_same_scores(Gist.load("student.onnx"), Gist.load("run"))


def test_the_commands_take_either_form(student, command):
    first, second = (command("keywords", "sample:texts/ferry.txt", "--model", path) for path in student)
    assert first[:2] == second[:2]
    assert (first[0], len(first[1].splitlines())) == (0, 10)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda contents: contents[:-100], "is cut off"),
        (lambda contents: contents[:500] + bytes([contents[500] ^ 1]) + contents[501:], "is damaged"),
        (lambda contents: b"text", "is not a detector"),
    ],
)
def test_a_bad_file_is_refused(student, damage, message):
    Path("bad.onnx").write_bytes(damage(student[1].read_bytes()))
    with pytest.raises(ArchiveError, match=f"bad.onnx {message}"):
        Gist.load("bad.onnx")


def test_only_a_detector_is_exported(command):
    status, _, errors = command("export", ROOT / "tests/released/1/tagger.tar.gz", "out.onnx")
    assert (status, Path("out.onnx").exists()) == (2, False)
    assert "the archive holds a" in errors


def test_a_released_detector_is_exported():
    export(ROOT / "tests/released/1/detector.tar.gz", "old.onnx")
    expected = json.loads((ROOT / "tests/released/1/detector.json").read_text())
    tokens = expected["predictions"][0]["tokens"]
    found = Gist.load("old.onnx").score(" ".join(token["text"] for token in tokens))["tokens"]
    assert [token["score"] for token in found] == pytest.approx([token["score"] for token in tokens], abs=1e-4)


@given(st.integers(1, 200), st.integers(2, 30), st.sampled_from([None, 0, 0.1, 0.5]))
def test_each_token_is_read_with_weights_that_sum_to_one(length, size, overlap):
    totals = np.zeros(length)
    for batch in Windowing(size, overlap).batches([length]):
        assert batch.mask.all()
        assert batch.positions.shape[1] <= size
        np.add.at(totals, batch.positions, batch.weights)
    assert totals == pytest.approx(1)


def test_the_lead_bias_is_divided_out_except_at_the_start_of_the_text():
    (batch,) = Windowing(2, overlap=0, lead_bias=1).batches([4])
    assert batch.weights == pytest.approx(np.array([[1, 1 / 0.75], [1 / 1.25, 1 / 0.75]]))
