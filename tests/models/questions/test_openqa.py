import json
import math
from pathlib import Path

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import gistnlp
from gistnlp.archive import load_archive
from gistnlp.data import Dataset
from gistnlp.errors import UserError
from gistnlp.files.records import Row
from gistnlp.inference import ask
from gistnlp.models.detectors.gist_sources import DetectorSource
from gistnlp.models.questions import pair_encoder
from gistnlp.models.questions.spans import best_answer, best_spans
from gistnlp.training.updater import Updater
from tests.support import ROOT, read_lines, tiny, write_lines

SAMPLE = ROOT / "fixtures/questions"
ASHBY = "Ashby was founded in 1720. Its chief export is Sea  Salt."
QUESTION = {"question": "What does Ashby export?", "answers": ["sea salt"]}
PARAGRAPHS = ["Elmby sells sea salt, and more sea salt.", "", "Oakby is a town.", ASHBY]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("openqa")
    rates = {f"trainer.stages.{stage}.optimizer.lr": 0.02 for stage in (0, 1)}
    epochs = {f"trainer.stages.{stage}.num_epochs": 3 for stage in (0, 1)} | {"trainer.validation_metric": "-loss"}
    gistnlp.train(tiny("openqa_small", records=240), folder, overrides=rates | epochs)
    return folder


@pytest.fixture(scope="module")
def predictor(run):
    return gistnlp.Predictor.from_path(run)


def batch_of(archive, *records):
    reader = archive.dataset_reader
    dataset = Dataset.from_records(reader, [reader.parse(Row(record, "")) for record in records], "evaluate")
    return dataset.batcher(archive.model.vocab)(range(len(records)))


def test_it_learns_the_sample(run):
    metrics = gistnlp.evaluate(run, SAMPLE / "test.jsonl").metrics
    assert min(metrics["em"], metrics["hit_1"]) > 0.9


def test_the_three_losses_by_hand(run):
    archive = load_archive(run)
    model, batch = archive.model, batch_of(archive, QUESTION | {"paragraphs": PARAGRAPHS})
    outputs = model(**batch)
    chosen, (first, _, last) = outputs["selection"][0].exp().tolist(), outputs["spans"].tolist()
    assert (sum(chosen), chosen[1]) == pytest.approx((1, 0))
    spans = [max(first[0][2] * first[1][3], first[0][7] * first[1][8]), last[0][10] * last[1][11]]
    divergence = sum(0.5 * math.log(0.5 / chosen[slot]) for slot in (0, 3))
    joint = 0.5 * divergence - math.log(chosen[0] * spans[0] + chosen[3] * spans[1])
    found = [model.reader_loss(**batch)["loss"], model.selector_loss(**batch)["loss"], outputs["loss"]]
    assert [loss.item() for loss in found] == pytest.approx([-sum(map(math.log, spans)) / 2, divergence, joint], 1e-4)


def test_a_batch_without_positives_has_a_zero_loss_that_differentiates(run):
    archive = load_archive(run, {"validation_dataset_reader.max_paragraph_tokens": 11})
    model, batch = archive.model.train(), batch_of(archive, QUESTION | {"paragraphs": [ASHBY]})
    assert batch["matches"].any()  # The match is there, but past the cut.
    for method in (model.reader_loss, model.selector_loss, model):
        outputs = method(**batch)
        outputs["loss"].backward()
        assert (outputs["loss"].item(), outputs["loss_weight"]) == (0, 0)


def test_the_readers_gist_is_equation_18(run):
    def spans(share):
        archive = load_archive(run, {"model.reader_gist.lambda": share})
        batch = batch_of(archive, QUESTION | {"paragraphs": [ASHBY]})
        return archive.model(**batch)["spans"], archive.model.reader.gist(batch["paragraphs"].text)

    own, weights = spans(0)
    torch.testing.assert_close(spans(0.2)[0], 0.8 * own + 0.2 * weights)


def test_match_features_by_hand(run):
    archive = load_archive(run)
    batch = batch_of(
        archive, {"question": "Who Exports salt", "paragraphs": ["salt Salt exported tin"], "answers": "x"}
    )
    found = archive.model.reader.encoder.match_features(batch["question"], torch.tensor([0]), batch["paragraphs"].text)
    assert found[0].tolist() == [[1, 1, 1, 0.5], [0, 1, 1, 0.5], [0, 0, 1, 0.25], [0, 0, 0, 0.25]]


@given(st.integers(1, 9), st.integers(1, 4), st.integers(1, 12), st.integers(0, 99))
def test_the_best_spans_are_those_of_a_full_search(length, longest, count, seed):
    starts, ends = probabilities = torch.rand(2, length, generator=torch.Generator().manual_seed(seed))
    every = [((starts[i] * ends[j]).item(), i, j) for i in range(length) for j in range(i, min(length, i + longest))]
    found = zip(*(part[0].tolist() for part in best_spans(probabilities[None], longest, count)), strict=True)
    assert [span for span in found if span[0]] == sorted(every, reverse=True)[:count]


