import json
import shutil
from pathlib import Path

import pytest
import torch

import gistnlp
from gistnlp.archive import load_archive, save_archive
from gistnlp.paths import bundled_archives
from tests.support import DIALOGUES, dialogue, read_lines, tiny, write_lines


def test_the_describer_describes_a_picture_without_training(command):
    status, output, errors = command("predict", "bundled:describer", "sample:texts/photo.txt")
    assert (status, "sample" in errors) == (0, False)
    assert {"man", "wave"} <= set(json.loads(output)["description"].split())


@pytest.mark.parametrize(
    "text",
    [
        "there are two zebras standing in a field\nA: is it sunny\nB: yes\nA: any people\nB: no",
        f"A: what is in it\nB: {'well ' * 4}I had a look at it a little while ago and as far as I could make out "
        "then there are two zebras standing in a field\nA: is it sunny\nB: yes",
    ],
    ids=["unlabelled", "long"],
)
def test_the_describer_reads_every_line_whole(text):
    prediction = gistnlp.Predictor.from_path("bundled:describer").predict_json({"dialogue": text})
    assert "zebra" in prediction["description"]


def test_the_describer_can_search_greedily_though_it_was_trained_with_a_reward():
    predictor = gistnlp.Predictor.from_path("bundled:describer", overrides={"model.beam_search.beam_size": 1})
    assert "zebra" in predictor.predict_json(dialogue("how many zebras are there", "two zebras"))["description"]


def test_the_describer_warns_of_a_dialogue_that_is_not_about_a_picture():
    predictor = gistnlp.Predictor.from_path("bundled:describer")
    dentist = dialogue("I'd like to book a dental appointment.", "Would Thursday morning suit you?", "Yes, thank you.")
    picture = dialogue("is the photo in color", "yes", "how many dogs are there", "two", "are they outside", "yes")
    assert ["warnings" in one for one in predictor.predict_batch_json([dentist, picture])] == [True, False]


def test_the_student_weighs_a_storys_subject_above_its_function_words(command):
    status, output, _ = command("highlight", "sample:texts/ferry.txt", "--model", "bundled:student", "--format", "json")
    scores = {}
    for token in json.loads(output)["tokens"]:
        scores.setdefault(token["text"].lower(), []).append(token["score"])
    assert status == 0
    assert max(scores["ferries"]) > max(scores["of"])


@pytest.mark.parametrize("name", ["bundled:describer", "bundled:student"])
def test_a_bundled_archive_is_small_and_names_no_absolute_path(name):
    assert bundled_archives()[name].stat().st_size <= 12_000_000
    assert '"/' not in json.dumps(load_archive(name).config)


def test_the_describer_can_be_fine_tuned():
    record = dialogue("is that a quokka", "yes a quokka") | {"descriptions": ["a quokka"]}
    config = {
        "dataset_reader": {"type": "dialogues"},
        "train_data_path": str(write_lines("train.jsonl", [record] * 2)),
        "model": {"type": "from_archive", "archive_file": "bundled:describer"},
        "data_loader": {"batch_size": 2},
        "trainer": {"num_epochs": 1, "optimizer": {"type": "sgd", "lr": 1e-6}},
    }
    gistnlp.train(config, "run")
    before, after = (load_archive(name).model for name in ("bundled:describer", "run"))
    known = before.vocab.get_vocab_size()
    assert after.vocab.get_token_index("quokka") >= known
    torch.testing.assert_close(after.target_embedder.weight[:known], before.target_embedder.weight, atol=1e-4, rtol=0)


def test_the_names_are_listed_and_a_misspelt_one_gets_a_suggestion(command):
    assert "bundled:describer, bundled:detector" in command("components")[1]
    status, _, errors = command("predict", "bundled:descriptor", "sample:texts/photo.txt")
    assert status == 2
    assert "bundled:describer" in errors


def test_a_bundled_archive_serves_as_a_detector(command):
    status, output, _ = command("keywords", "sample:texts/ferry.txt", "--top", "1", "--model", "bundled:detector")
    assert (status, output) == (0, "electric ferries\n")


def test_half_precision_rounds_the_parameters_and_loads_as_float32(trained):
    whole = load_archive(trained)
    save_archive(Path("half.tar.gz"), whole.model, whole.config, half=True)
    for own, original in zip(load_archive("half.tar.gz").model.parameters(), whole.model.parameters(), strict=True):
        assert own.dtype == torch.float32
        assert torch.equal(own, original.half().float())


@pytest.mark.parametrize("has_targets", [True, False])
def test_training_scores_the_test_set_if_it_has_targets(has_targets, caplog, no_java):
    records = read_lines(shutil.copy(DIALOGUES / "test.jsonl", "all.jsonl"))[:4]
    write_lines("test.jsonl", records if has_targets else [{"turns": record["turns"]} for record in records])
    metrics = gistnlp.train(tiny("dial2desc", records=8, evaluate_on_test=True, test_data_path="test.jsonl"), "run")
    assert ("test_cider" in metrics) == has_targets
    assert ("will not be scored" in caplog.text) != has_targets
