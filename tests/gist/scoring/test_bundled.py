"""The bundled question-aware detector, as its users meet it."""

import json
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from tokenizers import Tokenizer

from gistnlp import Gist
from gistnlp.documents import Document
from gistnlp.errors import DataError
from gistnlp.gist.scoring.evidence import EvidenceScorer
from gistnlp.gist.scoring.loading import BUNDLED_FILES, FAST_FILE, bundled_detector, bundled_tokenizer
from gistnlp.paths import resolve
from tests.gist.scoring.support import LEASE, MANUAL, NEWS, PHRASES, TEXTS

gist = Gist.load()
FERRY = resolve("sample:texts/ferry.txt").read_text()


def test_both_stages_fit_in_32_megabytes():
    assert BUNDLED_FILES[True].stat().st_size + FAST_FILE.stat().st_size <= 32_000_000


@pytest.mark.parametrize("model", [None, "bundled:fast"])
@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Why did the boss quit?", "stepped down"),
        ("how many staff work there", "employs"),
        ("did revenue go down", "Sales fell"),
        ("how long is the warrenty", "two years"),
        ("can I get a refund", "money back"),
    ],
)
def test_a_question_needs_none_of_the_answers_words(model, question, answer):
    text = NEWS if answer in NEWS else MANUAL
    best = max(Gist.load(model).score(text, question)["sentences"], key=lambda sentence: sentence["score"])
    assert answer in text[best["start"] : best["end"]]


def test_a_mistyped_name_of_a_bundled_model_gets_the_right_one():
    with pytest.raises(DataError, match="bundled:fast"):
        Gist.load("bundled:fats")


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Who pays for repairs?", "landlord"),
        ("How much is the fee for late rent?", "25"),
        ("When is the deposit returned?", "three"),
        ("how much notice to end the lease", "sixty"),
    ],
)
def test_the_answer_is_kept_and_scores_above_the_words_of_the_question(question, answer):
    assert answer in gist.compress(LEASE, question=question, words=15)
    tokens = gist.score(LEASE, question)["tokens"]
    score = max(token["score"] for token in tokens if token["text"] == answer)
    assert all(token["score"] < score for token in tokens if token["text"] in question.split()[2:])


def test_one_budget_goes_to_the_document_that_answers():
    picked = gist.select([FERRY, LEASE], question="Who pays for repairs to the roof?", tokens=18)
    assert picked.documents == ["", "The landlord pays for repairs to the roof, the boiler and the plumbing."]
    assert picked.size == len(Tokenizer.from_str(bundled_tokenizer()).encode(picked.text, add_special_tokens=False))


def test_a_threshold_keeps_nothing_where_nothing_answers():
    assert "landlord" in gist.compress(LEASE, question="Who pays for repairs?", threshold=0.1)
    assert gist.compress(LEASE, question="Which team won the world cup in 1966?", threshold=0.1) == ""


@settings(max_examples=15)
@given(question=PHRASES, texts=TEXTS)
def test_scores_are_probabilities_and_no_word_is_above_its_sentence(question, texts):
    for scored in gist.scored(texts, question):
        assert len(scored.sentence_scores) == len(scored.sentences)
        for (first, last), score in zip(scored.token_ranges(scored.sentences), scored.sentence_scores, strict=True):
            assert 0 <= scored.scores[first:last].min() <= scored.scores[first:last].max() <= score <= 1


def test_a_long_text_is_read_only_where_its_priors_are_highest():
    bundled, windows = bundled_detector(True), []

    def counting(inputs):
        windows.append(len(inputs["ids"]) * (inputs["ids"].shape[1] > 1))
        return bundled._network(inputs)

    documents = [Document.from_text(f"Ship {number} left port at noon.") for number in range(29)]
    documents.insert(20, Document.from_text("The landlord pays for repairs."))
    part, whole = (
        np.concatenate([one.evidence for one in scorer.score(documents, "Who pays for repairs?")])
        for scorer in (
            EvidenceScorer(bundled.encoder, counting, least_read=3, share_read=0.1),
            EvidenceScorer(bundled.encoder, bundled._network, least_read=1, share_read=1),
        )
    )
    assert (sum(windows), part.argmax(), np.isclose(part, whole, rtol=1e-4, atol=0).sum()) == (6, 20, 6)


def test_an_empty_question_is_none_and_a_very_long_one_is_refused():
    assert gist.compress(FERRY, question=" \n", words=30) == gist.compress(FERRY, words=30)
    with pytest.raises(DataError, match="201 words, and the limit is 200"):
        gist.compress(FERRY, question="why " * 201, words=30)
    with pytest.raises(DataError, match="5,000 characters"):
        gist.compress(FERRY, question="x" * 5000, words=30)


@pytest.mark.parametrize(
    ("question", "is_foreign"),
    [
        ("Wer bezahlt die Reparaturen?", True),
        ("Qui paie les réparations ?", True),
        ("¿Quién paga?", True),
        ("Кто платит за ремонт?", True),
        ("谁支付维修费", True),
        ("Who wrote La Vie en rose?", False),
        ("Las Vegas Los Angeles distance", False),
        ("de facto meaning", False),
        ("What does 谁支付维修费用的意思是什么呢 mean?", False),
        ("boiler", False),
    ],
)
def test_a_question_in_another_language_gets_a_warning(question, is_foreign, caplog):
    gist.score(LEASE, question)
    assert ("question does not look like English" in caplog.text) == is_foreign


def test_it_pickles():
    copy = Gist(pickle.loads(pickle.dumps(bundled_detector(True))))
    assert copy.score(LEASE, "Are dogs allowed?") == gist.score(LEASE, "Are dogs allowed?")


def test_records_bring_their_own_question_and_documents(command, tmp_path):
    records = [{"id": 1, "question": "Are dogs allowed?", "documents": [FERRY, LEASE], "tag": "x"}]
    (tmp_path / "in.jsonl").write_text(json.dumps(records[0]))
    status, output, _ = command("compress", "in.jsonl", "--words", 7, "--format", "json")
    found = json.loads(output)
    assert (status, found["text"], found["tag"]) == (0, "Cats are allowed, but dogs are not.", "x")
    assert [LEASE[span["start"] : span["end"]] for span in found["spans"]] == [found["text"]]