def test_answers_are_summed_by_string():
    candidates = [{"answer": text, "score": score} for text, score in [("tin", 0.375), ("salt", 0.125), ("Salt", 0.5)]]
    assert best_answer([*candidates, {"answer": "TIN", "score": 0.125}]) == {"answer": "Salt", "score": 0.625}


def test_a_prediction_points_at_the_original_characters(predictor):
    text = " Ashby is a small market town.\n\n Its chief export is sea  salt. Ashby was founded in 1720. \U0001f600"
    found = predictor.predict_json({"id": 3, "question": "What does Ashby export?", "paragraphs": [" ", text]})
    assert (found["id"], found["answer"], found["paragraph"], found["ranking"]) == (3, "sea  salt", 1, [1])
    assert text[found["start"] : found["end"]] == "sea  salt"


@pytest.mark.parametrize("paragraphs", [[], [""], [" ", "\n"]])
def test_nothing_to_read_gives_an_empty_answer_and_scores_zero(run, predictor, paragraphs):
    record = QUESTION | {"paragraphs": paragraphs}
    nothing = {"answer": "", "score": 0, "paragraph": None, "start": None, "end": None, "ranking": []}
    assert predictor.predict_json(record) == nothing
    both = write_lines("both.jsonl", [record, read_lines(SAMPLE / "test.jsonl")[0]])
    metrics = gistnlp.evaluate(run, both).metrics
    assert (metrics["em"], metrics["hit_3"], math.isfinite(metrics["loss"])) == (0.5, 0.5, True)


def test_many_or_long_paragraphs_and_an_empty_question(predictor, caplog):
    many = [f"Town {number} is small." for number in range(199)] + ["word " * 200_000]
    for found in predictor.predict_batch_json([{"question": text, "paragraphs": many} for text in ("Which?", "")]):
        assert sorted(found["ranking"]) == list(range(200))
        assert 0 < found["score"] <= 1
    assert "paragraphs cut to 1000 tokens" in caplog.text


def test_top_paragraphs_and_groups_change_only_what_is_read(run, predictor, monkeypatch):
    records = read_lines(SAMPLE / "test.jsonl")
    whole = predictor.predict_batch_json(records)
    monkeypatch.setattr(pair_encoder, "_GROUP_TOKENS", 50)
    few = gistnlp.Predictor.from_path(run, overrides={"model.top_paragraphs": 1}).predict_batch_json(records)
    assert [found["ranking"] for found in few] == [found["ranking"] for found in whole]
    assert all(found["paragraph"] == found["ranking"][0] for found in few)


def test_a_shared_paragraph_is_stored_and_gist_scored_once(run, monkeypatch):
    archive, scored, logits = load_archive(run), [], DetectorSource._logits
    monkeypatch.setattr(
        DetectorSource, "_logits", lambda self, texts, on: scored.extend(texts) or logits(self, texts, on)
    )
    batch = batch_of(archive, *[QUESTION | {"paragraphs": [ASHBY, "Tin.", ASHBY]}] * 4)
    archive.model(**batch)
    assert sorted(map(len, scored)) == sorted(map(len, batch["paragraphs"].text.tokens())) == [2, 13]


@pytest.mark.parametrize("updates", [2, 5, 8])
def test_a_run_resumes_in_any_stage_to_the_same_bytes(updates, monkeypatch):
    config = tiny("openqa", **{"model.joint_paragraphs": 2, "trainer.checkpointer": {"save_every_num_batches": 1}})
    gistnlp.train(config, "whole")
    update, left = Updater.update, iter(range(updates - 1))
    with monkeypatch.context() as patch:
        patch.setattr(Updater, "update", lambda *arguments: (next(left), update(*arguments))[1])
        with pytest.raises(StopIteration):
            gistnlp.train(config, "broken")
    gistnlp.train(config, "broken", recover=True)
    assert Path("broken/model.tar.gz").read_bytes() == Path("whole/model.tar.gz").read_bytes()


def test_asking_a_folder(run, command):
    Path("notes/.git").mkdir(parents=True)
    text = (SAMPLE / "towns.txt").read_text().replace("\n", "\r\n")
    Path("notes/Towns.TXT").write_bytes(text.encode("utf-16"))
    Path("notes/.git/hidden.txt").write_text("Elmford was founded in 1999.")
    year = text.partition("Elmford was founded in ")[2][:4]
    _, out, _ = command("ask", run, "notes", "When was Elmford founded?", "Qzxv?")
    assert out.startswith(f"{year}  (notes/Towns.TXT, line 9; score ")
    assert out.endswith("No passage shares a word or a subject with 'Qzxv?'.\n")
    found = json.loads(command("ask", run, "notes", "When was Elmford founded?", "--format", "json")[1])
    assert text[found["start"] : found["end"]] == year


def test_asking_refuses_what_it_cannot_use(predictor, trained):
    for arguments, message in [
        ((predictor, ".", ["Why?"]), "has no text in files"),
        ((predictor, "absent", ["Why?"]), "absent"),
        ((predictor, SAMPLE, [" "]), "none of them empty"),
        ((gistnlp.Predictor.from_path(trained), SAMPLE, ["Why?"]), "answers no questions"),
    ]:
        with pytest.raises(UserError, match=message):
            ask(*arguments)
