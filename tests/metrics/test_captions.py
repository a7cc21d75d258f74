import math
import shutil
from pathlib import Path

import pytest

from gistnlp.metrics.captions import CaptionScorer

OUTPUTS = ["A cat sat on mats.", "dogs run very far away"]
REFERENCES = [["a cat sat on rugs", "the cat"], ["Dogs run\nvery ||| far away!"]]


def test_scores_by_hand():
    scores = CaptionScorer().score(OUTPUTS, REFERENCES)
    precisions = [9 / 10, 7 / 8, 5 / 6, 3 / 4]
    for order in range(1, 5):
        assert scores[f"bleu_{order}"] == pytest.approx(math.prod(precisions[:order]) ** (1 / order))
    assert scores["rouge_l"] == pytest.approx((0.8 + 1) / 2)
    # Every n-gram has the same rarity, so similarities are plain cosines, damped by the difference in length.
    first = (4 / 5 + 3 / 4 + 2 / 3 + 1 / 2 + math.exp(-9 / 72) / math.sqrt(10)) / 4 / 2
    assert scores["cider"] == pytest.approx(10 * (first + 1) / 2)


def test_a_corpus_of_one_gets_a_warning(caplog):
    assert CaptionScorer().score(["a"], [["a"]])["cider"] == 0
    assert "one record" in caplog.text


def test_empty_outputs_score_zero():
    assert max(CaptionScorer().score(["", ""], REFERENCES).values()) == pytest.approx(0, abs=1e-6)


@pytest.mark.skipif(not shutil.which("java"), reason="METEOR needs Java")
def test_meteor_by_hand_in_a_comma_locale(monkeypatch):
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-Duser.language=de -Duser.country=DE")
    scores = CaptionScorer().slow_score(["zab zeb zib zob", "kex kix"], [["qix", "zab zeb\n||| zib qux"], ["kex kix"]])
    # Five of six words match on each side. A perfect output counts no chunk, so there is one in five matches.
    assert scores == {"meteor": pytest.approx(5 / 6 * (1 - 0.6 * (1 / 5) ** 0.2))}


@pytest.mark.skipif(not shutil.which("java"), reason="METEOR needs Java")
def test_meteor_finds_the_paraphrases_that_its_whole_table_has(monkeypatch):
    pairs = [
        ("we don't know a lot of people in the u.s. today", "we do not know many people in the united states now"),
        ("it is a matter of urgency in the long-term", "this is urgent in the long run"),
    ]
    outputs, references = [output for output, _ in pairs], [[reference] for _, reference in pairs]
    found = CaptionScorer().slow_score(outputs, references)["meteor"]
    assert found == pytest.approx(0.404147, abs=1e-6)  # From meteor-1.5.jar with `-l en -norm`, on the same tokens.
    monkeypatch.setattr("gistnlp.metrics.meteor._usable_paraphrases", lambda *_: [])
    assert CaptionScorer().slow_score(outputs, references)["meteor"] < found - 0.05


@pytest.mark.parametrize(("script", "cause"), [(None, "needs Java"), ("echo no heap >&2; exit 1", "no heap")])
def test_meteor_is_left_out_with_a_reason(script, cause, monkeypatch, caplog, tmp_path):
    if script:
        Path("java").write_text(f"#!/bin/sh\n{script}\n")
        Path("java").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert CaptionScorer().slow_score(OUTPUTS, REFERENCES) == {}
    assert cause in caplog.text
