import json
import logging
import math
from pathlib import Path

import pytest
import torch
from torch.testing import assert_close

import gistnlp
from gistnlp import Predictor
from gistnlp.archive import load_archive
from gistnlp.config import load_config, parse
from gistnlp.data import Dataset
from gistnlp.errors import ConfigurationError, DataError
from gistnlp.models.style.evaluators import StyleEvaluators, Transfer
from gistnlp.models.style.words import BOUNDARY, shifted
from gistnlp.training.experiment import Experiment
from gistnlp.training.schedulers import Clock
from gistnlp.training.updater import Updater
from tests.support import ROOT, read_lines, tiny, write_lines

REVIEWS = ROOT / "fixtures" / "reviews"
MODELS = ["arae", "baselines/cross_aligned"]
EVERY_WORD = {"vocabulary": {}, "model.head.shortlist": 10}
ENCODER = {"embedding", "encoder"}


def untrained(config):
    experiment = parse(Experiment, config).construct()
    reader = experiment.dataset_reader.construct()
    dataset = Dataset.from_records(reader, reader._read(REVIEWS / "dev.jsonl"), "train")
    model = experiment.build_model(dataset)
    return experiment, model, dataset.batcher(model.vocab)


def original_phases():
    Path("original.jsonnet").write_text("{ phases: (import 'arae.jsonnet').original_phases }")
    return {"trainer.phases": load_config("original.jsonnet")["phases"]}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("style")
    quick = {"data_loader": {"batch_size": 32, "shuffle": True}, "trainer.num_epochs": 2}
    for name in ("evaluators/textcnn", "evaluators/language_model"):
        gistnlp.train(tiny(name, width=32, records=2000, **quick), folder / Path(name).name)
    gistnlp.train(tiny("arae", width=64, records=2000, **quick | {"trainer.num_epochs": 8}), folder / "arae")
    return folder


@pytest.mark.parametrize(
    ("name", "overrides", "expected"),
    [
        ("arae", dict, [ENCODER | {"decoders", "head"}, {"classifier"}, {"critic"}, {"generator"}]),
        (
            "arae",
            original_phases,
            [ENCODER | {"decoders", "head"}, {"classifier"}, ENCODER, {"critic"}, {"generator"}, ENCODER],
        ),
        (
            MODELS[1],
            dict,
            [ENCODER | {"encoder_styles", "decoder_styles", "decoder", "head"}, {"classifier"}, {"discriminators"}],
        ),
    ],
)
def test_each_phase_changes_only_its_own_parameters(name, overrides, expected):
    experiment, model, gather = untrained(tiny(name, **overrides(), **{"trainer.learning_rate_scheduler": None}))
    batch, changed = gather(range(8)), []
    for phase in experiment.trainer.all_stages()[-1].all_phases():
        before = {key: value.clone() for key, value in model.named_parameters()}
        Updater(phase, model.train(), bfloat16=False).update([(batch, 8)], Clock(1, 1, 0, [], 1))
        changed.append({key.split(".")[0] for key, value in model.named_parameters() if not value.equal(before[key])})
        assert all(parameter.grad is None for parameter in model.parameters())
    assert changed == expected


def test_the_gradient_penalty_is_that_of_each_example_alone():
    _, model, gather = untrained(tiny("arae", **{"model.gradient_penalty": 3}))
    batch = gather(range(6))
    codes = model._encode(batch["tokens"]).detach()
    torch.manual_seed(1)
    loss = model.critic_loss(**batch)["loss"]
    torch.manual_seed(1)
    fakes, shares = model.generator(torch.randn(6, 32)).detach(), torch.rand(6, 1)
    points = codes + shares * (fakes - codes)
    slopes = torch.stack([torch.autograd.functional.jacobian(model.critic, point).norm() for point in points])
    assert_close(loss, model.critic(fakes).mean() - model.critic(codes).mean() + 3 * ((slopes - 1) ** 2).mean())


@torch.no_grad()
def test_the_code_is_equation_17_scaled_to_length_one():
    _, model, gather = untrained(tiny("arae", **{"model.gist": {"source": "uniform", "lambda": 0.25}}))
    codes = model.eval()(**gather(range(5)))["codes"]
    for row, code in enumerate(codes):
        text = gather([row])["tokens"]
        states = model.encoder(model.embedding.embed(text, "tokens"), text.mask)[0]
        blend = 0.75 * torch.cat([states[-1, :8], states[0, 8:]]) + 0.25 * states.mean(0)
        assert_close(code, blend / blend.norm())


