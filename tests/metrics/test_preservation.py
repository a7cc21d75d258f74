import math

import numpy as np
import pytest
import spacy

from gistnlp.metrics.preservation import bleu, cosine, entity


def test_bleu_by_hand_whatever_the_case_and_spacing():
    assert bleu(["It isn't good, sadly."], [["it is n't good , sadly ."]])[0] == pytest.approx(1)
    score, signature = bleu(["a b c d e", "p q r s"], [["a b c d x"], ["z z z z", "p q r s"]])
    assert score == pytest.approx((8 / 9 * 6 / 7 * 4 / 5 * 2 / 3) ** 0.25)
    assert "nrefs:var" in signature


def test_cosine_by_hand():
    vectors = {"a": np.array([1.0, 0]), "b": np.array([0, 1.0]), "the": np.array([1.0, 0])}
    # [.5 .5 0 0 1 1] against [1 0 1 0 1 0]; a text of unknown words counts as "the".
    expected = 1.5 / math.sqrt(2.5 * 3)
    assert cosine([("A b zork", "a"), ("zork", "a")], vectors) == pytest.approx((expected + 1) / 2)


def test_entity_is_the_recall_of_distinct_nouns():
    tagger = spacy.blank("en")
    tagger.add_pipe("attribute_ruler").add([[{"ORTH": {"IN": ["soup", "cook", "rice"]}}]], {"POS": "NOUN"})
    pairs = [("Soup, soup and a cook", "bad soup and rice"), ("rice", "rice"), ("so good", "soup")]
    assert entity(pairs, tagger) == (1 / 2 + 1) / 2
    assert entity(pairs[2:], tagger) is None
