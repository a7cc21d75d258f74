"""Pretrained encoders, against transformers' own tokenizers and states."""

import json
import math
import shutil

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

import gistnlp
from gistnlp.archive import load_archive
from gistnlp.config import parse
from gistnlp.data import Tokenizer
from gistnlp.errors import ConfigurationError
from gistnlp.modules import GistBlend, GistSource, Seq2VecEncoder, TextFieldEmbedder
from gistnlp.testing import ensure_model_can_train_save_and_load
from tests.hub import WIDTH, folder_of
from tests.support import text_batch
from tests.systems import config_of, record_with

transformers = pytest.importorskip("transformers")
KINDS = ["bert", "roberta", "t5"]
PREFIX = "_text_field_embedder.token_embedder_tokens.transformer_model."
TEXTS = ["the oil spill was in it", "no", "is it a red dog?"]


def part(kind, mismatched=False, **settings):
    return {"type": "pretrained_transformer" + "_mismatched" * mismatched, "model_name": folder_of(kind), **settings}


def embedded(kind, texts, mismatched=False, tokenizer=None, **settings):
    splitter = "whitespace" if mismatched else tokenizer or part(kind)
    batch, vocab, _ = text_batch(texts, tokenizer=splitter, token_indexers={"tokens": part(kind, mismatched)})
    config = {"token_embedders": {"tokens": part(kind, mismatched, **settings)}}
    return parse(TextFieldEmbedder, config).construct(vocab=vocab).eval()(batch), batch.mask


def theirs(kind, text):
    network = transformers.AutoModel.from_pretrained(folder_of(kind))
    inputs = transformers.AutoTokenizer.from_pretrained(folder_of(kind))(text, return_tensors="pt")
    return (network.encoder if kind == "t5" else network)(inputs["input_ids"], output_hidden_states=True)


@pytest.mark.parametrize("kind", KINDS)
def test_tokens_are_those_of_transformers(kind):
    ours = parse(Tokenizer, part(kind, max_length=9)).construct()
    reference = transformers.AutoTokenizer.from_pretrained(folder_of(kind))

    @given(st.text("the oil spill.?É漢🙂\n", max_size=20).filter(str.strip))
    def check(text):
        expected = reference(text, truncation=True, max_length=9)["input_ids"]
        assert ours.tokenize(text) == reference.convert_ids_to_tokens(expected)
        assert len(ours.spans(text)) == len(expected)

    check()


@pytest.mark.parametrize(("kind", "name"), [("bert", "[SEP]"), ("roberta", "</s>")])
def test_the_name_of_a_special_token_stays_text(kind, name):
    assert parse(Tokenizer, part(kind)).construct().tokenize(f"no {name} yes \ud83d").count(name) == 1


@pytest.mark.parametrize("name", ["</s>", "<pad>", "<unk>"])
def test_sentencepiece_does_not_match_the_name_of_a_special_token_either(name):
    tokenizer, text = parse(Tokenizer, part("t5")).construct(), f"no{name}yes {name}{name} it"
    *own, end = tokenizer.tokenize(text)
    assert (end, name in own) == ("</s>", False)
    assert "".join(own).replace("▁", " ").strip() == text
    assert text[slice(*tokenizer.spans(text)[-2])].strip() == "it"


