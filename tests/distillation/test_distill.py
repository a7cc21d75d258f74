import json
import math
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import gistnlp
from gistnlp.archive import load_archive
from gistnlp.data import Dataset
from gistnlp.distillation import SalienceSource, distill
from gistnlp.distillation.overlap import SummaryOverlap
from gistnlp.errors import ConfigurationError
from tests.support import ROOT, read_lines, tiny, write_lines

ARTICLES = ROOT / "fixtures" / "articles" / "train.jsonl"
RECORD = {"id": 7, "text": "The oil spill hit Ports; oil sank.", "summary": "An oil spill at the port"}
PLAIN = {"type": "summary_overlap", "phrase_bonus": 0, "noun_bias": 0, "repeat_discount": 0}


@SalienceSource.register("test_fixed")
class Fixed(SalienceSource):
    def __init__(self, values: list[float]):
        self.values = values

    def salience(self, documents, temperature, mean):
        return [np.array(self.values) for _ in documents]


def targets(teachers, records=(RECORD,), **settings):
    distill(teachers, write_lines("in.jsonl", records), "out.jsonl", **settings)
    return [record["salience"] for record in read_lines("out.jsonl")]


def normalized(values):
    return pytest.approx([value / sum(values) for value in values], rel=1e-3, abs=1e-7)


@pytest.fixture(scope="module")
def teachers(tmp_path_factory):
    folders = [tmp_path_factory.mktemp("teacher") for _ in range(2)]
    for seed, folder in enumerate(folders):
        gistnlp.train(
            tiny(
                "teacher",
                pytorch_seed=seed,
                validation_data_path=None,
                **{"trainer.patience": None, "trainer.optimizer.lr": 0.1},
            ),
            folder,
        )
    return folders


def test_summary_overlap_by_hand():
    assert targets([PLAIN]) == [normalized([0, 1, 1, 0, 1, 0, 1, 0, 0])]
    record = read_lines("out.jsonl")[0]
    assert (record["id"], record["format_version"], record["tokens"][:2]) == (7, 1, ["the", "oil"])
    oil, other = (0.25 + 0.75 * 3 / 3.5) / math.sqrt(2), 0.25 + 0.75 * 2 / 2.5  # Only `oil` follows `the`.
    assert targets(["summary_overlap"]) == [normalized([0, 2 * oil, 2 * other, 0, other, 0, oil, 0, 0])]


def test_sources_mix_by_weight_and_one_that_finds_nothing_is_left_out():
    sources = [{"type": "test_fixed", "values": values} for values in ([1, 1], [9, 1], [0, 0])]
    assert targets(sources, weights=[1, 3, 5], max_tokens=2) == [normalized([0.8, 0.2])]
    assert targets(sources, mean="geometric", max_tokens=2) == [normalized([3, 1])]


def test_every_record_keeps_its_row():
    records = [{"text": "", "summary": "a"}, {"text": "oil", "summary": ""}, {"text": "oil", "summary": "gas"}, RECORD]
    assert targets(["summary_overlap"], records)[:3] == [[], [0], [0]]


@pytest.mark.parametrize("mean", ["arithmetic", "geometric"])
def test_an_ensemble_follows_equation_12(teachers, mean):
    def averaged(rows):
        rows = rows.mean(0) if mean == "arithmetic" else rows.log().mean(0).exp()
        return rows / rows.sum()

    expected = []
    for archive in map(load_archive, teachers):
        row = {"source": RECORD["text"], "target": RECORD["summary"] + "."}
        batch = Dataset.from_records(archive.dataset_reader, [row], "train").batcher(archive.model.vocab)([0])
        expected.append(averaged((archive.model(**batch)["attention"][0].detach() / 0.5).softmax(-1)))
    longer = read_lines(ARTICLES)[0]  # So that the record is padded.
    found = targets(teachers, [RECORD, longer], temperature=0.5, mean=mean)[0]
    assert found == normalized(averaged(torch.stack(expected)).tolist())


def test_weights_move_to_another_tokenizers_tokens(teachers):
    (fine,), (coarse,) = targets(teachers[:1]), targets(teachers[:1], tokenizer="whitespace")
    assert coarse == normalized([*fine[:4], fine[4] + fine[5], fine[6], fine[7] + fine[8]])


def test_it_resumes_where_it_stopped(monkeypatch, command):
    arguments = ["distill", "summary_overlap", ARTICLES, "--output-file"]
    command(*arguments, "whole.jsonl")
    original, batches = SummaryOverlap.salience, []

    def interrupted(*arguments):
        batches.append(1)
        if len(batches) == 4:
            raise KeyboardInterrupt
        return original(*arguments)

    monkeypatch.setattr(SummaryOverlap, "salience", interrupted)
    assert (command(*arguments, "out.jsonl")[0], Path("out.jsonl").exists()) == (130, False)
    (partial,) = Path().glob(".out.jsonl.*")
    partial.write_bytes(partial.read_bytes() + b'{"half a li')
    assert "Resuming after 48 records" in command(*arguments, "out.jsonl")[2]
    assert (Path("out.jsonl").read_bytes(), len(batches)) == (Path("whole.jsonl").read_bytes(), 21)


