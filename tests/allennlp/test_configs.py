"""The configs in this folder also train under AllenNLP 2.10.1, whose models gave parameters.json."""

import json
import logging
import tarfile
from collections import Counter
from pathlib import Path

import pytest
import torch

import gistnlp
from gistnlp.archive import load_archive
from gistnlp.config import load_config, parse
from gistnlp.errors import UserError
from gistnlp.modules.parameters.names import named_parameters
from gistnlp.testing import ensure_model_can_train_save_and_load
from tests.support import ROOT, read_lines, write_lines

HERE = Path(__file__).parent


@pytest.fixture(autouse=True)
def _environment(monkeypatch, tmp_path):
    texts = write_lines(tmp_path / "texts.jsonl", read_lines(ROOT / "fixtures/sentiment/train.jsonl")[:40])
    for name, value in {"TEXTS": texts, "TAGGED": HERE / "tagged.txt", "EPOCHS": 3, "HERE": HERE}.items():
        monkeypatch.setenv(name, str(value))


def train(name, folder="run", **overrides):
    metrics = gistnlp.train(HERE / f"{name}.jsonnet", folder, overrides=overrides)
    return metrics, load_archive(folder).model


@pytest.mark.parametrize("name", ["cnn", "transformer", "tagger", "crf_tagger", "esim", "bidaf"])
def test_a_config_trains_a_model_with_allennlps_parameters(name):
    ensure_model_can_train_save_and_load(HERE / f"{name}.jsonnet", "run")
    sizes = Counter()
    for key, parameter in named_parameters(load_archive("run").model):
        sizes[key] += parameter.numel()
    assert sizes == json.loads((HERE / "parameters.json").read_text())[name]


def test_the_tagger_learns_and_predicts(command):
    metrics, _ = train("tagger", **{"trainer.num_epochs": 30, "trainer.patience": None})
    assert metrics["best_validation_f1-measure-overall"] == metrics["best_validation_accuracy3"] == 1
    write_lines("in.jsonl", [{"id": 7, "sentence": "we reach Gull Island"}, {"sentence": ""}])
    _, out, _ = command("predict", "run", "in.jsonl", "--predictor", "sentence_tagger")
    first, empty = map(json.loads, out.splitlines())
    assert (first["id"], first["tags"], empty["words"], empty["tags"]) == (7, ["O", "O", "B-LOC", "I-LOC"], [], [])


