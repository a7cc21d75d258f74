import json
from pathlib import Path

import numpy as np
import pytest
import torch

import gistnlp
from gistnlp import Predictor
from gistnlp.errors import ConfigurationError
from tests.support import ROOT, write_lines
from tests.systems import SYSTEMS, classifier, opinions, record_with


def stored(system):
    return ROOT / "tests" / "released" / "1" / f"{system}.tar.gz"


@pytest.fixture
def run():
    gistnlp.train(classifier(**{"trainer.num_epochs": 5}), "run", data=opinions(28))
    return "run"


def test_a_linear_models_saliency_is_each_words_share_of_the_margin(run):
    predictor = Predictor.from_path(run, "saliency")
    (found,) = predictor.predict_json({"text": "a  w1 film"})["saliency"]
    model = predictor.model
    ids = torch.tensor([model.vocab.get_token_index(word) for word in ("a", "w1", "film")])
    vectors, rows = model._text_field_embedder.token_embedders["tokens"](ids), model._classification_layer.weight
    shares = (vectors @ (rows[0] - rows[1])).abs().detach()
    assert [token["score"] for token in found["tokens"]] == pytest.approx((shares / shares.mean()).tolist(), rel=1e-2)
    assert (found["text"], found["tokens"][1]["start"], int(shares.argmax())) == ("a  w1 film", 3, 1)


@pytest.mark.parametrize("system", [system for system in SYSTEMS if system not in ("evidence", "fast")])
def test_every_model_with_a_text_field_has_saliency(system):
    records = [record_with("is it a red dog"), record_with("")]
    plain, shown = (
        Predictor.from_path(stored(system), name).predict_batch_json(records) for name in (None, "saliency")
    )
    assert [{key: value for key, value in one.items() if key != "saliency"} for one in shown] == plain
    tokens = [(part["text"], token) for part in shown[0]["saliency"] for token in part["tokens"]]
    scores = [token["score"] for _, token in tokens]
    assert all(text[token["start"] : token["end"]] == token["text"] for text, token in tokens)
    assert (np.mean(scores), np.count_nonzero(scores) >= 4) == (pytest.approx(1), True)
    assert shown[1]["saliency"] == []


def test_a_model_without_a_text_field_says_so():
    pytest.importorskip("transformers")
    with pytest.raises(ConfigurationError, match="no text field"):
        Predictor.from_path(stored("evidence"), "saliency").predict_json(record_with("a dog"))


def test_the_command_shades_as_highlight_does(run, command):
    write_lines("in.jsonl", [{"text": "a w1 film n1 <script>\x1b[2J"}])
    output = command("explain", run, "in.jsonl", "--color", "always")[1]
    assert "==> Record 1, text; label: good <==" in output
    assert ("mw1\x1b[0m" in output, "\x1b[2J" in output) == (True, False)
    assert command("explain", run, "in.jsonl", "--format", "html", "--output-file", "out.html")[0] == 0
    page = Path("out.html").read_text()
    assert (">w1</mark>" in page, "<script>" in page) == (True, False)
    assert json.loads(command("explain", run, "in.jsonl", "--format", "json")[1])["saliency"][0]["field"] == "text"