def test_a_student_trains_on_what_the_command_writes(teachers, command):
    arguments = [*teachers, json.dumps(PLAIN), ARTICLES, "--weights", "1,1,8", "--output-file", "soft.jsonl"]
    assert command("distill", *arguments)[0] == 0
    paths = {"train_data_path": "soft.jsonl", "validation_data_path": "soft.jsonl", "trainer.optimizer.lr": 0.02}
    metrics = gistnlp.train(tiny("detector", records=320, **paths | {"model.temperature": 4}), "run")
    assert metrics["best_validation_kl"] < metrics["best_validation_uniform_kl"] / 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["summary_overlap", "in.jsonl", "--output-file", "in.jsonl"], "no other file given"),
        (["summary_overlap", "in.jsonl", "--output-file", "o", "--weights", "1,2"], "one weight for each"),
        (["summary_overlap", "in.jsonl", "--output-file", "o", "--temperature", "0"], "above 0"),
        (["summary_overlap", "bad.jsonl", "--output-file", "o"], "line 1: the field 'summary' is missing"),
        (["absent", "in.jsonl", "--output-file", "o"], "no such file: absent"),
        (["DIALOGUES", "in.jsonl", "--output-file", "o"], "is no summarizer"),
        (["hf:any", "in.jsonl", "--output-file", "o"], "[hf]"),
    ],
)
def test_mistakes(arguments, message, command, trained, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    write_lines("in.jsonl", [RECORD])
    write_lines("bad.jsonl", [{"text": "a"}])
    status, _, errors = command("distill", *(trained if word == "DIALOGUES" else word for word in arguments))
    assert (status, message in errors, Path("o").exists()) == (2, True, False)


def test_hugging_face_subwords_are_summed_into_words():
    transformers = pytest.importorskip("transformers")
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    pieces = ["<s>", "<pad>", "</s>", "<unk>", "sum", "oil", "sp", "##ill", "hit"]
    tokenizer = Tokenizer(models.WordPiece({piece: index for index, piece in enumerate(pieces)}, unk_token="<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)])
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="<pad>").save_pretrained("bart")
    sizes = {f"{side}_{key}": 2 for side in ("encoder", "decoder") for key in ("layers", "attention_heads", "ffn_dim")}
    config = transformers.BartConfig(vocab_size=9, d_model=8, init_std=0.5, attn_implementation="eager", **sizes)
    model = transformers.BartForConditionalGeneration(config).eval()
    model.save_pretrained("bart")
    outputs = model(torch.tensor([[0, 4, 5, 6, 7, 8, 2]]), labels=torch.tensor([[0, 5, 8, 2]]), output_attentions=True)
    softened = outputs.cross_attentions[-1][0].mean(0)[1:3, 2:6].sqrt()  # Without special tokens and the prefix.
    oil, sp, ill, hit = (softened / softened.sum(1, keepdim=True)).mean(0).tolist()
    source = {"type": "huggingface", "model_name": "bart", "layers": [-1], "prefix": "sum "}
    records = [{"text": "oil spill hit", "summary": "oil hit"}]
    assert targets([source], records, temperature=2) == [pytest.approx([oil, sp + ill, hit], abs=0.02)]
    with pytest.raises(ConfigurationError, match="has 2 layers"):
        targets([source | {"layers": [2]}], records)


def test_a_student_must_have_the_temperature_of_its_targets(command):
    teacher = ROOT / "tests" / "released" / "1" / "teacher_coverage.tar.gz"
    write_lines("in.jsonl", [{"text": "the ferry sails at noon", "summary": "ferry sails"}] * 2)
    for name, source, temperature in (("cold", teacher, 1), ("warm", teacher, 4), ("overlap", "summary_overlap", 4)):
        assert command("distill", source, "in.jsonl", "--output-file", name, "--temperature", temperature)[0] == 0
    Path("mixed").write_text(Path("warm").read_text() + Path("cold").read_text())

    def train(name, **overrides):
        return gistnlp.train(tiny("student", **overrides), data={"train": name, "dev": name}, dry_run=True)

    for name in ("cold", "cold", "overlap", "mixed"):  # The second time, from the token cache.
        with pytest.raises(ConfigurationError, match=r"made at temperature 1, but model\.temperature is 4"):
            train(name)
    assert train("warm")["training_records"] == train("cold", **{"model.temperature": 1})["training_records"] == 2
    errors = command("distill", "summary_overlap", "in.jsonl", "--output-file", "out", "--temperature", 2)[2]
    assert "no teacher here has any" in errors
