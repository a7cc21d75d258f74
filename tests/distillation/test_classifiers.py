import csv
import math
import random
from pathlib import Path

import numpy as np
import pytest

import gistnlp
from gistnlp import Gist, Predictor
from gistnlp.archive import load_archive
from gistnlp.data import Dataset
from gistnlp.distillation import distill
from gistnlp.errors import ConfigurationError
from tests.hub import folder_of
from tests.support import read_lines, tiny, write_lines

FILLER = ["the", "box", "came", "on", "monday", "with", "a", "cable", "and", "manual"]
VERDICTS = {"good": ["superb", "lovely"], "bad": ["broken", "useless"]}


def review(generator):
    """Four sentences, of which one has the verdict."""
    label, sentences = generator.choice(list(VERDICTS)), [generator.choices(FILLER, k=5) for _ in range(4)]
    generator.choice(sentences)[generator.randrange(1, 5)] = generator.choice(VERDICTS[label])
    return {"Review": " ".join(" ".join(words).capitalize() + "." for words in sentences), "label": label}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, generator = tmp_path_factory.mktemp("task"), random.Random(0)
    with (folder / "train.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, ["Review", "label"], delimiter=";")
        writer.writeheader()
        writer.writerows(review(generator) for _ in range(400))
    config = {
        "dataset_reader": {"type": "classification", "tokenizer": "words", "text_key": "review"},
        "train_data_path": str(folder / "train.csv"),
        "model": {
            "type": "basic_classifier",
            "text_field_embedder": {"token_embedders": {"tokens": {"embedding_dim": 8}}},
            "seq2vec_encoder": {
                "type": "cnn",
                "num_filters": 16,
                "ngram_filter_sizes": [1],
                "conv_layer_activation": "leaky_relu",
            },
        },
        "data_loader": {"batch_size": 16, "shuffle": True},
        "trainer": {"num_epochs": 4, "optimizer": {"type": "adam", "lr": 0.02}},
    }
    gistnlp.train(config, folder / "classifier")
    return folder


def salience(teacher, text, **options):
    distill([teacher], write_lines("in.jsonl", [{"text": text}]), "out.jsonl", **options)
    return read_lines("out.jsonl")[0]["salience"]


def test_occlusion_is_the_fall_in_the_log_odds(folder):
    words, predictor = ["the", "box", "came", "broken", "on", "monday"], Predictor.from_path(folder / "classifier")

    def log_odds(kept):
        probs = predictor.predict_json({"text": " ".join(kept)})["probs"]
        return math.log(probs["bad"] / probs["good"])

    falls = np.array([log_odds(words) - log_odds(words[:at] + words[at + 1 :]) for at in range(6)]).clip(0)
    teacher = {"type": "classifier", "model_name": str(folder / "classifier"), "method": "occlusion"}
    found = salience(teacher | {"deleted_tokens": 1, "power": 1}, " ".join(words))
    assert found == pytest.approx(falls / falls.sum(), abs=1e-3)
    assert np.argmax(found) == 3


def test_gradients_against_those_of_the_word_vectors(folder):
    archive, text = load_archive(folder / "classifier"), "the box came broken on monday"
    batch = Dataset.from_records(archive.dataset_reader, [{"tokens": text}], "predict").batcher(archive.model.vocab)
    (logits,) = archive.model(**batch([0]))["logits"]
    (logits.max() - logits.min()).backward()
    table = next(archive.model._text_field_embedder.parameters())
    squares = (table.grad * table)[list(map(archive.model.vocab.get_token_index, text.split()))].sum(1).clamp(
        min=0
    ) ** 2
    assert salience(folder / "classifier", text) == pytest.approx((squares / squares.sum()).tolist(), abs=0.02)


def test_from_a_labelled_table_to_a_detector_that_keeps_the_verdict(folder, command):
    assert command("distill", folder / "classifier", folder / "train.csv", "--output-file", "soft/train.jsonl")[0] == 0
    config = tiny("task_detector", records=400, **{"trainer.num_epochs": 3, "trainer.optimizer.lr": 0.02})
    gistnlp.train(config, "student", data="soft")
    assert command("export", "student", "student.onnx")[0] == 0
    generator = random.Random(1)
    records = [review(generator) for _ in range(20)]
    for model in ("student", "student.onnx"):
        kept = Gist.load(model).compress([record["Review"] for record in records], words=5)
        pairs = zip(records, kept, strict=True)
        assert sum(any(word in text for word in VERDICTS[record["label"]]) for record, text in pairs) >= 17  # Of 20.


def test_a_hub_classifier_judges_a_long_text_in_pieces():
    source = folder_of("bert")
    import transformers

    with pytest.raises(ConfigurationError, match="has not been trained as a classifier"):
        salience(f"classifier:{source}", "the dog")
    transformers.AutoModelForSequenceClassification.from_pretrained(source).save_pretrained("hub")
    transformers.AutoTokenizer.from_pretrained(source).save_pretrained("hub")
    piece = ("the dog is red " * 16)[: -len(" is red ")]  # 62 subwords, which with two special ones fill the model.
    alone, twice = salience("classifier:hub", piece), salience("classifier:hub", f"{piece} {piece}")
    assert min(alone) > 0
    assert twice == pytest.approx([weight / 2 for weight in alone * 2], rel=0.05)


def test_a_pretrained_encoder_is_differentiated_at_its_word_vectors():
    gistnlp.train(tiny("pretrained/classifier", records=8), "run")
    found = salience("run", "the dog is red")
    assert max(found) > 1.1 * min(found) > 0  # At the mean-pooled states, every token's gradient is the same.


def test_a_model_that_is_no_classifier_is_refused(trained):
    with pytest.raises(ConfigurationError, match="holds no classifier"):
        salience(f"classifier:{trained}", "the dog")
    assert not Path("out.jsonl").exists()
