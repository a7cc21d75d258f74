import re
import shutil

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

import gistnlp
from gistnlp import Predictor
from gistnlp.archive import load_archive
from gistnlp.data.tokenizers.tokenizer import WordTokenizer
from gistnlp.errors import ConfigurationError
from gistnlp.generation import Hypothesis
from gistnlp.models.style.editor.networks import Gaps
from gistnlp.models.style.editor.search import Draft, EditSearch, log_odds
from gistnlp.models.style.editor.text import Edit, is_whole, may_delete, sentences_of, worded, written
from tests.hub import folder_of
from tests.support import ROOT, read_lines, tiny
from tests.systems import config_of, parts_of

TEST = read_lines(ROOT / "fixtures" / "reviews" / "test.jsonl")[:60]
TOKENIZER = WordTokenizer(split_compounds=True)


def split(text, rare=()):
    ids = [1 if token in rare else 2 for token in TOKENIZER.tokenize(text)]
    return sentences_of(text, TOKENIZER.spans(text), ids, common=10)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I didn't like it. AWFUL food!", ["I", "didn't", "like", "it", "AWFUL", "food"]),
        ("it 's not good , i ca n't go .", ["it 's", "not", "good", "i", "ca n't", "go"]),
        (
            "Sony is bad, and my iPod from Sony cost two or 3x more.",
            ["is", "bad", "and", "my", "from", "cost", "or", "more"],
        ),
        ("Zorblat stinks. Mail bad@example.com or see bad.org/well-made", ["stinks", "Mail", "or", "see"]),
    ],
)
def test_names_numbers_and_addresses_are_not_changeable(text, expected):
    assert [text[word.start : word.end] for one in split(text, ["zorblat"]) for word in one.words] == expected


def test_edits_are_written_in_the_case_of_what_they_replace():
    text, tokens = "Bad  food, and it was not WARM.\nSo rude.", ["great", "i", "'m", "cold", "glad"]
    first, second = split(text)
    first.edits = [Edit(0, 0, [0]), Edit(5, 5, []), Edit(6, 6, [3])]
    second.edits = [Edit(1, 1, [1, 2, 4])]
    assert written(text, [first, second], tokens)["text"] == "Great  food, and it was COLD.\nSo I'm glad."
    assert [may_delete(text, first, word) for word in range(4)] == [False, False, False, True]
    assert worded(text, second, Edit(0, 0, [3]), tokens) == "Cold I'm glad."
    assert first.edited() == [0, 2, 2, 2, 2, 2, 3, 2]
    assert (is_whole(["ca", "n't"]), is_whole(["i", "ca"])) == (True, False)


def test_a_span_never_crosses_punctuation_or_an_edit():
    (sentence,) = split("so very bad, truly awful food here")
    assert set(sentence.spans_around(2)) == {(2, 2), (1, 2), (0, 2)}
    sentence.edits.append(Edit(3, 3, [5, 5, 5]))
    assert set(sentence.spans_around(4)) == {(4, 4), (4, 5)}
    assert sentence.place(4, 5) == (7, 9)


def test_the_search_against_a_hand_calculation():
    """Each id's weight is its log-odds for style 1, and the infiller always offers the same three words."""
    weights, text = {2: 0.0, 3: -3.0, 4: 1.0, 5: 4.0, 6: -0.5}, "Food was bad. Seats were meh."
    sentences = sentences_of(text, TOKENIZER.spans(text), [2, 2, 3, 2, 2, 2, 6, 2], common=10)

    def classify(rows):
        return np.array([[0, sum(map(weights.get, row))] for row in rows]).reshape(-1, 2)

    def fillings(fluency=None, **settings):
        drafts = [Draft(text, one, 1, classify([one.ids])[0], [2]) for one in sentences]
        offers = [Hypothesis([2], -0.1), Hypothesis([4], -1), Hypothesis([5], -4)]
        EditSearch(**settings).run([drafts], classify, lambda gaps: [offers] * len(gaps), fluency)
        found = [list(one.edits) for one in sentences]
        for one in sentences:
            one.edits.clear()
        return found

    # The goal is log 19 = 2.94. The scores are -0.1, -1 + 2 and -4 + 5.89, and then the text is at 3.5.
    assert fillings() == [[Edit(2, 2, [5])], []]
    # They are now -0.1, 0 and -1.06. The text is then at 0.5, so the second sentence is edited too.
    assert fillings(style_weight=1) == [[Edit(2, 2, [4])], [Edit(2, 2, [4])]]

    def fluency(draft, edits):
        return np.array([{2: 18, 4: 0, 5: -2}[edit.filling[0]] for edit in edits])

    # The backbone turns 1 and 1.89 into 1 and 0.89. The first word, at -0.1, is not among the best two.
    assert fillings(fluency, reranked=2, max_edits=1, word_cost=9)[0] == [Edit(2, 2, [4])]
    assert fillings(fluency, reranked=3, max_edits=1, word_cost=9)[0] == [Edit(2, 2, [2])]
    assert fillings(fluency, fluency_weight=0) == fillings()
    assert log_odds(np.log([0.2, 0.3, 0.5]), 0) == pytest.approx(np.log(0.25))


