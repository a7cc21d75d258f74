"""A pair of texts is encoded as transformers encodes it."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from gistnlp import DatasetReader
from gistnlp.config import parse
from gistnlp.data import Dataset, Row, Tokenizer, Vocabulary
from gistnlp.modules import TextFieldEmbedder
from tests.hub import folder_of

transformers = pytest.importorskip("transformers")
TEXTS = st.text("the oil spill.?É", max_size=14).filter(str.strip)


def part(kind, **settings):
    return {"type": "pretrained_transformer", "model_name": folder_of(kind), **settings}


def embedded(kind, pairs, tokenizer=None, **settings):
    config = {"type": "snli", "tokenizer": tokenizer or part(kind), "token_indexers": {"tokens": part(kind)}}
    reader, vocab = parse(DatasetReader, config).construct(), Vocabulary()
    dataset = Dataset.from_records(reader, [reader.parse(Row({"pair": pair}, "")) for pair in pairs], "predict")
    text, config = dataset.batcher(vocab)(range(len(pairs)))["tokens"], {"tokens": part(kind, **settings)}
    states = parse(TextFieldEmbedder, {"token_embedders": config}).construct(vocab=vocab).eval()(text)
    return [row[kept] for row, kept in zip(states, text.mask, strict=True)]


@pytest.mark.parametrize("kind", ["bert", "roberta"])
def test_tokens_and_their_truncation(kind):
    ours = parse(Tokenizer, part(kind, max_length=12)).construct()
    reference = transformers.AutoTokenizer.from_pretrained(folder_of(kind))

    @given(TEXTS, TEXTS)
    def check(first, second):
        expected = reference(first, second, truncation=True, max_length=12)["input_ids"]
        before, after = ours.tokenize_pair(first, second)
        assert before + after == reference.convert_ids_to_tokens(expected)

    check()


@pytest.mark.parametrize("add_special_tokens", [True, False])
@pytest.mark.parametrize("kind", ["bert", "roberta"])
def test_states_with_segment_ids_whatever_the_padding(kind, add_special_tokens):
    pairs = [["the oil spill was in it", "no"], ["yes", "is it a red dog?"], ["", "a dog"]]
    network = transformers.AutoModel.from_pretrained(folder_of(kind))
    reference = transformers.AutoTokenizer.from_pretrained(folder_of(kind))
    found = embedded(kind, pairs, part(kind, add_special_tokens=add_special_tokens))
    for states, (first, second) in zip(found, pairs, strict=True):
        inputs = reference([first], [second], return_tensors="pt", return_token_type_ids=kind == "bert")
        assert_close(states, network(**inputs).last_hidden_state[0], atol=1e-4, rtol=1e-4)


def test_a_long_pair_keeps_its_segments_across_windows():
    (states,) = embedded("bert", [["the dog", "is red and on"]], max_length=6)
    network = transformers.AutoModel.from_pretrained(folder_of("bert"))
    inputs = transformers.AutoTokenizer.from_pretrained(folder_of("bert"))("red and on", return_tensors="pt")
    expected = network(inputs["input_ids"], token_type_ids=torch.tensor([[0, 1, 1, 1, 1]])).last_hidden_state[0]
    assert_close(states[5:], expected[1:], atol=1e-4, rtol=1e-4)


def test_a_limit_on_each_text_keeps_the_special_tokens():
    found = parse(Tokenizer, part("bert")).construct().tokenize_pair("the red dog", "it is on the [SEP]", 3)
    assert found == (["[CLS]", "the", "[SEP]"], ["it", "is", "[SEP]"])
