"""Static vectors, the features that use them, and the correction of typing mistakes."""

import dataclasses
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gistnlp import Gist
from gistnlp.documents import Document
from gistnlp.gist.scoring.evidence import FAST_FEATURE_COUNT, FEATURE_COUNT, fast_features, sentence_features
from gistnlp.gist.scoring.loading import bundled_fast
from gistnlp.gist.scoring.spelling import respelt
from gistnlp.gist.scoring.vectors import WordVectors
from gistnlp.language import ENGLISH
from tests.gist.scoring.support import PHRASES, TEXTS, context_of

TABLE = {"oil": [3, 0, 0], "spill": [0.6, 0.8, 0], "dog": [0, 0, 0.5], "red": [0, -1, 0], "ferri": [0, 1, 1]}
VECTORS = WordVectors.from_table(list(TABLE), np.array(list(TABLE.values()), float))
EXACT, SPELT, MEANT = range(FEATURE_COUNT, FEATURE_COUNT + 3)


def features_of(question, *texts):
    context = context_of(question, *texts)
    return fast_features(context, sentence_features(context), VECTORS)


def test_vectors_survive_a_file_and_an_unknown_stem_has_none(tmp_path):
    VECTORS.save("vectors.json")
    copy = WordVectors(json.loads((tmp_path / "vectors.json").read_text()))
    directions, weights = copy.lookup(["spill", "zebra", "oil"])
    assert directions == pytest.approx(np.array([[0.6, 0.8, 0], [0, 0, 0], [1, 0, 0]]), abs=0.01)
    assert weights.tolist() == [1, 0, 3]
    assert copy.of_text(["oil", "red", "red", "red", "red"]) == pytest.approx([0.6, -0.8, 0], abs=0.01)
    assert copy.of_text([]).tolist() == [0, 0, 0]


def test_a_term_is_matched_exactly_by_spelling_and_by_meaning():
    found = features_of("oil", "The oil. A spill. A dog. The oily one. It is.")
    assert found[:, EXACT] == pytest.approx([1, 0, 0, 0, 0])
    assert found[:, SPELT] == pytest.approx([1, 0, 0, (6 / 7 - 0.6) / 0.4, 0], abs=0.01)
    assert found[:, MEANT] == pytest.approx([1, (0.6 - 0.2) / 0.8, 0, 0, 0], abs=0.01)
    assert features_of("1984", "In 1985. In 1984.")[:, SPELT] == pytest.approx([0, 1])


@given(question=PHRASES, texts=TEXTS)
def test_the_match_of_meaning_is_each_terms_nearest_stem_in_the_sentence(question, texts):
    context, found = context_of(question, *texts), features_of(question, *texts)
    assert found.shape == (context.size, FAST_FEATURE_COUNT)
    assert np.isfinite(found).all()

    def nearness(one, other):
        return 1 if one == other else max(0, (VECTORS.of_text([one]) @ VECTORS.of_text([other]) - 0.2) / 0.8)

    sentences = [ENGLISH.stems(context.text_of(*place)) for place in context.places()]
    best = [[max((nearness(term, one) for one in own), default=0) for own in sentences] for term in context.terms]
    best = np.reshape(best, (len(context.terms), context.size))
    weights = [np.linalg.norm(TABLE[term]) if term in TABLE else 1.2 for term in context.terms]
    worth = weights * np.log((context.size + 1) / (best.sum(1) + 0.5))
    assert found[:, MEANT] == pytest.approx(worth @ best / (worth.sum() or 1), abs=0.02)


@pytest.mark.parametrize(
    ("question", "corrected"),
    [
        ("How long is the warrenty?", "How long is the warranty?"),
        ("Warantty of the batery", "Warantty of the battery"),
        ("replacment and replasemnt", "replacement and replacement"),
        ("Is the batter included?", "Is the batter included?"),
        ("Does it cover a bettery or a zattery?", "Does it cover a battery or a zattery?"),
        ("covar 12345 yeers", "cover 12345 years"),
        ("convers", "convers"),
    ],
)
def test_only_an_unknown_word_is_corrected_and_only_to_a_word_of_the_text(question, corrected):
    text = "The Warranty does cover replacement of the battery for 12346 years. It covers little."
    assert respelt(question, text, {"batter", "includ", "long", "conver", "convers"}.__contains__) == corrected


@given(st.text(max_size=40), st.text(max_size=80))
def test_known_words_are_never_changed(question, text):
    assert respelt(question, text, lambda stem: True) == question


def test_among_several_documents_a_title_counts_as_a_heading_does():
    texts = {
        "Ferry": "It left at noon.\n\n## Cargo\n\nIt held oil.",
        "Dog": "It left at six.",
        "": "A spill.",
    }
    titled = [dataclasses.replace(Document.from_text(text), title=title) for title, text in texts.items()]
    headed = [Document.from_text(f"# {title}\n\n{text}" if title else text) for title, text in texts.items()]
    found, wanted = (bundled_fast().score(one, "When did the ferry leave?") for one in (titled, headed))
    assert found[0].evidence[0] > 2 * found[1].evidence[0]
    for one, other in zip(found, wanted, strict=True):
        assert one.evidence[0] == pytest.approx(other.evidence[-len(one.evidence)], rel=0.25)


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("The ferry left at noon. The warranty covers the battery. It rained.", "What about the warrenty?"),
        ("".join(f"2024-05-01 10:00:{n:02} INFO worker {n} started\n" for n in range(9)), "When did worker 7 start?"),
    ],
)
def test_both_names_of_the_first_stage_score_alike(text, question):
    short, full = (Gist.load(name).score(text, question) for name in ("fast", "bundled:fast"))
    assert short == full