def test_a_gap_s_context_is_blind_to_the_gap_and_to_padding():
    infiller = parts_of(config_of("style_editor"))[0].infiller.eval()
    ids = torch.tensor([[2, 3, 4, 5, 0], [2, 6, 7, 8, 5], [2, 3, 4, 6, 0]])
    gaps = Gaps(*torch.tensor([[0, 1, 2], [1, 1, 1], [3, 4, 3], [0, 0, 0]]))
    contexts = infiller.contexts(ids, ids > 0, gaps)
    assert_close(contexts[0], contexts[1])
    assert not torch.allclose(contexts[0], contexts[2])


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("editor")
    settings = {"data_loader.batch_sampler.batch_size": 32, "trainer.num_epochs": 8, "trainer.optimizer.lr": 0.02}
    gistnlp.train(tiny("style_editor", 64, 2000, validation_data_path=None, **settings), folder)
    return folder


@pytest.fixture(scope="module")
def editor(run):
    return Predictor.from_path(run)


@pytest.mark.parametrize("marker", ["occlusion", "counts"])
def test_it_learns_to_swap_the_sample_s_style_words(run, marker):
    train = read_lines(ROOT / "fixtures" / "reviews" / "train.jsonl")
    used = {
        label: {word for row in train if row["label"] == label for word in TOKENIZER.tokenize(row["text"])}
        for label in ("positive", "negative")
    }
    neutral = used["positive"] & used["negative"]
    predictions, right = Predictor.from_path(run, overrides={"model.marker": marker}).predict_batch_json(TEST), []
    for record, prediction in zip(TEST, predictions, strict=True):
        before, after = (set(TOKENIZER.tokenize(one["text"])) for one in (record, prediction))
        right.append(before & neutral <= after and after - neutral and after <= used[prediction["label"]])
    assert np.mean(list(map(bool, right))) > 0.8


PIECES = [
    "We hated",
    "the",
    "AWFUL",
    "rude",
    "Zoë",
    "3.50",
    "can't",
    ",",
    ".",
    "\n",
    " ",
    "  ",
    "-",
    "(",
    "😀",
    "\ud83d",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30), st.sampled_from([" ", ""]))
def test_the_edits_give_the_text_and_nothing_else_changes(editor, pieces, separator):
    text = separator.join(pieces)
    prediction, rebuilt = editor.predict_json({"text": text, "label": "negative"}), text
    for edit in reversed(prediction["edits"]):
        assert text[edit["start"] : edit["end"]] == edit["old"]
        rebuilt = rebuilt[: edit["start"]] + edit["new"] + rebuilt[edit["end"] :]
    assert rebuilt == prediction["text"]
    assert re.sub(r"[^\W\d]|[ ']", "", rebuilt) == re.sub(r"[^\W\d]|[ ']", "", text)
    assert rebuilt.count("Zoë") == text.count("Zoë")


def test_a_text_past_the_training_length_is_edited_to_its_end(editor):
    text = "Our waiter brought awful bread! " * 100
    prediction = editor.predict_json({"text": text, "label": "negative"})
    assert "awful" not in prediction["text"]
    assert prediction["text"].count("!") == 100


def test_settings_that_cannot_work_are_named(run):
    with pytest.raises(ConfigurationError, match="has no `detector`"):
        Predictor.from_path(run, overrides={"model.marker": "detector"})
    with pytest.raises(ConfigurationError, match="keep_text"):
        Predictor.from_path(run, overrides={"validation_dataset_reader.keep_text": False}).predict_json(TEST[0])


def with_backbone(folder):
    return tiny("pretrained/style_editor", records=16, **{"model.backbone.model_name": folder})


def test_the_backbone_is_frozen_and_stored_and_scores_as_transformers_does():
    shutil.copytree(folder_of("gpt2"), "gpt2")
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained("gpt2")
    network = transformers.AutoModelForCausalLM.from_pretrained("gpt2").eval()
    sentences = ["It is good.", "The oil was not ill at all."]
    rows = [torch.tensor([tokenizer(one).input_ids[:-1]]) for one in sentences]
    expected = [-network(ids, labels=ids).loss.item() for ids in rows]
    gistnlp.train(with_backbone("gpt2"), "run")
    shutil.rmtree("gpt2")
    backbone = load_archive("run").model.backbone
    assert backbone(sentences).tolist() == pytest.approx(expected, rel=1e-4)
    assert np.isfinite(backbone(["x" * 500, "\ud83d"])).all()


def test_the_backbone_changes_which_edits_are_made(run):
    predictor, other = Predictor.from_path(run), parts_of(with_backbone(folder_of("gpt2")))[0]
    plain = predictor.predict_batch_json(TEST[:10])
    predictor.model.backbone = other.backbone
    assert predictor.predict_batch_json(TEST[:10]) != plain


def test_an_encoder_is_refused_as_the_backbone():
    with pytest.raises(ConfigurationError, match="reads in both directions"):
        parts_of(with_backbone(folder_of("bert")))
