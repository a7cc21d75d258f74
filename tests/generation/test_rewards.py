"""Rewards, and the training that maximises them."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from pycocoevalcap.cider.cider import Cider

import gistnlp
from gistnlp.archive import load_archive
from gistnlp.errors import ArchiveError, ConfigurationError
from gistnlp.generation import Reward
from gistnlp.generation.rewards import CiderReward
from tests.systems import SYSTEMS, config_of, parts_of

TEXTS = st.lists(st.sampled_from(["a", "red", "dog", "on", "sand"]), min_size=2, max_size=9).map(" ".join)


@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=2, max_size=6))
def test_cider_is_that_of_the_coco_evaluation(pairs):
    reward = CiderReward(counts_end=False)
    reward.prepare(reference for _, reference in pairs)
    outputs, references = ({number: [pair[side]] for number, pair in enumerate(pairs)} for side in (0, 1))
    expected = Cider().compute_score(references, outputs)[1]
    assert [reward.score([output], reference)[0] for output, reference in pairs] == pytest.approx(expected, abs=1e-6)


def test_the_end_counts_against_an_output_that_stops_short():
    with_end, without = CiderReward(), CiderReward(counts_end=False)
    for reward in (with_end, without):
        reward.prepare(["a red dog on a beach", "a cat in a box", "two men"])
    (short, whole), (plain_short, plain_whole) = (
        reward.score(["a red dog on a", "A red dog on a beach."], "a red dog on a beach")
        for reward in (with_end, without)
    )
    assert whole == plain_whole == pytest.approx(10)
    assert short < plain_short


@pytest.mark.parametrize("system", [one for one in ("dial2desc", "pgn", "descriptions") if one in SYSTEMS])
@torch.no_grad()
def test_the_log_probabilities_of_a_beam_are_its_scores(system):
    search = {"beam_size": 3, "n_best": 3, "min_steps": 1, "max_steps": 5}
    model, _, dataset = parts_of(config_of(system, records=4, **{"model.beam_search": search}))
    if system == "pgn":
        torch.nn.init.normal_(model.head.repetition.score.weight)
    source = model(dataset.batcher(model.vocab)(range(3))["source"])["source"]
    found = [one for beam in model.search(source, model.beam_search) for one in beam]
    scores = model.log_probs(source, [one.tokens for one in found])
    assert scores.tolist() == pytest.approx([one.score for one in found], abs=1e-3)


@Reward.register("test_brevity")
class Brevity(Reward):
    def score(self, outputs, reference):
        return [-float(len(output.split())) for output in outputs]


def test_a_repetition_bias_can_be_added_to_a_trained_model_and_trained_alone(trained):
    config = config_of("dial2desc", records=32) | {
        "model": {"type": "from_archive", "archive_file": str(trained), "settings": {"head.repetition_dim": 4}},
        "trainer": {"num_epochs": 1, "no_grad": ["^(?!head.repetition)"], "optimizer": {"lr": 0.01}},
        "validation_data_path": None,
        "evaluate_on_test": False,
    }
    gistnlp.train(config, "run")
    before, after = (load_archive(run).model.state_dict() for run in (trained, "run"))
    assert all(torch.equal(after[name][: len(weight)], weight) for name, weight in before.items())
    assert after["head.repetition.score.weight"].abs().min() > 0
    with pytest.raises(ArchiveError, match="cannot change a trained model's shape"):
        load_archive(trained, {"model.head.repetition_dim": 4})
    config["model"]["settings"] = {"decoder.feedforward_hidden_dim": 7}
    with pytest.raises(ArchiveError, match="cannot change a trained model's shape"):
        gistnlp.train(config, "other")


def test_a_stage_moves_the_outputs_towards_the_reward(trained, no_java):
    settings = {"reward": "test_brevity", "beam_search.min_steps": 1}
    config = config_of("dial2desc", records=96) | {
        "model": {"type": "from_archive", "archive_file": str(trained), "settings": settings},
        "trainer": {"loss": "self_critical", "num_epochs": 4, "optimizer": {"lr": 0.005}},
        "validation_data_path": None,
        "evaluate_on_test": False,
    }
    gistnlp.train(config, "run")
    lengths = [
        sum(len(one["description"].split()) for one in predictor.predict_file("sample:dialogues/dev.jsonl"))
        for predictor in (
            gistnlp.Predictor.from_path(path, overrides={"model.beam_search.min_steps": 1}) for path in (trained, "run")
        )
    ]
    assert lengths[1] < 0.9 * lengths[0]


def test_the_loss_needs_a_reward_and_the_reward_a_beam():
    with pytest.raises(ConfigurationError, match=r"needs model\.reward"):
        gistnlp.train(config_of("dial2desc", **{"trainer.loss": "self_critical"}), "run")
    greedy = {"trainer.loss": "self_critical", "model.reward": "cider", "model.reward_search": {"beam_size": 1}}
    with pytest.raises(ConfigurationError, match="beam_size above 1"):
        gistnlp.train(config_of("dial2desc", **greedy), "greedy")
