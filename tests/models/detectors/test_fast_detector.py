"""The detector without a transformer, its reader, and the fitting of its vectors."""

import itertools
import os
import shutil

import numpy as np
import pytest
import torch

import gistnlp
from gistnlp.data.cache import read_dataset
from gistnlp.data.readers.evidence_features import EvidenceFeaturesReader
from gistnlp.distillation import fit_word_vectors
from gistnlp.distillation.word_vectors import SentenceEncoder
from gistnlp.errors import DataError
from gistnlp.files import Row
from gistnlp.gist.scoring.vectors import WordVectors
from gistnlp.inference import export
from gistnlp.language import ENGLISH
from tests.hub import folder_of
from tests.models.detectors.support import assert_every_way_to_run_it_agrees
from tests.systems import config_of


def test_it_learns_needs_no_file_afterwards_and_every_way_to_run_it_agrees():
    shutil.copy(config_of("fast")["model"]["vectors"], "vectors.json")
    settings = dict.fromkeys(["model.vectors", "dataset_reader.vectors"], "vectors.json") | {"trainer.num_epochs": 8}
    gistnlp.train(config_of("fast", records=96, **settings), "run")
    os.remove("vectors.json")
    export("run", "run.onnx")
    assert_every_way_to_run_it_agrees({"run": 1e-4, "run.onnx": 1e-4})


def test_a_sample_of_sentences_keeps_the_evidence_and_stands_for_the_rest():
    text = " ".join(f"Ship {number} left." for number in range(200))
    reader, totals = EvidenceFeaturesReader(sentences=12), []
    for number in range(20):
        row = {"id": number, "question": "Which ship left first?", "text": text, "evidence": ["Ship 150 left."]}
        (record,) = reader.training_records(reader.parse_row(Row(row, "")))
        shares, _, weights, *_ = record["evidence"].targets
        assert (len(shares), shares @ weights) == (12, 1)
        totals.append(weights.sum())
    assert np.mean(totals) == pytest.approx(200, rel=0.1)


def test_features_are_not_taken_from_the_cache_once_the_vectors_change():
    config, digests = {"type": "evidence_features", "vectors": "vectors.json"}, []
    for table in ([[1.0, 0], [0, 1]], [[1.0, 0], [1, 0]]):
        WordVectors.from_table(["town", "river"], np.array(table)).save("vectors.json")
        reader = EvidenceFeaturesReader("vectors.json", max_instances=8)
        digests.append(read_dataset(reader, "sample:questions/train.jsonl", "train", config).digest())
    assert digests[0] != digests[1]


def test_a_file_that_holds_no_vectors_is_named(tmp_path):
    (tmp_path / "glove.txt").write_text("the 0.1 0.2")
    with pytest.raises(DataError, match=r"glove\.txt holds no word vectors"):
        EvidenceFeaturesReader("glove.txt")


def test_fitted_vectors_agree_with_the_encoder_on_new_sentences():
    words = ["dog", "red", "oil", "spill", "ferry", "salt", "wool", "town", "river"]
    texts = [" ".join(three) for three in itertools.permutations(words, 3)]
    vectors = fit_word_vectors(texts[::2], folder_of("bert"), dimension=4)
    wanted = SentenceEncoder(folder_of("bert"))(texts[1::2])
    wanted = torch.nn.functional.normalize(wanted - wanted.mean(0)).numpy()
    found = np.array([vectors.of_text(ENGLISH.stems(text)) for text in texts[1::2]])
    assert np.corrcoef((found @ found.T).ravel(), (wanted @ wanted.T).ravel())[0, 1] > 0.3
    with pytest.raises(DataError, match="need more sentences"):
        fit_word_vectors(["red dog"], folder_of("bert"))
