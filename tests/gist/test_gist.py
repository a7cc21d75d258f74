import random
import re
import statistics

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from gistnlp import Gist
from gistnlp.data.tokenizers.tokenizer import SpacyTokenizer, WordTokenizer
from gistnlp.documents import Document
from gistnlp.errors import ConfigurationError, DataError
from gistnlp.gist import CutOptions, ScoredTokens, key_phrases
from gistnlp.gist.scoring.scored_text import ScoredText
from gistnlp.gist.selection.result import select
from gistnlp.models.detectors.gist_sources import BUNDLED_DETECTOR
from tests.support import ROOT

FERRY = (ROOT / "fixtures" / "texts" / "ferry.txt").read_text()
ODD = "Order AB-1234 costs $3.50 at https://example.com/a?b=1 for 北京大学 👩‍👩‍👧 today."
PIECES = [
    "Ferry",
    "not",
    "don't",
    "the",
    "harbour,",
    "sank.",
    "$3.50",
    "北京。",
    "👩‍👩‍👧",
    "a-b",
    "\n",
    "\n\n",
    "\u200b",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=30).map(" ".join)
UNITS = ["auto", "sentence", "word"]


@pytest.fixture(scope="module")
def gist():
    return Gist.load()


def scored(text, **scores):
    """A text in which each token scores 1, unless it is named."""
    tokenizer = WordTokenizer(split_compounds=True)
    tokens = tokenizer.tokenize(text)
    return ScoredText(
        Document.from_text(text),
        ScoredTokens(tokens, np.array(tokenizer.spans(text)), np.array([scores.get(one, 1.0) for one in tokens])),
    )


def shortened(text, budget, unit="auto", keep=(), **scores):
    return select([scored(text, **scores)], CutOptions(words=budget, unit=unit, keep=keep)).text


def test_the_bundled_detector_is_small_and_finds_the_topic(gist):
    assert BUNDLED_DETECTOR.stat().st_size < 10_000_000
    assert "electric ferries" in gist.keywords(FERRY, top=3)
    assert re.search("electric ferr(y|ies)", gist.compress(FERRY, words=30))


def test_raw_and_tokenised_text_score_alike(gist):
    raw, tokenised = (
        gist.score(text)["tokens"] for text in (FERRY, " ".join(SpacyTokenizer().tokenize(FERRY)).lower())
    )
    assert [token["score"] for token in raw] == [token["score"] for token in tokenised]


@given(text=TEXTS)
def test_offsets_and_sentence_scores(gist, text):
    result = gist.score(Document.from_text(text, input_format="text"))
    assert all(text[token["start"] : token["end"]] == token["text"] for token in result["tokens"])
    assert sum(token["score"] for token in result["tokens"]) == pytest.approx(len(result["tokens"]), abs=1e-3)
    for sentence in result["sentences"]:
        inside = [token["score"] for token in result["tokens"] if sentence["start"] <= token["start"] < sentence["end"]]
        assert sentence["score"] == pytest.approx(statistics.fmean(inside or [0]), abs=1e-4)


@given(text=TEXTS, budget=st.integers(0, 30), unit=st.sampled_from(UNITS))
def test_the_budget_is_a_ceiling_and_words_stay_whole_and_in_order(gist, text, budget, unit):
    words, original = gist.compress(text, words=budget, unit=unit).replace("…", "").split(), iter(text.split())
    assert len(words) <= budget
    assert all(word in original for word in words)


@pytest.mark.parametrize("unit", UNITS)
def test_ratios_and_empty_text(gist, unit):
    fifty = " ".join(FERRY.split()[:50])
    assert 0 < len(gist.compress(fifty, ratio=0.5, unit=unit).split()) <= 25
    assert gist.compress(ODD, ratio=1, unit=unit) == ODD
    assert gist.compress(" \n", ratio=0.5, unit=unit) == ""
    assert (gist.score(""), gist.keywords("")) == ({"tokens": [], "sentences": []}, [])


@pytest.mark.parametrize("budget", [3, 8, 15, 40, 80])
def test_the_default_fills_a_budget(gist, budget):
    assert 0.6 * budget <= len(gist.compress(FERRY, words=budget).split()) <= budget


def test_sentences_are_chosen_without_repeats_and_keep_their_breaks():
    text = "Oil hit shore. Oil hit shore. Nobody came.\n\nBirds fled inland."
    assert shortened(text, 7, oil=9, birds=5) == "Oil hit shore.\n\n…\n\nBirds fled inland."


