import pytest
from hypothesis import given
from hypothesis import strategies as st

from gistnlp.data.tag_schemes import spans
from gistnlp.metrics.spans import span_scores


@given(st.lists(st.tuples(st.sampled_from("XYO"), st.integers(1, 3))), st.sampled_from(["BIIB", "BILU", "BMES"]))
def test_spans_are_found_again_in_every_encoding(chunks, letters):
    tags, expected = [], set()
    for kind, length in chunks:
        prefixes = letters[3] if length == 1 else letters[0] + letters[1] * (length - 2) + letters[2]
        expected |= {(kind, len(tags), len(tags) + length - 1)} if kind != "O" else set()
        tags += [f"{prefix}-{kind}" if kind != "O" else "O" for prefix in prefixes]
    assert spans(tags) == expected


def test_scores_by_hand():
    scores = span_scores([(["I-X", "I-X", "I-Y", "O", "I-X"], ["B-X", "I-X", "B-Y", "I-Y", "O"])], by_kind=True)
    expected = {"precision-overall": 1 / 3, "recall-overall": 1 / 2, "f1-measure-overall": 0.4, "recall-X": 1}
    assert {name: scores[name] for name in expected} == pytest.approx(expected)
