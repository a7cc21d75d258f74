"""A pretrained encoder-decoder, against transformers' own losses, attention and search."""

import copy
import functools
import shutil

import pytest
import torch

import gistnlp
from gistnlp.archive import load_archive
from gistnlp.config import parse
from gistnlp.data import Dataset
from gistnlp.distillation import distill
from gistnlp.errors import ConfigurationError
from gistnlp.testing import ensure_model_can_train_save_and_load
from gistnlp.training.experiment import Experiment
from tests.hub import folder_of
from tests.support import read_lines, tiny, write_lines

transformers = pytest.importorskip("transformers")
KINDS = ["t5", "tied_t5", "bart"]
PAIRS = [("the oil spill was in it", "a spill"), ("no", "the dog is red"), ("is it a red dog ?", "yes")]


def config_for(kind, **overrides):
    settings = {"model.model_name": folder_of(kind), "model.transformer_kwargs": None, "trainer.no_grad": []}
    settings |= {"model.int8": False}
    settings |= {"model.prefix": "in a", "model.beam_search": {"beam_size": 1, "max_steps": 7}}
    return tiny("pretrained/summaries", records=8, **settings | overrides)


def built(kind, pairs=PAIRS, **overrides):
    """Our model, a batch for it, and the same network as transformers loads it, with its tokenizer."""
    experiment = parse(Experiment, config_for(kind, **overrides)).construct()
    records = [{"source": source, "target": target} for source, target in pairs]
    dataset = Dataset.from_records(experiment.dataset_reader.construct(), records, "train")
    model = experiment.build_model(dataset).eval()
    network = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder_of(kind), attn_implementation="eager")
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder_of(kind))

    def ids(text):
        return torch.tensor([tokenizer(" " + text)["input_ids"]])

    return model, dataset.batcher(model.vocab)(range(len(pairs))), network, ids, tokenizer


@pytest.mark.parametrize("kind", KINDS)
@torch.no_grad()
def test_the_loss_of_a_padded_batch_is_that_of_transformers(kind):
    model, batch, network, ids, _ = built(kind)
    losses = []
    for source, target in PAIRS:
        labels = ids(target)
        logits = network(ids(f"in a {source}"), labels=labels).logits
        losses += torch.nn.functional.cross_entropy(logits[0], labels[0], reduction="none")[kind == "bart" :].tolist()
    outputs = model(**batch)
    assert (float(outputs["loss"]), outputs["loss_weight"]) == pytest.approx((sum(losses) / len(losses), len(losses)))


@pytest.mark.parametrize("kind", KINDS)
@torch.no_grad()
def test_greedy_search_writes_what_transformers_does(kind):
    model, batch, network, ids, tokenizer = built(kind)
    lead, expected = torch.tensor([model.lead]), []
    for source, _ in PAIRS:
        settings = {"max_new_tokens": 7, "suppress_tokens": model.forbidden, "forced_eos_token_id": None}
        found = network.generate(ids(f"in a {source}"), decoder_input_ids=lead, num_beams=1, **settings)
        expected.append(tokenizer.decode(found[0], skip_special_tokens=True).strip())
    assert [one["summary"] for one in model.decode(model(batch["source"]), batch)] == expected
    assert any(expected)


@pytest.mark.parametrize("kind", KINDS)
@torch.no_grad()
def test_every_beam_has_the_score_that_it_gets_without_a_cache(kind):
    search = {"beam_size": 3, "n_best": 3, "min_steps": 2, "max_steps": 5}
    model, batch, network, ids, _ = built(kind, **{"model.beam_search": search})
    for (source, _), found in zip(
        PAIRS, model.search(model(batch["source"])["source"], model.beam_search), strict=True
    ):
        assert len({tuple(one.tokens) for one in found}) == 3
        for one in found:
            inputs, wanted = torch.tensor([model.lead + one.tokens]), [*one.tokens, model.end]
            logits = network(ids(f"in a {source}"), decoder_input_ids=inputs).logits[0, -len(wanted) :]
            assert one.score == pytest.approx(float(logits.log_softmax(-1)[range(len(wanted)), wanted].sum()), abs=1e-3)


@torch.no_grad()
def test_a_long_source_is_encoded_in_windows():
    model, batch, network, ids, _ = built("t5", [("the red dog is on it", "a")], **{"model.max_length": 5})
    first, second = (network.encoder(ids(text)).last_hidden_state[0] for text in ("in a the red", "dog is on it"))
    torch.testing.assert_close(model(**batch)["source"].encoded.states[0], torch.cat([first[:-1], second]))


@pytest.mark.parametrize("kind", KINDS)
def test_the_archive_needs_no_folder(kind, no_java):
    shutil.copytree(folder_of(kind), "own")
    config = config_for(kind, **{"model.model_name": "own", "model.max_length": 64})
    metrics = ensure_model_can_train_save_and_load(config, "run", tolerance=0.05)
    shutil.rmtree("own")
    as_validated = {"dataset_reader.max_instances": 8}
    loss = gistnlp.evaluate("run", config["validation_data_path"], overrides=as_validated).metrics["loss"]
    assert loss == pytest.approx(metrics["best_validation_loss"])
    network = load_archive("run").model.network
    assert (network.lm_head.weight is network.get_input_embeddings().weight) == (kind != "t5")


