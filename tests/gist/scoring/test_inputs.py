"""The features and the windows that the question-aware detector reads."""

import math

import numpy as np
import pytest
from hypothesis import given

from gistnlp.gist.scoring.evidence import FIRST_OWNER, QUESTION_OWNER, WindowEncoder, network_inputs, sentence_features
from gistnlp.gist.scoring.loading import bundled_detector
from gistnlp.language import ENGLISH
from tests.gist.scoring.support import PHRASES, TEXTS, context_of

COVERAGE = {"own": 2, "previous": 3, "next": 4, "document": 8, "heading": 9}
PHRASE = 28


@pytest.fixture(scope="module")
def encoder():
    bundled = bundled_detector(True).encoder
    return WindowEncoder(bundled.description, bundled.max_length)


@given(question=PHRASES, texts=TEXTS)
def test_coverage_is_the_rarity_of_the_terms_that_a_stretch_holds(question, texts):
    context = context_of(question, *texts)
    features, places = sentence_features(context), context.places()
    stems = [set(ENGLISH.stems(context.text_of(*place))) for place in places]
    rarity = {
        term: math.log((len(stems) + 1) / (sum(term in own for own in stems) + 0.5)) for term in ENGLISH.stems(question)
    }
    assert np.isfinite(features).all()
    for number, (document, _) in enumerate(places):
        same = [other for other, place in enumerate(places) if place[0] == document]
        stretches = {"own": [number], "previous": [number - 1], "next": [number + 1], "document": same}
        for name, members in stretches.items():
            held = set().union(*(stems[other] for other in members if other in same))
            expected = sum(rarity.get(term, 0) for term in held) / (sum(rarity.values()) or 1)
            assert features[number, COVERAGE[name]] == pytest.approx(expected, abs=1e-5), name


def test_a_sentence_knows_its_heading_and_the_phrases_that_it_shares():
    text = "# Pets\n\nCats may stay.\n\n# Late rent\n\nA fee applies. Late rent costs more. Rent is late."
    features = sentence_features(context_of("late rent", text))
    assert features[:, COVERAGE["heading"]].tolist() == [0, 0, 0, 1, 1, 1]
    assert features[:, PHRASE].tolist() == [0, 0, 1, 0, 1, 0]


@given(question=PHRASES, texts=TEXTS)
def test_windows_hold_each_sentence_once_as_the_tokenizer_splits_it(encoder, question, texts):
    context = context_of(question, *texts)
    roomy = WindowEncoder.__new__(WindowEncoder)
    vars(roomy).update(vars(encoder), max_length=2000)
    found = []
    for number, window in enumerate(roomy.encode(context, sentence_features(context), range(context.window_count))):
        ids, _, owners = window.subwords
        starts = roomy.starts(context, number, window)
        found += [(ids[own].tolist(), starts[own].tolist()) for own in owners == np.unique(owners)[2:, None]]
        assert (ids == ids[-1]).sum() == 2  # A typed [SEP] is text.
    expected = []
    for document, span in context.places():
        text = context.text_of(document, span).replace("\ud83d", "\ufffd")
        encoding = encoder.tokenizer.encode(text, add_special_tokens=False)
        expected.append((encoding.ids, [span[0] + start for start, _ in encoding.offsets]))
    assert found == expected


def test_shared_words_are_marked_by_their_stems_and_rarer_ones_higher(encoder):
    context = context_of("Do ferries carry cats or zebras?", "The ferry has a cat. The ferry left. A ferry sank.")
    (window,) = encoder.encode(context, sentence_features(context), [0])
    kinds = {}
    for subword, kind, owner in window.subwords.T.tolist():
        kinds[encoder.tokenizer.id_to_token(subword), owner == QUESTION_OWNER] = kind
    assert 0 == kinds["the", False] == kinds["left", False] < kinds["ferry", False] < kinds["cat", False]
    assert kinds["cat", False] < kinds["ferries", True] < kinds["cats", True] < kinds["zebra", True]
    assert ("?", True) not in kinds


def test_a_long_question_and_a_long_sentence_are_cut_to_the_window(encoder):
    context = context_of("why " * 150, "zqxjvk " * 5000 + "end.", "x" * 100_000)
    windows = list(encoder.encode(context, sentence_features(context), range(context.window_count)))
    assert windows[0].subwords.shape[1] == encoder.max_length
    assert (windows[0].subwords[2] == QUESTION_OWNER).sum() == encoder.max_length // 4 + 2
    owners = network_inputs(windows)["owners"]
    assert np.unique(owners[owners >= FIRST_OWNER]).tolist() == [FIRST_OWNER + row for row in range(context.size)]
