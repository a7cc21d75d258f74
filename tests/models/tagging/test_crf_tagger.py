import itertools

import pytest

import gistnlp
from gistnlp import Predictor
from gistnlp.data.tag_schemes import may_follow
from gistnlp.errors import ConfigurationError
from gistnlp.testing import ensure_model_can_train_save_and_load
from tests.support import tiny
from tests.systems import config_of


def test_it_learns_the_sample_and_predicts_only_what_the_scheme_allows():
    settings = {"trainer.num_epochs": 3, "trainer.optimizer.lr": 0.05, "model.dropout": 0, "model.top_k": 4}
    config = tiny("crf_tagger", records=120, **settings, **{"dataset_reader.tokenizer": "whitespace"})
    assert ensure_model_can_train_save_and_load(config, "run")["best_validation_f1-measure-overall"] > 0.9
    predictor = Predictor.from_path("run", "sentence_tagger")
    assert predictor.predict_json({"sentence": "Lode Ferries has bought the Puffin ."})["spans"] == [
        {"label": "ORG", "start": 0, "end": 2, "text": "Lode Ferries"},
        {"label": "SHIP", "start": 5, "end": 6, "text": "Puffin"},
    ]
    for sentence in ("Ferries Ferries Upper", "Harbour", "Rope the Morning"):
        found = predictor.predict_json({"sentence": sentence})
        assert (len(found["top_k_tags"]), found["top_k_tags"][0]["tags"]) == (4, found["tags"])
        for path in found["top_k_tags"]:
            assert all(may_follow(*pair, "BIOUL") for pair in itertools.pairwise(["O", *path["tags"], "O"]))


def test_data_in_another_scheme_is_reported(caplog):
    settings = {"dataset_reader.convert_to_coding_scheme": None, "model.label_encoding": "IOB1"}
    gistnlp.train(config_of("crf_tagger", **settings), "run", dry_run=True)
    assert "label_encoding is IOB1, but the data breaks that scheme" in caplog.text


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model.label_encoding": "BIO"}, "label_encoding is BIO, but the data has the tag '[UL]-"),
        ({"model.label_encoding": None, "model.constrain_crf_decoding": True}, "needs a label_encoding"),
    ],
)
def test_mistakes(settings, message):
    with pytest.raises(ConfigurationError, match=message):
        gistnlp.train(config_of("crf_tagger", **settings), "run", dry_run=True)