INT8 = {"model.int8": True, "model.beam_search": {"beam_size": 3, "n_best": 3, "min_steps": 2, "max_steps": 5}}


def searched(model, batch):
    with torch.no_grad():
        return model.search(model(batch["source"])["source"], model.beam_search)


@pytest.mark.parametrize("kind", ["t5", "tied_t5"])
@torch.no_grad()
def test_without_rounding_ctranslate2_gives_a_beam_the_score_that_transformers_does(kind, monkeypatch):
    monkeypatch.setattr("gistnlp.models.generation.int8_search._PRECISION", "float32")
    blocking = {"model.beam_search.constraints": [{"type": "repeated-ngram-blocking", "ngram_size": 1}]}
    model, batch, network, ids, _ = built(kind, **INT8 | blocking)
    for (source, _), found in zip(PAIRS, searched(model, batch), strict=True):
        assert len({tuple(one.tokens) for one in found}) == 3
        for one in found:
            assert 2 <= len(set(one.tokens)) == len(one.tokens) <= 5
            assert not set(one.tokens) & set(model.forbidden)
            wanted = [*one.tokens, model.end][:5]  # An output of the greatest length is not charged for its end.
            logits = network(ids(f"in a {source}"), decoder_input_ids=torch.tensor([model.lead + wanted[:-1]])).logits[
                0
            ]
            logits[:, model.forbidden], logits[:2, model.end] = -torch.inf, -torch.inf
            for step, token in enumerate(wanted):
                logits[step + 1 :, token] = -torch.inf
            assert one.score == pytest.approx(float(logits.log_softmax(-1)[range(len(wanted)), wanted].sum()), abs=1e-3)
    assert all(map(torch.equal, model.network.parameters(), network.parameters()))


def test_in_int8_an_output_does_not_depend_on_its_batch_and_a_long_source_is_read_whole():
    settings = INT8 | {"model.max_length": 8}
    model, batch, *_ = built("t5", **settings)
    together = searched(copy.deepcopy(model), batch)
    for pair, found in zip(PAIRS, together, strict=True):
        assert [one.tokens for one in searched(*built("t5", [pair], **settings)[:2])[0]] == [
            one.tokens for one in found
        ]
    exact = searched(*built("t5", **settings | {"model.int8": False})[:2])
    assert [one.score for one in together[0]] == pytest.approx([one.score for one in exact[0]], abs=1e-4)
    assert together[1][0].score != pytest.approx(exact[1][0].score, abs=1e-4)


def test_int8_leaves_torch_its_threads(request):
    request.addfinalizer(functools.partial(torch.set_num_threads, torch.get_num_threads()))
    torch.set_num_threads(2)
    searched(*built("t5", **INT8)[:2])
    assert torch.get_num_threads() == 2


def test_the_int8_copy_follows_the_weights():
    model, batch, *_ = built("t5", **INT8)
    before, weights = searched(model, batch), copy.deepcopy(model.state_dict())
    model.train().network.lm_head.weight.data.neg_()
    assert searched(model.eval(), batch) != before
    model.load_state_dict(weights)
    assert searched(copy.deepcopy(model), batch) == searched(model, batch) == before


@pytest.mark.parametrize(("kind", "constraints"), [("bart", []), ("t5", ["doubled-token-blocking"])])
def test_what_ctranslate2_cannot_do_stays_in_float32(kind, constraints):
    settings = INT8 | {"model.beam_search.constraints": constraints}
    assert searched(*built(kind, **settings)[:2]) == searched(*built(kind, **settings | {"model.int8": False})[:2])


def test_as_a_teacher_it_sums_its_attention_into_words():
    gistnlp.train(config_for("t5", validation_data_path=None), "run")
    network, (*_, ids, _) = load_archive("run").model.network, built("t5")
    found = network(ids("in a oil spill on"), labels=ids("red dog."), output_attentions=True)
    weights = torch.stack(found.cross_attentions).mean((0, 1, 2))[:, 2:-1].detach()
    oil, sp, ill, on = (weights / weights.sum(1, keepdim=True)).mean(0).tolist()
    path = write_lines("in.jsonl", [{"text": "oil spill on", "summary": "red dog"}])
    distill(["run"], path, "out.jsonl", temperature=1)
    (record,) = read_lines("out.jsonl")
    assert (record["tokens"], record["salience"]) == (
        ["oil", "spill", "on"],
        pytest.approx([oil, sp + ill, on], abs=2e-3),
    )


@pytest.mark.parametrize(
    ("kind", "overrides", "message"),
    [
        ("bert", {}, "did not load as an encoder-decoder"),
        ("t5", {"model.model_name": "no/such-model"}, "'no/such-model' did not load"),
        ("bart", {"model.max_length": 65}, "at most 64 tokens"),
        ("bart", {"model.beam_search.max_steps": 63}, "at most 62"),
    ],
)
def test_mistakes(kind, overrides, message):
    with pytest.raises(ConfigurationError, match=message):
        gistnlp.train(config_for(kind, **overrides), "run")