@pytest.mark.parametrize(
    ("name", "key", "value", "message"),
    [
        ("cnn", "distributed", {"cuda_devices": [0, 1], "num_nodes": 2}, "distributed.num_nodes"),
        ("cnn", "trainer.momentum_scheduler", {}, "trainer.momentum_scheduler: unknown key"),
        ("cnn", "trainer.callbacks", [{"type": "track_epoch_callback"}], "trainer.callbacks.*track_epoch_callback"),
        ("cnn", "dataset_reader.segment_sentences", True, "segment_sentences"),
        ("cnn", "model.feedforward.input_dim", 9, "input_dim is 9, but it must be 5"),
        ("cnn", "model.initializer.regexes", [["bias"]], "regexes.0: expected a list of 2"),
        ("cnn", "model.initializer.regexes", [["(", "zero"]], "regexes.0.0.*regular expression"),
        ("cnn", "model.initializer.regexes", [["bias", "xavier_normal"]], "cannot set .*bias, of shape"),
        ("cnn", "model.text_field_embedder.token_embedders.tokens.vocab_namespace", None, "indexer uses 'letters'"),
        ("cnn", "trainer.optimizer.parameter_groups", [[["bias"], {"rate": 1}]], "no setting 'rate'"),
        ("cnn", "trainer.optimizer.parameter_groups", [[["bias"], {}], [["conv"], {}]], "in groups 0 and 1"),
        ("cnn", "data_loader.batch_size", 50, "drop_last leaves no batch"),
        ("transformer", "model.seq2seq_encoder.positional_embedding_size", 4, "positional_embedding_size is 4"),
        ("tagger", "model.encoder.stateful", True, "model.encoder.stateful"),
        ("tagger", "datasets_for_vocab_creation", ["test"], "no test_data_path"),
        ("tagger", "dataset_reader.word_tag_delimiter", "###", "line 1: 'the/O' is not a word"),
        ("tagger", "dataset_reader.token_indexers.tokens.feature_name", "tag_", "feature_name"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(name, key, value, message):
    with pytest.raises(UserError, match=message):
        train(name, **{key: value})


def test_settings_without_effect_are_named(caplog):
    caplog.set_level(logging.INFO)
    train("cnn", **{"trainer.no_grad": ["nowhere"], "data_loader.num_workers": 2})
    assert "num_workers and max_instances_in_memory have no effect" in caplog.text
    assert "trainer.no_grad: no parameter matches 'nowhere'" in caplog.text


def test_the_first_matching_initializer_wins_and_groups_freeze():
    rules = {
        "regexes": [["conv_layer_0", {"type": "constant", "val": 2}], ["conv", "zero"]],
        "prevent_regexes": ["bias"],
    }
    groups = [[["conv_layer_0"], {"requires_grad": False}], [["conv_layer_1"], {"lr": 0}]]
    _, model = train("cnn", **{"model.initializer": rules, "trainer.optimizer.parameter_groups": groups})
    first, second = model._seq2vec_encoder.convolutions
    assert (first.weight.unique().tolist(), second.weight.unique().tolist()) == ([2], [0])
    assert first.bias.unique().numel() == 3


@pytest.mark.parametrize(("kind", "gradient"), [("l2", lambda weight: 2 * weight), ("l1", torch.sign)])
def test_a_regularizer_adds_its_gradient(kind, gradient):
    one_step = {"data_loader": {"batch_size": 40}, "model.regularizer": None}

    def weight(folder, rate, **more):
        trainer = {"num_epochs": 1, "optimizer": {"type": "sgd", "lr": rate}}
        return train("cnn", folder, **one_step | more, trainer=trainer)[1]._classification_layer.weight

    penalised = weight("a", 1, **{"model.regularizer": {"regexes": [["classification", {"type": kind, "alpha": 0.5}]]}})
    torch.testing.assert_close(weight("b", 1) - penalised, 0.5 * gradient(weight("c", 0)))


def test_the_newest_checkpoints_are_kept():
    train("cnn")
    assert sorted(path.name for path in Path("run").glob("checkpoint_*")) == [
        f"checkpoint_e{epoch}_b0.safetensors" for epoch in (2, 3)
    ]


def test_only_the_named_files_shape_the_vocabulary():
    write_lines("test.jsonl", [{"text": "zebra", "label": "positive"}])
    for folder, counted, size in [("a", {}, 0), ("b", {"datasets_for_vocab_creation": ["train", "test"]}, 1)]:
        _, model = train("transformer", folder, test_data_path="test.jsonl", **counted)
        assert model.vocab._tokens["tokens"].count("zebra") == size


@pytest.mark.parametrize("place", ["old", "old/vocabulary", "old/model.tar.gz", "theirs.tar.gz"])
def test_a_stored_vocabulary_is_reused_or_extended(place):
    old = train("transformer", "old")[1].vocab._tokens
    with tarfile.open("theirs.tar.gz", "w:gz") as tar:
        tar.add("old/vocabulary", "vocabulary")
    data = str(write_lines("new.jsonl", [{"text": "zebra is", "label": "positive"}]))
    for kind, added in [("from_files", []), ("extend", ["zebra"])]:
        _, model = train("transformer", kind, train_data_path=data, vocabulary={"type": kind, "directory": place})
        assert model.vocab._tokens == old | {"tokens": old["tokens"] + added}


def test_fine_tuning_keeps_old_ids_and_needs_the_old_archive_no_more():
    _, old = train("transformer", "old")
    data = str(write_lines("new.jsonl", [{"text": "zebra is", "label": "mixed"}, {"text": "a", "label": "positive"}]))
    config = load_config(HERE / "transformer.jsonnet") | {"train_data_path": data, "validation_data_path": data}
    config |= {"model": {"type": "from_archive", "archive_file": "old/model.tar.gz"}}
    gistnlp.train(config | {"trainer": {"num_epochs": 1, "optimizer": {"type": "sgd", "lr": 0}}}, "new")
    Path("old/model.tar.gz").unlink()
    new = load_archive("new").model
    assert new.labels == [*old.labels, "mixed"]
    assert new.vocab.get_token_index("zebra") == old.vocab.get_vocab_size()
    for (name, before), after in zip(old.state_dict().items(), new.state_dict().values(), strict=True):
        assert torch.equal(before, after[: len(before)]), name


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_tagged_sentences_end_where_lines_do(end):
    Path("in.txt").write_bytes(f"a###X b\x85c###Y{end}{end}d###Z{end}".encode())
    reader = parse(gistnlp.DatasetReader, {"type": "sequence_tagging", "token_delimiter": " "}).construct()
    assert [record["tags"] for record in reader._read(Path("in.txt"))] == [["X", "Y"], ["Z"]]
