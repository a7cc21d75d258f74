"""The evidence reader, the detector's network and losses, and its teachers."""

import math
from pathlib import Path

import numpy as np
import pytest
import torch

import gistnlp
from gistnlp import Gist, Predictor
from gistnlp.data import Dataset, Vocabulary
from gistnlp.data.fields.evidence import EvidenceBatch
from gistnlp.data.readers.evidence import EvidenceReader, sampled
from gistnlp.data.readers.marked_question import MarkedQuestion
from gistnlp.distillation import EvidenceTeacher, Opinion, distill
from gistnlp.errors import ConfigurationError, DataError
from gistnlp.files import Row
from gistnlp.gist.scoring.scored_text import logit
from gistnlp.inference import export
from gistnlp.model import Model
from gistnlp.models.detectors.evidence_scores import sentence_losses
from tests.hub import folder_of
from tests.models.detectors.support import EXPORTS, TOWNS, assert_every_way_to_run_it_agrees
from tests.support import read_lines, write_lines
from tests.systems import config_of

TEXTS = ["The dog is red. It was in oil.", "No oil spill. The red dog was ill."]
RECORD = {"id": 3, "question": "Was the red dog ill?", "documents": TEXTS}


def marked(**fields):
    return MarkedQuestion.from_row(Row(RECORD | fields, "line 1"))


@pytest.fixture(scope="module")
def model():
    return Model.by_name("evidence_detector")(Vocabulary(), folder_of("bert"), hidden_dim=4).eval()


@pytest.mark.parametrize(
    ("fields", "shares"),
    [
        ({"spans": [[1, 14, 34]]}, [0, 0, 0, 1]),
        ({"spans": [[0, 0, 3], [1, 0, 34, 0.5]]}, [0.2, 0, 0.5, 0.5]),
        ({"Evidence": ["it was\nin OIL."]}, [0, 1, 0, 0]),
        ({"answers": ["red"]}, [0, 0, 0, 1]),
        ({"answers": ["red"], "spans": []}, [0, 0, 0, 0]),
        ({"documents": [{"title": "A", "text": TEXTS[0]}], "evidence": "The dog is red."}, [1, 0]),
        ({"documents": None, "text": TEXTS[1], "answers": ["spill"]}, [1, 0]),
    ],
)
def test_the_ways_to_mark_evidence(fields, shares):
    assert marked(**fields).shares().tolist() == pytest.approx(shares)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        *(
            ({"spans": [span]}, "Each must be")
            for span in ([2, 0, 1], [0, 0, 99], [0, 5, 1], [0, 0, 1, 2], "0", [0, 1])
        ),
        ({"evidence": ["A cat"]}, "is in no document"),
        ({"documents": [5]}, "expected a JSON object"),
        ({"documents": None}, "'documents' is missing"),
        ({"format_version": 2}, "newer format"),
    ],
)
def test_a_bad_record_is_named(fields, message):
    with pytest.raises(DataError, match=f"line 1.*{message}"):
        marked(**fields)


@pytest.mark.parametrize(("size", "count"), [(0, 2), (3, 3), (2, 5), (5, 4), (12, 1), (20, 5)])
def test_sampled_windows_stand_for_all_of_them(size, count):
    class Fixed:
        def __init__(self, value):
            self.random = lambda: value

    totals, offsets = np.zeros(size), (np.arange(400) + 0.5) / 400
    for offset in offsets:
        chosen = sampled(np.arange(size), 1 / (2 + np.arange(size)), count, Fixed(offset))
        assert len(chosen) == min(size, count)
        totals[list(chosen)] += list(chosen.values())
    assert totals / len(offsets) == pytest.approx(np.ones(size), abs=0.1)


def test_training_keeps_the_evidence_and_marks_the_answer_only_there():
    reader = EvidenceReader(folder_of("bert"), max_length=64, windows=3, evidence_windows=1)
    fields = {"documents": ["A red spill."] * 9 + [TEXTS[1]], "spans": [[9, 14, 34]], "answers": ["red"]}
    dataset = Dataset.from_records(reader, [reader.parse(Row(RECORD | fields, ""))], "train")
    batch = dataset.batcher(Vocabulary())([0])
    evidence, (group,) = batch["evidence"], batch["windows"].groups
    assert (evidence.shares.tolist(), evidence.words.tolist()) == ([[0, 1, 0, 0]], [[3, 5, 3, 3]])
    assert evidence.weights[0, :2].tolist() == [1, 1]
    ids = group["ids"].flatten()[batch["windows"].subwords[0]]
    decode = reader.encoder.tokenizer.decode
    assert decode(ids[evidence.answers[0] > 0].tolist()) == "red"
    assert decode(ids[evidence.has_answer[0] > 0].tolist()) == "the red dog was ill."


