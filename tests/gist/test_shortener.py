"""Readers that fit a long text into their limit by its gist."""

import logging

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gistnlp.config import parse
from gistnlp.data import Dataset, DatasetReader, Vocabulary
from gistnlp.errors import ConfigurationError
from gistnlp.gist.shortener import GistShortener
from tests.hub import folder_of
from tests.support import write_lines

CHATTER = ["Okay.", "Yes, I think so too.", "Well, you know how it is.", "Right, that is what I said."]
NEWS = "The Halvard refinery will close in March after an explosion."


def read(settings, record, field):
    reader = parse(DatasetReader, settings).construct()
    dataset = Dataset.from_records(reader, reader._read(write_lines("in.jsonl", [record])), "predict")
    return dataset.batcher(Vocabulary())([0])[field].tokens()[0]


@given(st.lists(st.sampled_from([*CHATTER, NEWS, "…", "漢字\n🙂"]), min_size=1, max_size=12), st.integers(1, 30))
def test_the_chosen_parts_are_in_order_and_fill_the_budget(parts, budget):
    sizes = [len(part.split()) for part in parts]
    chosen = GistShortener().choose(parts, sizes, budget)
    room = budget - sum(sizes[index] for index in chosen)
    assert chosen == sorted(set(chosen)) != []
    assert room >= 0 or (len(chosen) == 1 and min(sizes) > budget)
    assert all(size > room for index, size in enumerate(sizes) if index not in chosen)


@pytest.mark.parametrize("cut", ["gist", "end"])
def test_a_long_meeting_keeps_its_ending_only_by_gist(cut):
    turns = [{"speaker": "AB"[n % 2], "text": text} for n, text in enumerate([*CHATTER * 50, NEWS])]
    tokens = read({"type": "dialogues", "source_max_tokens": 40, "cut": cut}, {"turns": turns}, "source")
    assert 30 < len(tokens) <= 40
    assert (tokens[-1] == "explosion") == (cut == "gist")


def test_predict_says_that_it_cut_a_meeting_down(trained, command, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    (tmp_path / "meeting.txt").write_text("".join(f"{'AB'[n % 2]}: {text}\n" for n, text in enumerate(CHATTER * 300)))
    status, output, errors = command("predict", trained, "meeting.txt")
    assert (status, len(output.splitlines()), "by gist" in errors + caplog.text) == (0, 1, True)


def test_a_review_keeps_whole_sentences_and_a_short_one_is_untouched():
    settings = {"type": "classification", "tokenizer": "whitespace", "max_sequence_length": 12, "cut": "gist"}
    assert " ".join(read(settings, {"text": " ".join([*CHATTER, NEWS, *CHATTER[1:]])}, "tokens")) == f"Okay. {NEWS}"
    assert read(settings, {"text": "Fine. Thanks."}, "tokens") == ["Fine.", "Thanks."]
    assert read(settings, {"text": "on " * 30}, "tokens") == ["on"] * 12


def test_the_budget_counts_subwords_and_special_tokens():
    subwords = {"type": "pretrained_transformer", "model_name": folder_of("bert")}
    reader = {"type": "classification", "tokenizer": subwords | {"max_length": 60}, "cut": "gist"}
    tokens = read(reader | {"token_indexers": {"tokens": subwords}}, {"text": " ".join([*CHATTER * 4, NEWS])}, "tokens")
    assert (tokens[0], tokens[-2:], len(tokens) <= 60) == ("[CLS]", [".", "[SEP]"], True)
    assert "explosion" in "".join(tokens).replace("##", "")


def test_a_cut_needs_a_limit():
    with pytest.raises(ConfigurationError, match="no limit to cut to"):
        parse(DatasetReader, {"type": "classification", "cut": "gist"}).construct()
