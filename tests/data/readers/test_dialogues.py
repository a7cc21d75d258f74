import itertools

import pytest

from gistnlp.config import load_config, parse
from gistnlp.config.loading import bundled_configs
from gistnlp.data import Dataset, DatasetReader, Vocabulary
from gistnlp.errors import DataError
from tests.support import dialogue, write_lines


def read(record, purpose="predict", **settings):
    reader = parse(DatasetReader, {"type": "dialogues", **settings}).construct()
    return Dataset.from_records(reader, reader._read(write_lines("d.jsonl", [record])), purpose)


def utterances(record, **settings):
    text = read(record, **settings).batcher(Vocabulary())([0])["source"]
    pairs = zip(text.segments[0].tolist(), text.tokens()[0], strict=True)
    return [" ".join(token for _, token in group) for _, group in itertools.groupby(pairs, lambda pair: pair[0])]


def test_consecutive_turns_of_one_speaker_are_one_utterance():
    record = dialogue("Is it sunny?", "Or not?", "Yes.", "?!", "Hi", speakers=["Ann", "ann ", "Bo", "Ann", 3])
    assert utterances(record) == ["is it sunny or not", "yes", "hi"]


def test_turns_without_speakers_stay_apart():
    assert utterances({"Turns": [{"Text": "a"}, {"text": "b"}]}, turn_separator="|") == ["a |", "b |"]


@pytest.mark.parametrize(("limit", "expected"), [(3, ["a b", "d"]), (4, ["a b", "d e"])])
def test_cuts_are_counted(limit, expected):
    record, limits = dialogue("a b c", "d e", "f"), {"max_turn_tokens": 2, "source_max_tokens": limit, "cut": "end"}
    assert utterances(record, **limits) == expected
    assert read(record, **limits).notes == {
        f"dialogue cut to {limit} tokens": 1,
        "dialogue with a turn cut to 2 tokens": 1,
    }


def test_only_the_papers_configs_cut_turns():
    cutting = {name for name in bundled_configs() if load_config(name)["dataset_reader"].get("max_turn_tokens")}
    assert cutting == {name for name in bundled_configs() if name.startswith("paper/")}
    assert utterances(dialogue("word " * 500, "yes")) == [" ".join(["word"] * 500), "yes"]


def test_a_monologue_over_the_limit_is_shortened_and_not_dropped():
    assert (
        utterances(dialogue("Why?", "ferry " * 50, "Thanks"), source_max_tokens=10)[1]
        == "ferry ferry ferry ferry ferry"
    )


def test_training_learns_every_description_and_evaluation_keeps_them():
    record = dialogue("a") | {"descriptions": ["x", "y z"]}
    assert read(record, "train").lengths()["target"].tolist() == [1, 2]
    assert read(record, "evaluate").records()[0]["references"] == ["x", "y z"]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"dialog": []}, "'turns' is missing or null. The fields here are: 'dialog'"),
        ({"turns": "hello"}, "'turns' must be a list"),
        ({"turns": ["hello"]}, "turn 1: expected a JSON object"),
        (dialogue("a", 7), "turn 2: the field 'text' must be text, not 7"),
        (dialogue("a") | {"descriptions": [1]}, "'descriptions' must hold text"),
        (dialogue("a"), "field 'descriptions': it is missing"),
    ],
)
def test_bad_records_are_named(record, message):
    with pytest.raises(DataError, match=rf"d\.jsonl, line 1.*{message}"):
        read(record, "train")
