import json
import math

import pytest
import torch

import gistnlp
from gistnlp import Predictor
from gistnlp.config import load_config, parse
from gistnlp.config.loading import bundled_configs
from gistnlp.data import Dataset
from gistnlp.testing import ensure_model_can_train_save_and_load
from gistnlp.training.experiment import Experiment
from tests.support import DIALOGUES, dialogue, read_lines, tiny

VARIANTS = [
    ("dial2desc", {}),
    ("dial2desc", {"model.decoder.pointer": "mean", "model.encoder.co_attention": False}),
    ("baselines/onmt_transformer", {}),
    ("baselines/attn_seq2seq", {}),
    ("baselines/pgn", {"model.decoder.coverage": True}),
    ("baselines/onmt_brnn", {"model.decoder.num_layers": 2, "model.decoder.attention": "bilinear"}),
    ("baselines/onmt_brnn", {"model.decoder.input_feeding": "none", "model.decoder.attention": "multi_head"}),
]


def untrained(name, overrides, records):
    experiment = parse(Experiment, tiny(name, **overrides)).construct()
    reader = experiment.dataset_reader.construct()
    model = experiment.build_model(Dataset.from_records(reader, reader._read(DIALOGUES / "dev.jsonl"), "train")).eval()
    for parameter in model.parameters():  # Some start at zero, where they would hide a mistake.
        parameter.data += 0.1 * torch.randn_like(parameter)

    def batch(rows):
        return Dataset.from_records(reader, rows, "train").batcher(model.vocab)(range(len(rows)))

    return model, batch, [{"source": turns, "target": "x", "references": ["x"]} for turns in records]


@pytest.mark.parametrize("name", bundled_configs())
def test_every_bundled_model_trains_saves_and_loads(name, tmp_path):
    assert ensure_model_can_train_save_and_load(tiny(name), tmp_path / "run")["training_loss"] > 0


@pytest.mark.parametrize(("name", "overrides"), VARIANTS)
@torch.no_grad()
def test_stepping_agrees_with_teacher_forcing(name, overrides):
    search = {"model.beam_search": {"beam_size": 3, "n_best": 3, "min_steps": 2, "max_steps": 6}}
    sources = [[["A", "is zork a dog"], ["B", "yes"]], [["A", "blip"], ["B", "no it is a red quux"], ["A", "ok"]]]
    model, batch, rows = untrained(name, overrides | search, sources)
    inputs = batch(rows)
    for row, prediction in zip(rows, model.decode(model(inputs["source"]), inputs), strict=True):
        assert len(prediction["n_best"]) == 3
        for found in prediction["n_best"]:
            tokens = found["description"].replace("'s", " 's").replace("n't", " n't").split()
            forced = model(**batch([row | {"references": [tokens]}]))
            assert -float(forced["loss"]) * forced["loss_weight"] == pytest.approx(found["score"], abs=1e-3)


@torch.no_grad()
def test_coverage_adds_the_overlap_with_earlier_attention():
    settings = {"model.decoder.coverage": True, "model.head.label_smoothing": 0}
    model, batch, rows = untrained("baselines/pgn", settings, [[["A", "is it a dog"]]])
    model.head.train()
    inputs = batch([rows[0] | {"references": ["a dog"]}])
    outputs = model(**inputs)
    targets = torch.tensor([[model.vocab.get_token_index("a"), model.vocab.get_token_index("dog"), model.end]])
    first, second, third = model._force(outputs["source"].memory, targets).attention[0].softmax(-1)
    expected = (second.minimum(first).sum() + third.minimum(first + second).sum()) / 3
    model.decoder.coverage_weight = 0
    assert float(outputs["loss"] - model(**inputs)["loss"]) == pytest.approx(float(expected), abs=1e-5)


def test_the_sample_is_learned_and_new_words_are_copied(trained):
    assert json.loads((trained / "metrics.json").read_text())["best_validation_bleu_4"] > 0.7
    record = dialogue(
        "what color is the dog", "red", "does it have a name", "it is called xyzzy", "where is it", "in a field"
    )
    assert "called xyzzy" in Predictor.from_path(trained).predict_json(record)["description"]


def test_batch_size_changes_no_output(trained):
    predictor = Predictor.from_path(trained)
    alone, together = (list(predictor.predict_file(DIALOGUES / "test.jsonl", size)) for size in (1, 30))
    assert alone == together
    assert [one["id"] for one in alone] == [record["id"] for record in read_lines(DIALOGUES / "test.jsonl")]


def test_dialogues_of_any_shape_are_described(trained):
    records = [
        dialogue("a dog"),
        dialogue("a dog", "red", "where", speakers="ABC"),
        dialogue("a dog", "red", speakers="A"),
        dialogue(*["is it a dog", "yes"] * 100),
        dialogue(),
        dialogue("?"),
    ]
    texts = [one["description"] for one in Predictor.from_path(trained).predict_batch_json(records)]
    assert all(5 <= len(text.split()) <= 15 for text in texts[:4])
    assert texts[4:] == ["", ""]


def test_case_and_punctuation_change_nothing(trained):
    predictor = Predictor.from_path(trained, "attention")
    typed, plain = dialogue("Is it sunny?", "Yes.", "It’s a DOG!"), dialogue("is it sunny", "yes", "it's a dog")
    assert predictor.predict_json(typed) == predictor.predict_json(plain)


def test_attention_can_be_shown(trained):
    records = [dialogue("what color is the cat", "black", "ok"), dialogue(*["a longer one"] * 5), dialogue()]
    shown = Predictor.from_path(trained, "attention").predict_batch_json(records)[0]
    assert shown["description"] == Predictor.from_path(trained).predict_json(records[0])["description"]
    weights = torch.tensor(shown["copy_weights"])
    assert weights.shape == (len(shown["output_tokens"]), 7) == (len(shown["copy_probabilities"]), 7)
    assert weights.sum(1).tolist() == pytest.approx([1] * len(weights), abs=1e-5)
    pairs = [(" ".join(one["tokens"]), " ".join(one["partner_tokens"])) for one in shown["co_attention"]]
    assert pairs == [("what color is the cat", "black"), ("black", "what color is the cat"), ("ok", "black")]
    assert sum(shown["co_attention"][1]["weights"][0]) == pytest.approx(1)


def test_an_undertrained_generator_shows_in_the_metrics(tmp_path):
    settings = {"vocabulary.max_vocab_size": 1, "model.allow_unknown": True, "trainer.optimizer.lr": 0.1}
    metrics = gistnlp.train(
        load_config(tiny("baselines/attn_seq2seq"), settings | {"model.beam_search.constraints": []}), tmp_path
    )
    assert metrics["best_validation_unknown_words"] > 0.5
    assert metrics["best_validation_distinct_outputs"] < 0.2


def test_a_source_of_rare_words_gets_a_warning(trained):
    usual, rare = read_lines(DIALOGUES / "dev.jsonl")[0], dialogue("my molar aches", "book dentistry friday")
    plain = Predictor.from_path(trained)
    limit = math.log(plain.model.head.vocab_size) - 0.5  # An unknown word ranks after all the others.
    wary = Predictor.from_path(trained, overrides={"model.familiar_rarity": limit})
    found = wary.predict_batch_json([usual, rare, dialogue("")])
    assert ["warnings" in one for one in found] == [False, True, False]
    assert "unlike what the model was trained on" in found[1].pop("warnings")[0]
    assert found[:2] == plain.predict_batch_json([usual, rare])
