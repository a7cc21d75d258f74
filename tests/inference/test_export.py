"""Exported detectors, against the archives that they come from."""

import pytest

from gistnlp import Gist
from gistnlp.models import BUNDLED_DETECTOR
from tests.support import ROOT

FERRY = (ROOT / "fixtures" / "texts" / "ferry.txt").read_text()
TEXTS = ["", "A", "“Don’t” pay $3.50 to İzmir’s well-known 北京大学 👩‍👧 \ud83d.", FERRY, FERRY * 3]


def assert_same_scores(first, second):
    for ours, theirs in zip(first.scored(TEXTS), second.scored(TEXTS), strict=True):
        assert (ours.tokens, ours.spans.tolist()) == (theirs.tokens, theirs.spans.tolist())
        assert ours.scores == pytest.approx(theirs.scores, abs=1e-4)


def test_the_bundled_file_is_the_bundled_archive():
    assert_same_scores(Gist.load(), Gist.load(BUNDLED_DETECTOR))