def test_part_of_a_sentence_follows_its_clauses():
    text = "After the long storm, the tanker spilled its oil, which nobody had expected. It rained."
    assert shortened(text, 6, tanker=9, oil=9) == "…the tanker spilled its oil,…"
    assert shortened(text, 6, "sentence", tanker=9, oil=9) == "It rained."


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize("budget", range(1, 7))
@pytest.mark.parametrize(
    ("text", "negation"),
    [
        ("Do not restart the server today.", "not"),
        ("Don’t restart the server today.", "Don’t"),
        ("Never, ever restart the server.", "Never,"),
    ],
)
def test_a_kept_word_keeps_its_negation(text, negation, budget, unit):
    words = shortened(text, budget, unit, restart=5, server=9).replace("…", "").split()
    assert not re.search("restart|server", " ".join(words)) or {negation, "restart"} <= set(words)


def test_a_negation_ends_with_its_clause():
    assert shortened("Do not wait, but call support. Then rest.", 2, "word", support=9, rest=9) == "support. rest."


@pytest.mark.parametrize("unit", UNITS)
def test_a_span_to_keep_brings_its_clause(gist, unit):
    assert ODD in gist.compress(f"{FERRY} {ODD}", words=15, unit=unit, keep=r"AB-\d")
    with pytest.raises(ConfigurationError, match="exceeds the budget of 0"):
        gist.compress(ODD, words=0, unit=unit, keep="AB")


def test_spans_to_keep_among_single_words(gist):
    assert "AB-1234" in gist.compress(f"{FERRY} {ODD}", words=5, unit="word", keep=r"AB-\d").split()
    with pytest.raises(ConfigurationError, match=r"take 3 words.*exceeds the budget of 2"):
        gist.compress(ODD, words=2, unit="word", keep=["AB-1234 costs", re.compile("today")])


def test_a_key_sentence_is_found_anywhere_in_a_long_text(gist):
    filler = ["It was then that they all went on as before.", "There was not much more to say about it.", "So it goes."]
    sentences = random.Random(0).choices(filler, k=400)
    key = "A tanker spilled crude oil into the harbour, and the oil spill killed seabirds."
    scores = []
    for place in (60, 175, 290, 400):
        text = " ".join([*sentences[:place], key, *sentences[place:]])
        assert gist.compress(text, words=len(key.split())) == key
        scores.append(gist.score(text)["sentences"][place]["score"])
    assert max(scores) < 1.5 * min(scores)


def test_keywords_have_no_repeats_and_keep_their_spelling():
    text = "Crude  Oil hit the well-known port. The crude oil and the oil in ports. Gulls\n\nTerns"
    found = key_phrases.keywords(scored(text, crude=9, oil=9, port=3, known=3, gulls=2, terns=1.5), 9)
    assert found == ["Crude Oil", "well-known port", "Gulls", "Terns"]


@pytest.mark.parametrize(
    ("text", "warned"),
    [
        ("市议会周二投票决定更换渡轮。", False),
        ("Maktaba ya mji itafungwa mwezi wa tatu kwa sababu paa lake limekuwa likivuja kwa miaka miwili. " * 2, True),
        ("El consejo del puerto votó el martes a favor de cambiar los dos barcos de la isla por otros nuevos.", False),
        (FERRY, False),
        (ODD, False),
    ],
    ids=range(5),
)
def test_a_language_without_rules_gets_a_warning(text, warned, caplog):
    Gist.load().score(text)
    assert ("English" in caplog.text) == warned


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"words": 1, "ratio": 1},
        {"ratio": 50},
        {"words": -1},
        {"words": 1, "unit": "line"},
        {"words": 1, "keep": "("},
    ],
)
def test_wrong_settings(gist, settings):
    with pytest.raises(ConfigurationError):
        gist.compress(FERRY, **settings)


def test_wrong_input_and_wrong_model(gist, trained, monkeypatch):
    monkeypatch.setattr("gistnlp.documents.format.MAX_CHARACTERS", 10)
    for text in (None, FERRY):
        with pytest.raises(DataError):
            gist.score(text)
    with pytest.raises(ConfigurationError, match="needs a gist_detector"):
        Gist.load(trained)


def test_the_spacy_component(gist):
    nlp = spacy.blank("en")
    nlp.add_pipe("gist", config={"keywords": 3})
    doc, expected = nlp(FERRY), [token["score"] for token in gist.score(FERRY)["tokens"][:4]]
    assert [token._.gist for token in doc[:4]] == pytest.approx(expected, abs=1e-5)
    assert doc[:4]._.gist == pytest.approx(sum(expected) / 4, abs=1e-5)
    assert (doc._.gist_keywords, nlp("")._.gist_keywords) == (gist.keywords(FERRY, 3), [])


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_other_line_endings_give_the_same_sentences_and_paragraphs(ending):
    gist = Gist.load()
    text = "Ferry plans\n\nThe council chose electric ferries\n\nIt is so\n\nThe ferries cut the council's fuel costs"
    short = gist.compress(text, words=13)
    assert "\n\n" in short
    assert gist.compress(text.replace("\n", ending), words=13).splitlines() == short.splitlines()