@pytest.mark.parametrize("skip_connection", [False, True])
@torch.no_grad()
def test_only_a_skip_connection_takes_the_code_past_a_silent_decoder(skip_connection):
    _, model, gather = untrained(tiny("arae", **{"model.skip_connection": skip_connection}))
    for parameter in model.decoders[0].lstm.parameters():
        parameter.zero_()
    state, advance = model._start(model.eval()(**gather(range(2)))["codes"], 0)
    first, second = model.head.log_probs(advance(torch.full([2], BOUNDARY), state)[0])
    assert first.allclose(second) != skip_connection


@torch.no_grad()
def test_the_skip_weight_scales_the_code_in_the_search_alone():
    results = []
    for weight in (1, 3):
        torch.manual_seed(0)
        _, model, gather = untrained(tiny("arae_long", **{"model.gist": None, "model.skip_weight": weight}))
        outputs = model.eval()(**gather(range(2)))
        state, advance = model._start(outputs["codes"], 0)
        states, width = advance(torch.full([2], BOUNDARY), state)[0], outputs["codes"].size(1)
        assert_close(states[:, -width:], weight * model.code_scale * outputs["codes"])
        results.append((outputs["loss"], states[:, :-width]))
    assert_close(*results)


def test_a_skip_weight_needs_a_skip_connection():
    with pytest.raises(ConfigurationError, match="needs a model with a skip_connection"):
        untrained(tiny("arae", **{"model.skip_weight": 2}))


def test_the_noise_decays_with_each_update_and_not_in_evaluation():
    _, model, gather = untrained(tiny("arae_long", **{"model.gist": None, "model.noise_decay": 0.5}))
    for training in (True, False, True):
        model.train(training).reconstruction_loss(**gather(range(2)))
    assert float(model.noise) == pytest.approx(0.05 / 4)


def test_fine_tuning_can_change_a_setting_and_keeps_the_change(runs):
    model = {"type": "from_archive", "archive_file": str(runs / "arae"), "settings": {"confusion_weight": 7}}
    gistnlp.train(tiny("arae") | {"model": model}, "again")
    assert [load_archive(run).model.confusion_weight for run in (runs / "arae", "again")] == [2, 7]


@pytest.mark.parametrize("name", [*MODELS, "arae_long"])
@torch.no_grad()
def test_stepping_agrees_with_teacher_forcing(name):
    _, model, gather = untrained(tiny(name, **EVERY_WORD))
    model.skip_weight = 1
    outputs, total = model.eval()(**gather(range(4))), 0
    for row in range(4):
        batch = gather([row])
        state, advance = model._start(outputs["codes"][row : row + 1], int(batch["label"]))
        for word, following in zip(*(part.T for part in shifted(batch["tokens"])[:2]), strict=True):
            output, state = advance(word, state)
            log_probs = model.head.log_probs(output)
            assert float(log_probs.exp().sum()) == pytest.approx(1)
            total -= log_probs[0, following].item()
    assert float(outputs["loss"] * outputs["loss_weight"]) == pytest.approx(total, rel=1e-5)


def test_a_cold_gumbel_sample_draws_words_by_their_probability():
    _, model, _ = untrained(tiny(MODELS[1], **EVERY_WORD))
    state = torch.randn(1, model.decoder.hidden_size)
    draws = model.head.sampler(torch.eye(len(model.head.bias)), 0.01)(state.expand(20000, -1))
    assert_close(draws.mean(0), model.head.log_probs(state)[0].exp(), atol=0.01, rtol=0)


def test_the_discriminators_reach_the_encoder_only_while_they_are_good():
    _, model, gather = untrained(tiny(MODELS[1], **{"model.dropout": 0, "model.noise": 0}))
    batch = gather(range(8))
    plain = model.reconstruction_loss(**batch)["loss"]
    (slope,) = torch.autograd.grad(model(**batch)["loss"] - plain, model.encoder.weight_ih)
    assert slope.abs().max() > 1e-6
    model.discriminator_losses[1] = 1.3
    assert model(**batch)["loss"] == model.reconstruction_loss(**batch)["loss"]


def test_arae_learns_to_transfer_the_sample(runs, command):
    Path("vectors.txt").write_text("the 1 0\nsoup 0 1\n")
    judges = ["--classifier", runs / "textcnn", "--language-model", runs / "language_model", "--vectors", "vectors.txt"]
    status, _, errors = command("evaluate", runs / "arae", REVIEWS / "test.jsonl", "--output-file", "m.json", *judges)
    metrics = json.loads(Path("m.json").read_text())
    assert status == 0
    assert min(metrics["accuracy"] - 0.7, metrics["bleu"] - metrics["self_bleu"], metrics["cosine"] - 0.5) > 0
    assert 1 < metrics["perplexity"] < 10
    assert "nrefs:1|case:lc|eff:no|tok:13a" in errors


