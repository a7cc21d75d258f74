import itertools
import json
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from gistnlp.errors import ConfigurationError
from gistnlp.gist import Gist
from gistnlp.inference import ExtractiveReader
from gistnlp.inference.extractive import _best_span
from gistnlp.paths import is_hub_model
from tests.hub import folder_of
from tests.serving.support import overlap_gist

QUESTION, PASSAGES = (
    "is the dog red?",
    ["the dog was in the oil spill.", "no, it is a dog.", "it was red and a dog is."],
)


@pytest.fixture(scope="module", params=["bert", "roberta"])
def folder(request, tmp_path_factory):
    """A tiny question-answering model with random weights."""
    source, folder = folder_of(request.param), tmp_path_factory.mktemp("reader")
    import transformers

    torch.manual_seed(1)
    transformers.AutoModelForQuestionAnswering.from_pretrained(source).save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(source).save_pretrained(folder)
    return folder


def reference(folder, passage):
    """The offsets and logits of a passage, and the null logits, by transformers alone."""
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    inputs = tokenizer(QUESTION, passage, return_offsets_mapping=True, return_token_type_ids=True, return_tensors="pt")
    own, offsets = [part == 1 for part in inputs.sequence_ids()], inputs.pop("offset_mapping")[0]
    with torch.no_grad():
        outputs = transformers.AutoModelForQuestionAnswering.from_pretrained(folder)(**inputs)
    logits = torch.stack([outputs.start_logits[0], outputs.end_logits[0]], 1)
    return offsets[own].numpy(), logits[own].numpy(), logits[0].numpy()


def test_a_batch_scores_as_transformers_does_one_pair(folder):
    found = ExtractiveReader(folder).scores([(QUESTION, passage) for passage in PASSAGES])
    for passage, scores in zip(PASSAGES, found, strict=True):
        offsets, logits, null = reference(folder, passage)
        assert scores.offsets.tolist() == offsets.tolist()
        np.testing.assert_allclose(scores.logits, logits, atol=1e-4)
        expected = torch.tensor(np.vstack([null, logits])).softmax(0)[1:].numpy()
        np.testing.assert_allclose(np.stack([scores.start, scores.end], 1), expected, atol=1e-4)


def test_every_subword_of_a_long_passage_is_read(folder):
    reader = ExtractiveReader(folder)
    for words in range(1, 130, 7):
        passage = "a " * words + "[SEP] </s> \ud83d it"
        (scores,) = reader.scores([("is it " * 200, passage)])
        assert scores.offsets[-1, 1] == len(passage)
        assert (scores.logits != 0).all()


def test_the_answer_is_a_span_of_whole_words(folder):
    reader = ExtractiveReader(folder)
    found = reader.answer(QUESTION, ["", *PASSAGES])
    assert found.text == PASSAGES[found.passage - 1][found.start : found.end]
    assert set(found.text.replace(",", " ").replace(".", " ").split()) <= {
        word.strip(".,") for word in PASSAGES[found.passage - 1].split()
    }
    assert 0 < found.probability < 1
    assert reader.answer(QUESTION, []) is None
    assert reader.answer(QUESTION, [""]) is None


@given(st.lists(st.tuples(st.integers(-99, 99), st.integers(-99, 99)), min_size=1, max_size=45))
def test_the_best_span_is_that_of_brute_force(logits):
    first, last = _best_span(np.array(logits, float))
    spans = [(i, j) for i, j in itertools.combinations_with_replacement(range(len(logits)), 2) if j - i < 30]
    assert (first, last) == max(spans, key=lambda span: logits[span[0]][0] + logits[span[1]][1])


def test_a_model_without_a_trained_head_is_refused():
    with pytest.raises(ConfigurationError, match="not trained for extractive question answering"):
        ExtractiveReader(folder_of("bert"))


def test_ask_takes_a_folder_of_the_hubs_kind_and_says_when_there_is_no_answer(folder, command, monkeypatch):
    monkeypatch.setattr(Gist, "load", overlap_gist)
    Path("dog.txt").write_text(PASSAGES[2])
    found = json.loads(command("ask", folder, "dog.txt", QUESTION, "--min-score", 0, "--format", "json")[1])
    assert found["answer"] == ExtractiveReader(folder).answer(QUESTION, PASSAGES[2:]).text
    assert found["answer"] in found["sentence"]
    assert found["sentence"] in found["context"]
    assert command("ask", folder, "dog.txt", QUESTION, "--min-score", 0)[1].endswith(f"\n    {found['sentence']}\n")
    assert command("ask", folder, "dog.txt", QUESTION, "--min-score", 1)[1] == f"No answer to {QUESTION!r} was found.\n"


def test_a_mistyped_path_is_not_looked_for_on_the_hub():
    Path("runs").mkdir()
    names = ["distilbert/distilbert-base", "runs/qa", "model.tar.gz", "./qa", "/qa", "bundled:describer", "a/b.onnx"]
    assert list(filter(is_hub_model, names)) == names[:1]
