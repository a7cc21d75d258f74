import pytest

from gistnlp.metrics.answers import answer_scores, ranking_scores


@pytest.mark.parametrize(
    ("answer", "references", "em", "f1"),
    [
        ("The  U.S.", ["us"], 1, 1),
        ("the-end", ["end"], 0, 0),  # Punctuation goes before articles do.
        ("salt salt tin", ["wool", "salt tin tin rope"], 0, 4 / 7),
        ("", ["the"], 0, 0),
    ],
)
def test_answers_by_hand(answer, references, em, f1):
    assert answer_scores(answer, references) == pytest.approx({"em": em, "f1": f1})


def test_rankings_by_hand():
    expected = {"hit_1": 0, "hit_3": 1, "hit_5": 1, "precision_3": 1 / 3, "precision_5": 2 / 5}
    assert ranking_scores([3, 0, 1, 2], {0, 2}) == expected
    assert not any(ranking_scores([0], set()).values())