def test_a_metric_without_its_judge_is_left_out_with_one_line(runs, command):
    absent = '{"model.evaluators.tagger": "absent"}'
    status, output, errors = command("evaluate", runs / "arae", REVIEWS / "test.jsonl", "-o", absent)
    assert status == 0
    for metric in ("accuracy", "cosine", "entity", "perplexity"):
        assert (metric in output, errors.count(f"{metric} is left out")) == (False, 1)


def test_a_wrong_judge_is_named(runs, command):
    evaluate = ("evaluate", runs / "arae", REVIEWS / "dev.jsonl")
    assert "holds no classifier" in command(*evaluate, "--classifier", runs / "language_model")[2]
    assert "holds no language model" in command(*evaluate, "--language-model", runs / "textcnn")[2]
    assert "is for style transfer" in command("evaluate", runs / "textcnn", evaluate[2], "--vectors", evaluate[2])[2]


def test_accuracy_is_the_share_given_the_target_style(runs):
    good, bad = "The soup at this cafe was tasty.", "The waiter was rude today."
    outputs = [(good, "positive"), (bad, "negative"), (bad, "positive"), ("", "positive"), ("", "negative")]
    judges = StyleEvaluators(classifier=str(runs / "textcnn"))
    assert judges.score([Transfer("x", *pair) for pair in outputs])["accuracy"] == 2 / 5


@torch.no_grad()
def test_perplexity_counts_words_and_not_their_end(runs):
    model, losses = Predictor.from_path(runs / "language_model").model, []
    for words in (["we", "loved", "the", "soup"], ["the", "cook"]):
        ids = [BOUNDARY, *map(model.vocab.get_token_index, words)]
        states = model.encoder.rightward[0](model.embedding(torch.tensor(ids)))[0]
        losses += [-model.head.log_probs(states)[step, word].item() for step, word in enumerate(ids[1:])]
    transfers = [Transfer("x", text, "positive") for text in ("We loved the soup", "", "the cook")]
    found = StyleEvaluators(language_model=str(runs / "language_model"), tagger="absent").slow_score(transfers)
    assert found == {"perplexity": pytest.approx(math.exp(sum(losses) / 6), rel=1e-4)}


@pytest.mark.parametrize(("outputs", "warns"), [(6, True), (7, False)])
def test_collapse_is_shown_and_warned_of(outputs, warns, caplog):
    caplog.set_level(logging.INFO, "gistnlp")
    metrics = StyleEvaluators().score([Transfer(f"text {n}", f"out {n % outputs}", "formal") for n in range(12)])
    assert metrics["distinct_outputs"] == outputs / 12
    assert ("collapsed" in caplog.text, caplog.text.count("as formal: out")) == (warns, 3)


@pytest.mark.parametrize("name", MODELS)
def test_any_styles_and_long_reviews(name):
    rows = [{"text": "so very long " * 50, "label": label} for label in ("formal", "pirate", 3)] * 2
    path = write_lines("long.jsonl", rows)
    gistnlp.train(tiny(name, train_data_path=path, validation_data_path=None), "run")
    predictor = Predictor.from_path("run", overrides={"model.beam_search": {"min_steps": 150, "max_steps": 150}})
    found = predictor.predict_batch_json([*rows[:3], {"text": " ", "label": 3, "id": 7}])
    assert [(one["label"], len(one["text"].split())) for one in found[:3]] == [
        ("pirate", 150),
        ("3", 150),
        ("formal", 150),
    ]
    assert found[3] == {"id": 7, "text": "", "label": "formal"}
    assert Predictor.from_path("run", overrides={"model.target_label": 3}).predict_json(rows[0])["label"] == "3"
    with pytest.raises(ConfigurationError, match="Did you mean 'pirate'"):
        Predictor.from_path("run", overrides={"model.target_label": "pirat"})
    with pytest.raises(DataError, match="rude"):
        predictor.predict_json({"text": "so", "label": "rude"})


def test_one_style_is_not_enough():
    path = write_lines("one.jsonl", read_lines(REVIEWS / "dev.jsonl")[::2])
    with pytest.raises(ConfigurationError, match="two styles or more"):
        gistnlp.train(tiny("arae", train_data_path=path), "run")
