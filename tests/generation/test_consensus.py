"""Choosing among a beam's outputs by their agreement."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocoevalcap.cider.cider import Cider

from gistnlp import Predictor
from gistnlp.generation.consensus import expected_cider
from tests.support import DIALOGUES, read_lines


def test_the_output_that_the_others_agree_with_beats_the_likeliest():
    texts, log_probs = ["small talk", "Parcel", "late parcel"], [math.log(share) - 900 for share in (0.35, 0.32, 0.33)]
    # An order of n-grams that matches wholly is worth 2.5. `parcel` has 4/5 of the length of the vector (3, 4).
    shared = 2.5 * 4 / 5 * math.exp(-1 / 72)
    expected = [0.35 * 5, 0.32 * 2.5 + 0.33 * shared, 0.33 * 5 + 0.32 * shared]
    assert expected_cider(texts, log_probs, lambda word: 4 if word == "parcel" else 3) == pytest.approx(expected)


@given(st.lists(st.permutations("abcdef").map(lambda words: " ".join(words[:2])), min_size=1, max_size=5))
def test_equally_likely_outputs_score_their_cider_against_all_as_references(texts):
    # Only the first item has these words, so the COCO evaluation gives all their n-grams one weight.
    expected = [Cider().compute_score({0: texts, 1: ["x"]}, {0: [text], 1: ["x"]})[1][0] for text in texts]
    assert expected_cider(texts, [-1.0] * len(texts), lambda word: 1) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("predictor", [None, "attention"])
def test_a_model_ranks_its_whole_beam_by_consensus(trained, predictor):
    records = read_lines(DIALOGUES / "dev.jsonl")[:6]
    plain = {"model.beam_search.n_best": 5, "model.beam_search.final_sequence_scorer": "sequence-log-prob"}
    beams = Predictor.from_path(trained, overrides=plain).predict_batch_json(records)
    chooser = Predictor.from_path(trained, predictor, overrides={"model.consensus": True})
    ranks = chooser.model.vocab.get_token_index
    for beam, found in zip(beams, chooser.predict_batch_json(records), strict=True):
        texts, log_probs = ([one[key] for one in beam["n_best"]] for key in ("description", "score"))
        scores = expected_cider(texts, log_probs, lambda word: math.log(ranks(word)))
        assert (found["description"], "n_best" in found) == (texts[scores.index(max(scores))], False)


def test_an_empty_source_still_gets_an_empty_output(trained):
    predictor = Predictor.from_path(trained, overrides={"model.consensus": True})
    assert predictor.predict_json({"turns": [{"text": "?"}]})["description"] == ""
