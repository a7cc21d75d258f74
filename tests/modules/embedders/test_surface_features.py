import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gistnlp.modules.embedders.surface_features import SurfaceFeatures
from tests.support import text_batch

CORPUS = ["oil spill oil", "the oil", "spills 9 ,", "the"]
CONTENT = {"oil", "spill", "spills", "9"}


@given(
    st.lists(st.lists(st.sampled_from(["oil", "spill", "spills", "the", "9", ","]), max_size=8), min_size=1, max_size=3)
)
def test_features_against_plain_counting(texts):
    _, vocab, dataset = text_batch(CORPUS)
    embedder = SurfaceFeatures(vocab)
    embedder.initialize(dataset)
    found = embedder.embed(text_batch(texts, vocab)[0], "features")
    for row, words in enumerate(texts):
        pairs = list(zip([None, *words], [*words, None], strict=True))
        for position, word in enumerate(words):
            expected = [
                math.log(words.count(word)),
                math.log(sum(other.rstrip("s") == word.rstrip("s") for other in words)),
                *(math.log(pairs.count(pair)) * CONTENT.issuperset(pair) for pair in pairs[position : position + 2]),
                math.log(4 / (1 + sum(word in text.split() for text in CORPUS))) / 5,
                math.log(1 + position) / 3,
                math.log(1 + words.index(word)) / 3,
                *map(float, (words.index(word) == position, word in CONTENT, word == ",", word == "9")),
            ]
            assert found[row, position].tolist() == pytest.approx(expected, abs=1e-6)
