"""What every detector that reads a question must do once it has learnt the sample."""

import numpy as np
import pytest

from gistnlp import Gist, Predictor

TOWNS = [f"{town} is a town. {town} was founded in 1700. Its chief export is wool." for town in ("Elmby", "Oakby")]
EXPORTS = "What does Oakby export?"


def assert_every_way_to_run_it_agrees(tolerances):
    """The folder `run` finds the answer, and each path's `Gist` gives the same scores within its tolerance."""
    predicted = Predictor.from_path("run").predict_json({"question": EXPORTS, "documents": TOWNS})["sentences"]
    best = max(predicted, key=lambda sentence: sentence["score"])
    assert (best["document"], TOWNS[1][best["start"] : best["end"]]) == (1, "Its chief export is wool.")
    for path, tolerance in tolerances.items():
        found = np.concatenate([one.evidence for one in Gist.load(path).scored(TOWNS, EXPORTS)])
        assert found == pytest.approx([sentence["score"] for sentence in predicted], abs=tolerance)
