import math
from pathlib import Path

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import gistnlp
from gistnlp import Gist, Predictor
from gistnlp.archive import load_archive
from gistnlp.config import parse
from gistnlp.errors import DataError
from gistnlp.model import Model
from tests.support import text_batch, tiny, write_lines


def untrained(**settings):
    vocab = text_batch(["a b c"])[1]
    return parse(Model, tiny("detector")["model"] | settings).construct(vocab=vocab).eval(), vocab


@torch.no_grad()
def test_the_loss_and_the_metrics_by_hand():
    model, vocab = untrained(temperature=2.0)
    model.head[2].weight *= 30
    batch = text_batch(["a b c", "b", "c a"], vocab)[0]
    salience = [[3, 0, 1], [0], [1, 1]]
    outputs = model(batch, torch.tensor([[3.0, 0, 1], [0, 0, 0], [1, 1, 0]]))
    predictions = model.decode(outputs, {"tokens": batch})
    assert [sum(one["scores"]) for one in predictions] == pytest.approx([3, 1, 2])
    first, last = (
        [math.sqrt(s) / sum(map(math.sqrt, one["scores"])) for s in one["scores"]] for one in predictions[::2]
    )
    loss = -(0.75 * math.log(first[0]) + 0.25 * math.log(first[2]) + sum(map(math.log, last)) / 2) / 2
    entropy = -(0.75 * math.log(0.75) + 0.25 * math.log(0.25) + math.log(0.5)) / 2
    metrics = model.score(predictions, [{"salience": weights} for weights in salience])
    assert float(outputs["loss"]) == pytest.approx(loss)
    assert (metrics["kl"], metrics["uniform_kl"]) == pytest.approx(
        (loss - entropy, math.log(6) / 2 - entropy), abs=1e-6
    )
    ranked = model.score([{"scores": [3, 2, 1, 0.5]}], [{"salience": [0, 1, 0, 1]}])
    assert ranked["average_precision"] == pytest.approx((1 / 2 + 2 / 4) / 2)


@given(st.lists(st.lists(st.sampled_from("abcx"), max_size=80), min_size=1, max_size=3))
@torch.no_grad()
def test_windows_against_reading_each_alone(texts):
    model, vocab = untrained(window=6)
    batch = text_batch(texts, vocab)[0]
    for words, prediction in zip(texts, model.decode(model(batch), {"tokens": batch}), strict=True):
        totals, weights = torch.zeros(len(words)), torch.zeros(len(words))
        for start in {*range(0, len(words) - 6, 3), max(0, len(words) - 6)} if words else ():
            part = words[start : start + 6]
            fade = torch.tensor([1.0, 4, 9, 9, 4, 1])[: len(part)]
            totals[start : start + 6] += model(text_batch([part], vocab)[0])["log_scores"][0].exp() * fade
            weights[start : start + 6] += fade
        assert prediction["scores"] == pytest.approx((totals / weights).tolist(), abs=1e-4)


def test_a_student_learns_and_predicts_with_offsets():
    metrics = gistnlp.train(tiny("student", records=320, **{"trainer.optimizer.lr": 0.02}), "run")
    assert metrics["best_validation_kl"] < metrics["best_validation_uniform_kl"] / 2
    text = "On Friday,  Miners sold it."
    from_text, from_tokens, empty = Predictor.from_path("run").predict_batch_json(
        [{"id": 1, "text": text}, {"tokens": ["a", "mill"]}, {"text": ""}]
    )
    assert [text[one["start"] : one["end"]] for one in from_text["tokens"]] == [
        "On",
        "Friday",
        ",",
        "Miners",
        "sold",
        "it",
        ".",
    ]
    assert [(one["text"], one["start"]) for one in from_tokens["tokens"]] == [("a", 0), ("mill", 2)]
    assert (from_text["id"], empty) == (1, {"tokens": []})
    assert Gist.load("run").score(text)["tokens"][3]["score"] == pytest.approx(
        from_text["tokens"][3]["score"], abs=1e-4
    )


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"text": "a b", "salience": [1]}, "1 salience values for 2 tokens"),
        ({"tokens": ["a"], "salience": [-1]}, "0 or more"),
        ({"tokens": "a", "salience": [1]}, "must be a list of tokens"),
        ({"tokens": ["a"], "salience": [1], "format_version": 2}, "newer format"),
    ],
)
def test_bad_soft_targets(record, message):
    with pytest.raises(DataError, match=f"line 1.*{message}"):
        gistnlp.train(tiny("detector", train_data_path=write_lines("bad.jsonl", [record])), "run")


def test_coverage_changes_only_in_the_last_stage():
    config = tiny("teacher_coverage")
    gistnlp.train(config, "both")
    gistnlp.train(config, "first", overrides={"trainer.stages": config["trainer"]["stages"][:1]})
    assert [bool(load_archive(Path(run)).model.decoder.coverage_vector.any()) for run in ("first", "both")] == [
        False,
        True,
    ]