def test_the_network_is_the_pretrained_bert(model):
    from transformers import AutoModel

    ids, owners = torch.tensor([[2, 5, 3, 9, 8, 3], [2, 6, 3, 7, 3, 0]]), torch.tensor([[1, 1, 1, 3, 3, 2]] * 2)
    owners[1, 4:] = torch.tensor([2, 0])
    reference, ours = AutoModel.from_pretrained(folder_of("bert")), model.network.bert
    words = ours.word_codes * ours.word_scales
    assert torch.allclose(words, reference.embeddings.word_embeddings.weight, atol=0.01)
    expected = reference(inputs_embeds=words[ids], attention_mask=owners > 0, token_type_ids=(owners > 1).long())
    states, pooled = ours(ids, owners, torch.zeros(()))
    assert torch.allclose(states[owners > 0], expected.last_hidden_state[owners > 0], atol=1e-4)
    assert torch.allclose(pooled, expected.pooler_output, atol=1e-4)


def test_the_loss_by_hand():
    shares, words, weights = ([[1.0, 0, 0], [0, 0, 0]], [[2.0, 3, 0], [4, 0, 0]], [[1.0, 2, 0], [1, 0, 0]])
    evidence = EvidenceBatch(*map(torch.tensor, (shares, words, weights, [[0.0]] * 2, [[0.0]] * 2)))
    losses = sentence_losses(torch.tensor([[math.log(3), 0, 9], [0, 9, 9]]), evidence, 0.3)
    ranking = -math.log(3 * 2 / (3 * 2 + 1 * 3 * 2))
    assert losses.tolist() == pytest.approx([ranking + 0.3 * (math.log(4 / 3) + 2 * math.log(2)), 0.3 * math.log(2)])


def test_evidence_kept_by_hand(model):
    records = [{"shares": [0, 1, 1], "words": [1, 4, 15]}, {"shares": [0], "words": [5]}]
    assert model.score([{"scores": [0.9, 0.8, 0.1]}, {"scores": [1]}], records) == {"evidence_kept": 1 / 19}


def test_it_learns_and_every_way_to_run_it_agrees():
    settings = {"trainer.num_epochs": 3, "trainer.optimizer.lr": 0.02, "model.first_stage": None}
    gistnlp.train(config_of("evidence", records=96, **settings) | {"test_data_path": None}, "run")
    export("run", "run.onnx")
    assert_every_way_to_run_it_agrees({"run": 1e-4, "run.onnx": 0.03})
    assert b"MatMulInteger" in Path("run.onnx").read_bytes()
    first_stage = {"weight": 0.25, "encoder_weight": 0.5, "bias": -1}
    export("run", "second.onnx", {"model.first_stage": first_stage})
    fast, alone, both = (
        logit(np.concatenate([one.evidence for one in Gist.load(path).scored(TOWNS, EXPORTS)]))
        for path in ("bundled:fast", "run.onnx", "second.onnx")
    )
    assert both == pytest.approx(0.25 * fast + 0.5 * alone - 1, abs=1e-4)


@pytest.mark.parametrize("kind", ["roberta", "modernbert"])
def test_any_encoder_is_fine_tuned_and_exported(kind):
    names = dict.fromkeys(["model.model_name", "dataset_reader.model_name"], folder_of(kind))
    config = config_of("evidence", records=8, **names, **{"dataset_reader.max_length": 60, "model.first_stage": None})
    gistnlp.train(config | {"test_data_path": None}, "run")
    export("run", "run.onnx")
    predicted = Predictor.from_path("run").predict_json(RECORD)["sentences"]
    found = np.concatenate([one.evidence for one in Gist.load("run.onnx").scored(TEXTS, RECORD["question"])])
    assert found == pytest.approx([sentence["score"] for sentence in predicted], abs=0.03)


