"""The question-aware detector as OpenQA's gist source."""

import shutil
from pathlib import Path

import pytest

import gistnlp
from gistnlp import Gist, Predictor
from gistnlp.archive import load_archive
from gistnlp.data import Dataset
from gistnlp.errors import ConfigurationError
from gistnlp.files import Row
from gistnlp.gist.scoring.loading import BUNDLED_FILES, exported_scorer
from tests.gist.scoring.support import LEASE
from tests.systems import config_of

PARAGRAPHS = [*LEASE.split("\n\n")[:2], "", "Smoking is forbidden."]
RECORDS = [{"question": question, "paragraphs": PARAGRAPHS} for question in ("Who pays for repairs", "What is the fee")]


def test_an_archive_holds_the_detector_and_each_pair_gets_its_own_scores():
    shutil.copy(BUNDLED_FILES[True], "own.onnx")
    source = {"type": "evidence_detector", "exported_file": "own.onnx"}
    gistnlp.train(config_of("openqa_small", records=8, **{"model.gist_source": source}), "run")
    Path("own.onnx").unlink()
    archive = load_archive("run")
    records = [archive.dataset_reader.parse(Row(record, "")) for record in RECORDS]
    batch = Dataset.from_records(archive.dataset_reader, records, "predict").batcher(archive.model.vocab)([0, 1])
    evidence = archive.model.reader.gist.source.evidence(**batch)
    alone = Gist(exported_scorer(BUNDLED_FILES[True].read_bytes(), "", is_alone=True))
    for row, record in enumerate(RECORDS):
        for slot, scored in zip(
            (0, 1, 3), alone.scored(list(filter(None, PARAGRAPHS)), record["question"]), strict=True
        ):
            assert evidence.paragraphs[row, slot].exp().item() == pytest.approx(scored.evidence.max(), abs=1e-5)
            assert evidence.tokens[row, slot, : len(scored.scores)].exp().numpy() == pytest.approx(
                scored.scores, abs=1e-5
            )
    assert archive.model.selector.evidence_weight.item() != 0.5 != archive.model.reader.evidence_weight.item()
    first, second = Predictor.from_path("run", "attention").predict_batch_json(RECORDS)
    assert (first["ranking"][0], second["ranking"][0]) == (1, 0)
    assert sum(first["weights"]) == pytest.approx(1, abs=1e-3)


def test_a_source_that_cannot_serve_says_why():
    source = {"type": "evidence_detector", "exported_file": str(BUNDLED_FILES[False])}
    with pytest.raises(ConfigurationError, match="cannot read a question"):
        gistnlp.train(config_of("openqa_small", records=8, **{"model.gist_source": source}), "qa")
    with pytest.raises(ConfigurationError, match="only `openqa` has"):
        gistnlp.train(config_of("classifier_small", records=8, **{"model.gist.source": "evidence_detector"}), "labels")
