import pytest
from rouge_score import rouge_scorer

from gistnlp.metrics.rouge import RougeScorer


def test_lsum_works_sentence_by_sentence():
    scores = RougeScorer().score(["Dogs bark. Cats didn't purr."], [["cats did n't purr .\ndogs bark ."]])
    assert scores == pytest.approx({"rouge_1": 1, "rouge_2": 5 / 6, "rouge_lsum": 1})


def test_scores_are_the_librarys_own_with_stemming():
    output, reference = "the ferries were running late\nfares fell", "a ferry runs late\nthe fares are falling"
    expected = rouge_scorer.RougeScorer(["rouge1", "rouge2", "rougeLsum"], use_stemmer=True).score(reference, output)
    halves = [score.fmeasure / 2 for score in expected.values()]
    assert list(RougeScorer().score([output, ""], [[reference], [reference]]).values()) == pytest.approx(halves)


@pytest.mark.parametrize(
    ("output", "reference", "shared"),
    [
        ("Паром опоздал на час", "паром пришёл на час", 3 / 4),
        ("नाव देर से आई", "नाव जल्दी से आई", 3 / 4),  # Vowel signs are part of a word.
        ("渡轮晚点", "渡轮准点", 3 / 4),
        ("ferries は遅い", "ferry は早い", 3 / 4),
    ],
)
def test_words_of_other_scripts_count(output, reference, shared):
    assert RougeScorer().score([output], [[reference]])["rouge_1"] == pytest.approx(shared)
    assert set(RougeScorer().score([output], [[output]]).values()) == {1}
