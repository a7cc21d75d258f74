import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gistnlp.config import parse
from gistnlp.data import Dataset, DatasetReader, Label, Numbers, Text, TextList, Vocabulary
from gistnlp.data.cache import read_dataset
from gistnlp.data.vocabulary.kinds import CountedVocabulary
from gistnlp.errors import ConfigurationError, DataError
from tests.support import text_batch, write_lines


@DatasetReader.register("test_labelled")
class LabelledReader(DatasetReader):
    fields = {"text": Text(max_tokens=3), "label": Label()}


class NestedReader(DatasetReader):
    fields = {"texts": TextList(), "numbers": Numbers()}


def labelled(rows, purpose="train", **settings):
    config = {"type": "test_labelled", "tokenizer": "whitespace", **settings}
    path = write_lines("rows.jsonl", [{"text": text, "label": label} for text, label in rows])
    return read_dataset(parse(DatasetReader, config).construct(), path, purpose, config)


TOKENS = st.lists(st.sampled_from(["a", "b", "Cc", "@@PADDING@@"]), max_size=4)


@given(st.lists(st.lists(TOKENS, max_size=3), min_size=1, max_size=5), st.randoms())
def test_a_batch_holds_exactly_the_chosen_records(rows, random):
    records = [{"texts": texts, "numbers": [len(text) for text in texts]} for texts in rows]
    dataset = Dataset.from_records(NestedReader(), records, "predict")
    vocab = CountedVocabulary(dataset.counts())
    chosen = random.choices(range(len(rows)), k=3)
    batch = dataset.batcher(vocab)(chosen)
    text = batch["texts"]
    for row, index in enumerate(chosen):
        tokens = [token for part in rows[index] for token in part]
        assert text.tokens()[row] == tokens
        assert text.mask[row].sum() == max(1, len(tokens))
        ids = text.ids["tokens"][text.words[row, : len(tokens)]].tolist()
        assert [vocab.get_token_from_index(i) for i in ids] == tokens
        assert text.segments[row, : len(tokens)].tolist() == [n for n, part in enumerate(rows[index]) for _ in part]
        assert batch["numbers"][row, : len(rows[index])].tolist() == records[index]["numbers"]


def test_indexers_share_one_pass():
    indexers = {"low": {"type": "single_id", "lowercase_tokens": True}, "chars": {"type": "characters"}}
    _, _, dataset = text_batch(["Ab ab", "b"], token_indexers=indexers)
    assert dataset.counts() == {"tokens": {"ab": 2, "b": 1}, "token_characters": {"A": 1, "a": 1, "b": 3}}


def test_training_skips_and_counts_but_prediction_keeps():
    rows = [("a b c d", "x"), (" ", "y"), ("a", "x")]
    dataset = labelled(rows)
    assert (len(dataset), dataset.notes) == (2, {"text cut to 3 tokens": 1, "text empty, so skipped": 1})
    assert len(labelled(rows, "predict")) == len(labelled(rows, "evaluate")) == 3


def test_labels_that_differ_only_in_case_get_a_warning(caplog):
    assert len(labelled([("a", "Café"), ("a", "Cafe\u0301"), ("a", "café")]).counts()["labels"]) == 2
    assert "'Café' and 'café' are learned as two labels" in caplog.text


def test_spellings_of_one_label_and_an_unseen_one():
    vocab = CountedVocabulary(labelled([("a", 1), ("a", "1"), ("a", " 1 "), ("a", 1.0)]).counts())
    assert vocab.get_vocab_size("labels") == 1
    with pytest.raises(DataError, match=r"rows\.jsonl: the label 'new' did not occur"):
        labelled([("a", "new")], "evaluate").batcher(vocab)


@pytest.mark.parametrize(
    ("row", "message"), [((5, "x"), "'text': expected text"), (("a", None), "'label': it is missing")]
)
def test_a_bad_field_is_named_with_its_line(row, message):
    with pytest.raises(DataError, match=rf"rows\.jsonl, line 2, field {message}"):
        labelled([("a", "x"), row])


def test_vocabulary_limits_and_round_trip():
    counts = {"tokens": Counter({"rare": 1, "a\x85b": 5, "c\n": 3, "d": 2}), "labels": Counter("xyz")}
    vocab = CountedVocabulary(counts, min_count={"tokens": 2}, max_vocab_size=2)
    vocab = Vocabulary(**json.loads(json.dumps(vocab.to_json())))
    assert [vocab.get_token_index(token) for token in ("a\x85b", "c\n", "d", "rare")] == [2, 3, 1, 1]
    assert [vocab.get_token_index(label, "labels") for label in "xyz"] == [0, 1, 2]
    with pytest.raises(ConfigurationError, match="Did you mean 'tokens'"):
        CountedVocabulary(counts, min_count={"token": 2})
