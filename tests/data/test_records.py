"""Lists of records and Hugging Face datasets, and the label -1."""

import json
from pathlib import Path

import pytest

import gistnlp
from gistnlp import Predictor
from gistnlp.archive import load_archive
from gistnlp.errors import DataError, UserError
from tests.support import write_lines
from tests.systems import classifier, config_of, opinions


def labels_of(run, namespace="labels"):
    return sorted(load_archive(run).model.vocab.get_tokens(namespace))


def test_a_list_trains_scores_and_predicts_as_its_file_does():
    records, path = opinions(24), write_lines("rows.jsonl", opinions(24))
    by_file = gistnlp.train(classifier(train_data_path=path, validation_data_path=path), "file")
    by_list = gistnlp.train(classifier(), "list", data={"train": records, "dev": iter(records)})
    in_config = gistnlp.train(classifier(train_data_path=records, validation_data_path=records), "config")
    assert by_file["validation_loss"] == by_list["validation_loss"] == in_config["validation_loss"]
    assert gistnlp.evaluate("list", records) == gistnlp.evaluate("file", path)
    predictor = Predictor.from_path("list")
    assert list(predictor.predict_file(records)) == list(predictor.predict_file(path))
    assert gistnlp.train(classifier(), "list", data={"train": records, "dev": records}, recover=True) == by_list
    stored = Path(json.loads(Path("list/config.json").read_text())["train_data_path"])
    assert stored.stat().st_mode & 0o077 == 0


def test_a_bare_list_is_never_validated_on_the_configs_own_file():
    gistnlp.train(classifier(validation_data_path="sample:sentiment/dev.jsonl"), "run", data=opinions(40))
    assert json.loads(Path("run/scored_data.json").read_text())["validation"]["records"] == 4


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (5, "expected a path, a list of records or a dataset"),
        (["text"], "record 1: expected a JSON object"),
        ({"text": ["a"], "label": [1]}, "the splits text, label"),
        ([], "no usable records"),
    ],
)
def test_what_is_no_data_is_named(data, message):
    with pytest.raises(UserError, match=message):
        gistnlp.train(classifier(), "run", data=data)


@pytest.fixture
def splits():
    datasets = pytest.importorskip("datasets")
    features = datasets.Features(text=datasets.Value("string"), label=datasets.ClassLabel(names=["bad", "good"]))
    labelled, unlabelled = opinions(20, (0, 1)), opinions(3, (-1,))
    parts = {"train": labelled + unlabelled, "validation": unlabelled + labelled, "test": unlabelled}
    return datasets.DatasetDict({name: datasets.Dataset.from_list(rows, features) for name, rows in parts.items()})


def test_a_datasets_numbers_get_their_names_and_unlabelled_records_are_counted(splits, caplog):
    metrics = gistnlp.train(classifier(evaluate_on_test=True), "run", data=splits)
    assert labels_of("run") == ["bad", "good"]
    assert "20 records; marked as having no target, so skipped (3)" in caplog.text
    assert ("test set will not be scored" in caplog.text, "test_loss" in metrics) == (True, False)
    result = gistnlp.evaluate("run", splits["validation"].with_format("numpy"))
    assert (result.count, result.metrics) == (20, gistnlp.evaluate("run", opinions(20)).metrics)
    assert len(Predictor.from_path("run").predict_batch_json(splits["test"])) == 3
    with pytest.raises(DataError, match="one split of a dataset"):
        gistnlp.evaluate("run", splits)


def test_the_commands_read_saved_datasets_parquet_and_the_hub(splits, command, monkeypatch):
    def load_dataset(name, config, split):
        assert (name, config) == ("owner/films", "short")
        return splits[split] if split else splits

    monkeypatch.setattr("datasets.load_dataset", load_dataset)
    splits.save_to_disk("saved")
    splits["validation"].to_parquet("dev.parquet")
    Path("c.json").write_text(json.dumps(classifier()))
    for run, data in (("disk", "saved"), ("hub", "hf://datasets/owner/films:short")):
        assert command("train", "c.json", "--data", data, "-s", run)[0] == 0
        assert labels_of(run) == ["bad", "good"]
    locations = ("saved/validation", "dev.parquet", "hf://datasets/owner/films:short#validation")
    (table,) = {command("evaluate", "hub", location)[1] for location in locations}
    assert table.split()[-2:] == ["records", "20"]
    assert command("predict", "disk", "dev.parquet")[1].count("\n") == 23


def test_tags_get_their_names():
    datasets = pytest.importorskip("datasets")
    tags = datasets.Sequence(datasets.ClassLabel(names=["O", "B-PER"]))
    features = datasets.Features(tokens=datasets.Sequence(datasets.Value("string")), ner_tags=tags)
    dataset = datasets.Dataset.from_list([{"tokens": ["Ines", "rows"], "ner_tags": [1, 0]}], features)
    gistnlp.train(config_of("tagger"), "run", data={"train": dataset, "validation": dataset})
    assert labels_of("run") == ["B-PER", "O"]


@pytest.mark.parametrize("labels", [(-1, 0, 1), ("-1", "0", "1", "2"), (-1.0, "bad", "good"), (-1,)], ids=str)
@pytest.mark.parametrize("numbered", [False, True])
def test_minus_one_is_never_learned_by_chance(labels, numbered):
    with pytest.raises(DataError, match=r"minus_one|needs a number"):
        gistnlp.train(classifier(**{"dataset_reader.skip_label_indexing": numbered}), "run", data=opinions(9, labels))


@pytest.mark.parametrize(
    ("labels", "setting", "learned"),
    [
        ((-1, 1), None, ["-1", "1"]),
        ((-2, -1, 0), None, ["-1", "-2", "0"]),
        ((-1, 0, 1), "class", ["-1", "0", "1"]),
        ((-1, 0, 1), "unlabelled", ["0", "1"]),
    ],
)
def test_minus_one_where_its_meaning_is_known(labels, setting, learned):
    gistnlp.train(
        classifier(**{"dataset_reader.minus_one": setting}, validation_split=2), "run", data=opinions(12, labels)
    )
    assert labels_of("run") == learned
    assert gistnlp.evaluate("run", opinions(12, labels)).count == 12 * len(learned) // len(labels)


def test_minus_one_in_a_test_file_is_explained():
    gistnlp.train(classifier(), "run", data=opinions(8, (0, 1)))
    with pytest.raises(DataError, match="without a label"):
        gistnlp.evaluate("run", opinions(2, (-1,)))
