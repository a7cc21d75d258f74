import json
import shutil
from pathlib import Path

import pytest
import torch

import gistnlp
from gistnlp import Gist, Predictor
from gistnlp.archive import load_archive
from gistnlp.config import parse
from gistnlp.errors import DataError
from gistnlp.models.detectors.gist_detector import GistDetector
from gistnlp.models.detectors.gist_sources import BUNDLED_DETECTOR
from gistnlp.modules import GistBlend
from gistnlp.testing import ensure_model_can_train_save_and_load
from tests.support import read_lines, text_batch, tiny, write_lines


def blend(texts, **settings):
    text, vocab, _ = text_batch(texts)
    module = parse(GistBlend, settings).construct(vocab=vocab).eval()
    return module, module(text)


def test_equations_17_and_18_by_hand():
    module, weights = blend(["a b", "c"], source="uniform", **{"lambda": 0.25})
    assert weights.tolist() == [[0.5, 0.5], [1, 0]]
    states = torch.tensor([[[2.0], [6]], [[8], [99]]])
    assert module.blend_vector(torch.tensor([[8.0], [0]]), states, weights).tolist() == [[7], [2]]
    assert module.blend_scores(torch.tensor([[1.0, 0], [1, 0]]), weights).tolist() == [[0.875, 0.125], [1, 0]]


def test_the_weights_are_the_detectors_own_whatever_the_hosts_spelling():
    text = "the ferry to gull island is cancelled because of the storm"
    scores = torch.tensor([token["score"] for token in Gist.load().score(text)["tokens"]])
    weights = blend([text.upper(), "short", ""])[1]
    assert weights[0].argsort().tolist() == scores.argsort().tolist()
    assert weights.sum(1).tolist() == pytest.approx([1, 1, 1])
    flatter = blend([text], temperature=2)[1][0]
    torch.testing.assert_close(flatter, weights[0].sqrt() / weights[0].sqrt().sum())


@pytest.mark.parametrize(
    ("source", "like_bundled"), [("detector", True), ("untrained", False), ({"trainable": True}, False)]
)
def test_only_a_frozen_detector_keeps_its_weights(source, like_bundled):
    ensure_model_can_train_save_and_load(tiny("classifier", **{"model.gist.source": source}), "run")
    ours, bundled = load_archive("run").model.gist.source.detector, load_archive(BUNDLED_DETECTOR).model
    assert all(map(torch.equal, ours.parameters(), bundled.parameters())) == like_bundled


def test_a_frozen_detector_scores_each_text_once(monkeypatch):
    scored, forward = [], GistDetector.forward
    monkeypatch.setattr(
        GistDetector, "forward", lambda self, tokens: scored.extend(tokens.tokens()) or forward(self, tokens)
    )
    counts = []
    for epochs in (1, 3):
        gistnlp.train(tiny("classifier", **{"trainer.num_epochs": epochs}), f"run{epochs}")
        counts.append(len(scored))
    assert 24 <= counts[0] == counts[1] / 2 <= 48


def test_the_detector_travels_inside_the_archive_and_gives_word_weights():
    shutil.copy(BUNDLED_DETECTOR, "mine.tar.gz")
    gistnlp.train(tiny("classifier", **{"model.gist.source": {"archive_file": "mine.tar.gz"}}), "run")
    Path("mine.tar.gz").unlink()
    found = Predictor.from_path("run", "attention").predict_json({"sentence": "The kettle is dreadful."})
    assert found["tokens"] == ["the", "kettle", "is", "dreadful", "."]
    assert found["weights"] == pytest.approx(blend([" ".join(found["tokens"])])[1][0].tolist())


ROWS = [("fine; £5", "1"), ("bad", "0"), ("good", " 1 "), ("", "0"), ("poor", "0"), ("great", "1")]


@pytest.mark.parametrize(
    ("name", "contents"),
    [
        ("train.csv", "Reviews\r\n\r\nText;Label\r\n" + "".join(f'"{text}";{label}\r\n' for text, label in ROWS)),
        ("train.tsv", "label\ttext\n" + "".join(f"{label}\t{text}\n\n" for text, label in ROWS)),
        ("train.task.train", "".join(f"{label}\t{text}\n" for text, label in ROWS)),
    ],
)
def test_every_layout_trains_the_same_model_with_a_held_out_split(name, contents):
    for folder in "ab":
        Path(folder).mkdir()
    write_lines("a/train.jsonl", [{"text": text, "label": int(label)} for text, label in ROWS])
    Path("b", name).write_bytes(contents.encode("cp1252"))
    config = tiny("classifier", **{"model.gist": None})
    first, second = (gistnlp.train(config, f"{folder}/run", data=folder) for folder in "ab")
    assert first["validation_loss"] == second["validation_loss"]
    assert load_archive("b/run").model.labels in (["0", "1"], ["1", "0"])


def test_faults_in_records(command):
    gistnlp.train(tiny("classifier"), "run")
    write_lines("in.jsonl", [{"id": 1, "text": "", "label": "positive"}, {"id": 2, "text": "ok", "label": "positve"}])
    with pytest.raises(DataError, match=r"in.jsonl: the label 'positve' did not occur in training"):
        gistnlp.evaluate("run", "in.jsonl")
    assert command("predict", "run", "in.jsonl", "--output-file", "out.jsonl")[0] == 0
    assert [(row["id"], round(sum(row["probs"].values()), 4)) for row in read_lines("out.jsonl")] == [(1, 1), (2, 1)]
    Path("in.csv").write_text("review,label\nfine,positive\n")
    status, _, errors = command("evaluate", "run", "in.csv")
    assert status == 2
    assert "line 2: the field 'text' is missing or null. The fields here are: 'review', 'label'" in errors
    status, out, _ = command("predict", "run", "in.csv", "-o", '{"dataset_reader.text_key": "review"}')
    assert json.loads(out)["label"] in ("positive", "negative")


def test_metrics_by_hand():
    gistnlp.train(tiny("classifier", **{"model.gist": None}), "run")
    found, truth = ([{"label": label} for label in labels] for labels in ("aaab", "aabb"))
    assert load_archive("run").model.score(found, truth) == pytest.approx({"accuracy": 0.75, "macro_f1": 11 / 15})