@pytest.mark.parametrize("kind", ["bert", "roberta", "xlnet"])
def test_a_window_is_the_tokenizers_own_pair_under_its_title_and_heading(kind):
    reader = EvidenceReader(folder_of(kind), max_length=200, headings=True)
    document = {"title": "dog", "text": "# oil\n\n" + "It is red. " * 16 + "It was ill."}
    window = reader.parse(Row({"question": "is it ill?", "documents": [document]}, ""))["windows"].windows[-1]
    pair = reader.encoder.tokenizer.encode(" is it ill", " dog: oil: It is red. It was ill.")
    assert window.subwords[0].tolist() == pair.ids


@EvidenceTeacher.register("test_rising")
class Rising(EvidenceTeacher):
    def opinion(self, question):
        return Opinion(np.arange(question.context.size) / 10)


def taught(teachers, record=RECORD, **settings):
    distill(teachers, write_lines("in.jsonl", [record]), "out.jsonl", **settings)
    return read_lines("out.jsonl")[0]


def test_teachers_mix_with_the_marked_evidence_and_the_reader_reads_the_result(command):
    write_lines("in.jsonl", [RECORD | {"spans": [[0, 0, 15]], "answers": ["ill"]}, RECORD, RECORD | {"documents": []}])
    arguments = ["marked_evidence", "test_rising", "in.jsonl", "--weights", "3,1", "--output-file", "out.jsonl"]
    status, _, errors = command("distill", *arguments)
    assert status == 0, errors
    first, unmarked, empty = read_lines("out.jsonl")
    assert (first["id"], first["answer_spans"], empty["spans"]) == (3, [[1, 30, 33, 1]], [])
    assert marked(**first).shares().tolist() == pytest.approx([0.75, 0.025, 0.05, 0.075])
    assert marked(**unmarked).shares().tolist() == pytest.approx([0, 0.1, 0.2, 0.3])


def test_a_cross_encoder_teaches_its_own_probabilities():
    folder = folder_of("bert")
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    network = AutoModelForSequenceClassification.from_pretrained(folder, num_labels=1)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    for part in (network, tokenizer):
        part.save_pretrained("ranker")
    for document, start, end, weight in (spans := taught(["cross_encoder:ranker"])["spans"]):
        inputs = tokenizer(
            RECORD["question"], TEXTS[document][start:end], return_tensors="pt", return_token_type_ids=True
        )
        assert weight == pytest.approx(network(**inputs).logits.sigmoid().item(), abs=1e-3)
    assert len(spans) == 4
    few = taught([{"type": "cross_encoder", "model_name": "ranker", "sentences": 2}], RECORD | {"spans": [[0, 16, 30]]})
    assert [span[:3] for span in few["spans"]] == [spans[1][:3], spans[3][:3]]
    with pytest.raises(ConfigurationError, match="not a cross-encoder"):
        taught([f"cross_encoder:{folder}"])


def test_a_reader_teaches_where_it_finds_the_answer():
    folder = folder_of("bert")
    from transformers import AutoModelForQuestionAnswering, AutoTokenizer

    network, tokenizer = AutoModelForQuestionAnswering.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    for part in (network, tokenizer):
        part.save_pretrained("reader")
    found = taught(["extractive_qa:reader"], RECORD | {"documents": TEXTS[0]})
    inputs = tokenizer(RECORD["question"], TEXTS[0], return_tensors="pt", return_token_type_ids=True)
    outputs, own = network(**inputs), [at for at, part in enumerate(inputs.sequence_ids()) if part == 1]
    chances = torch.stack([outputs.start_logits[0], outputs.end_logits[0]])[:, [0, *own]].softmax(1).mean(0)
    assert [span[3] for span in found["spans"]] == pytest.approx(
        [chances[1:6].sum().item(), chances[6:].sum().item()], abs=1e-3
    )
    assert [TEXTS[0][start:end] for _, start, end, _ in found["answer_spans"]][:3] == ["The", "dog", "is"]


def test_mistakes_in_distilling():
    with pytest.raises(ConfigurationError, match="cannot be mixed"):
        taught(["marked_evidence", "summary_overlap"])
    with pytest.raises(ConfigurationError, match="are for summarizers"):
        taught(["marked_evidence"], temperature=2)
    with pytest.raises(DataError, match="'spans' is missing"):
        taught(["marked_evidence"])