@pytest.mark.parametrize(
    ("kind", "wanted", "window"),
    [
        ("xlnet", None, 512),
        ("xlnet", 1100, 1100),
        ("modernbert", None, 1024),
        ("modernbert", 2048, 2048),
        ("longformer", None, 1024),
        ("longformer", 2048, 2048),
    ],
)
def test_the_window_of_a_model_with_no_limit_or_a_high_one(kind, wanted, window):
    special = 1 if kind == "xlnet" else 2
    whole = " ".join(["it", "is"] * window)
    first = parse(Tokenizer, part(kind)).construct().spans(whole)[window - 2][1]
    states, _ = embedded(kind, [whole[: first + 30]], max_length=wanted)
    expected = theirs(kind, whole[:first]).last_hidden_state[0]
    assert len(expected) == window
    assert_close(states[0, : window - special], expected[:-special], atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("kind", ["xlnet", "modernbert", "longformer"])
def test_such_a_model_trains_and_loads_from_its_archive(kind):
    encoder = {"model.text_field_embedder.token_embedders.tokens": part(kind, last_layer_only=False)}
    reader = {"dataset_reader.tokenizer": part(kind, max_length=20), "dataset_reader.token_indexers.tokens": part(kind)}
    config = config_of("classifier", records=8, **encoder, **reader, **{"model.gist": None, "trainer.no_grad": None})
    metrics = ensure_model_can_train_save_and_load(
        config,
        "run",
        gradients_to_ignore=(PREFIX + "mask_emb", PREFIX + "layer.", PREFIX + "encoder.layer.", PREFIX + "final_norm"),
    )
    assert math.isfinite(metrics["best_validation_loss"])


@pytest.mark.parametrize("kind", KINDS)
def test_states_are_those_of_transformers_whatever_the_padding(kind):
    states, mask = embedded(kind, TEXTS)
    for row, kept, text in zip(states, mask, TEXTS, strict=True):
        assert_close(row[kept], theirs(kind, text).last_hidden_state[0], atol=1e-4, rtol=1e-4)


def test_a_text_without_special_tokens_is_still_read_between_them():
    states, _ = embedded("bert", ["a red dog"], tokenizer=part("bert", add_special_tokens=False))
    assert_close(states[0], theirs("bert", "a red dog").last_hidden_state[0, 1:-1])


def test_a_long_text_is_read_in_windows():
    states, _ = embedded("bert", ["the red dog is on it and", "no"], max_length=5)
    first, second, third = (theirs("bert", text).last_hidden_state[0] for text in ("the red dog", "is on it", "and"))
    assert_close(states[0], torch.cat([first[:-1], second[1:-1], third[1:]]), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("kind", ["bert", "roberta"])
def test_a_text_may_be_longer_than_the_models_positions(kind):
    states, mask = embedded(kind, ["it " * 200], mismatched=True)
    assert (states.shape, bool(states.isfinite().all()), int(mask.sum())) == ((1, 200, WIDTH), True, 200)


@pytest.mark.parametrize("mode", ["avg", "first"])
def test_a_word_gets_the_states_of_its_subwords(mode):
    states, _ = embedded("bert", ["no", "oil spill on"], mismatched=True, sub_token_mode=mode)
    _, oil, sp, ill, on, _ = theirs("bert", "oil spill on").last_hidden_state[0]
    assert_close(states[1], torch.stack([oil, (sp + ill) / 2 if mode == "avg" else sp, on]), atol=1e-4, rtol=1e-4)
    assert not states[0, 1:].any()


def test_a_mixture_of_layers_starts_as_their_mean():
    states, _ = embedded("bert", ["a dog"], last_layer_only=False)
    assert_close(states, torch.stack(theirs("bert", "a dog").hidden_states[1:]).mean(0))


def test_poolers():
    (states, mask), vocab = embedded("bert", TEXTS), text_batch(["a"])[1]

    def pooled(config):
        return parse(Seq2VecEncoder, config).construct(vocab=vocab, input_dim=WIDTH).eval()(states, mask)[1]

    found = theirs("bert", TEXTS[1])
    assert_close(pooled({"type": "bert_pooler", "pretrained_model": folder_of("bert")}), found.pooler_output[0])
    assert_close(pooled("cls_pooler"), found.last_hidden_state[0, 0])
    assert_close(pooled({"type": "cls_pooler", "cls_is_last_token": True}), found.last_hidden_state[0, -1])


@GistSource.register("test_by_length")
class ByLength(GistSource):
    def forward(self, text):
        self.seen = text.tokens()
        return torch.tensor([math.log(len(word) or 1) for word in text.strings])[text.words]


@pytest.mark.parametrize("kind", KINDS)
def test_the_gist_weighs_whole_words_and_subwords_share_it(kind):
    batch, vocab, _ = text_batch(["oil spill, it", "no"], tokenizer=part(kind), token_indexers={"tokens": part(kind)})
    blend = parse(GistBlend, {"source": "test_by_length", "temperature": 1}).construct(vocab=vocab, default_lambda=0.5)
    weights = blend(batch)
    assert blend.source.seen == [["oil", "spill", ",", "it"], ["no"]]
    assert_close(weights.sum(1), torch.ones(2))
    if kind == "bert":
        assert_close(weights[0], torch.tensor([0, 3, 2.5, 2.5, 1, 2, 0]) / 11)


def on_an_encoder(node, name):
    """A config whose token embedders and indexers are a pretrained encoder's, at word level."""
    if isinstance(node, dict):
        encoder = {"tokens": {"type": "pretrained_transformer_mismatched", "model_name": name}}
        keys = ("token_embedders", "token_indexers")
        return {key: encoder if key in keys else on_an_encoder(value, name) for key, value in node.items()}
    return node


@pytest.mark.parametrize("system", ["classifier_small", "tagger", "detector", "openqa_small"])
def test_a_model_stands_on_an_encoder_and_its_archive_needs_no_folder(system):
    shutil.copytree(folder_of("bert"), "own")
    config = on_an_encoder(config_of(system, records=8, vocabulary={}, **{"dataset_reader.token_indexers": {}}), "own")
    ensure_model_can_train_save_and_load(config, "run")
    record = record_with("the oil spill was red")
    before = gistnlp.Predictor.from_path("run").predict_json(record)
    shutil.rmtree("own")
    assert gistnlp.Predictor.from_path("run").predict_json(record) == before


def test_allennlps_usual_classifier_trains_and_a_frozen_encoder_stays():
    settings = {
        "model.text_field_embedder.token_embedders.tokens.train_parameters": False,
        "model.seq2vec_encoder": {"type": "bert_pooler", "pretrained_model": folder_of("bert"), "dropout": 0.1},
        "model.gist": None,
        "trainer.no_grad": [],
    }
    ensure_model_can_train_save_and_load(config_of("classifier", **settings), "run")
    weights = load_archive("run").model.state_dict()
    for name, weight in transformers.AutoModel.from_pretrained(folder_of("bert")).state_dict().items():
        ours = weights[("_seq2vec_encoder." if name.startswith("pooler") else PREFIX) + name]
        assert torch.equal(ours, weight) != name.startswith("pooler"), name


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"dataset_reader.tokenizer": "whitespace"}, "tokenizer does not fit"),
        ({"dataset_reader.token_indexers.tokens": "single_id"}, "to be a pretrained_transformer"),
        ({"model.text_field_embedder.token_embedders.tokens": {"embedding_dim": 4}}, "of its own type"),
        ({"model.text_field_embedder.token_embedders.tokens.max_length": 65}, "at most 64 tokens"),
        ({"model.seq2vec_encoder": {"type": "bert_pooler", "pretrained_model": "."}}, "'.' did not load"),
    ],
)
def test_mistakes(overrides, message):
    with pytest.raises(ConfigurationError, match=message):
        gistnlp.train(config_of("classifier", **overrides), "run")


def test_code_that_comes_with_a_model_is_not_run(tmp_path):
    shutil.copytree(folder_of("bert"), "own")
    config = {"model_type": "own", "auto_map": {"AutoConfig": "code.Own", "AutoModel": "code.Own"}}
    (tmp_path / "own/config.json").write_text(json.dumps(config))
    (tmp_path / "own/code.py").write_text("open('ran', 'w')")
    with pytest.raises(ConfigurationError, match="did not load"):
        embedded("bert", TEXTS, model_name="own", transformer_kwargs={"trust_remote_code": True})
    assert not (tmp_path / "ran").exists()
