import itertools

import pytest
import torch
from torch.testing import assert_close

from gistnlp import Predictor
from gistnlp.data import Dataset, Row
from gistnlp.testing import ensure_model_can_train_save_and_load
from tests.support import tiny
from tests.systems import config_of, parts_of

PASSAGE = "Its chief  export is sea salt. Ashby was founded in 1740."


def batch_of(model, reader, *records):
    rows = [reader.parse(Row({"question": "What is sold?"} | record, "")) for record in records]
    return Dataset.from_records(reader, rows, "evaluate").batcher(model.vocab)(range(len(rows)))


def test_the_loss_the_answer_and_the_gist_by_hand():
    model, _, dataset = parts_of(config_of("bidaf", **{"model.gist": {"source": "uniform", "lambda": 0.25}}))
    records = [{"passage": PASSAGE, "answers": "sea salt"}, {"passage": "Tin " * 20, "answers": "wool"}]
    batch = batch_of(model, dataset.reader, *records)
    outputs = model(**batch)
    starts, ends = outputs["spans"][0, :, :13]
    assert_close(outputs["loss"], -(starts[4] * ends[5]).log())
    first, last = max(itertools.combinations_with_replacement(range(13), 2), key=lambda at: starts[at[0]] * ends[at[1]])
    offsets, found = dataset.reader.tokenizer.spans(PASSAGE), model.explain(outputs, batch)[0]
    assert found["answer"] == PASSAGE[offsets[first][0] : offsets[last][1]] == PASSAGE[found["start"] : found["end"]]
    assert found["weights"] == pytest.approx([1 / 13] * 13)
    model.gist = None
    assert_close(torch.stack([starts, ends]), 0.75 * model(**batch)["spans"][0, :, :13] + 0.25 / 13)


def test_it_learns_the_sample():
    config = tiny("bidaf", 32, 240, **{"trainer.num_epochs": 4, "trainer.optimizer.lr": 0.02})
    assert ensure_model_can_train_save_and_load(config, "run")["best_validation_em"] > 0.9
    predictor = Predictor.from_path("run", "reading_comprehension")
    assert predictor.predict_json({"question": "When was Ashby founded?", "passage": PASSAGE})["answer"] == "1740"
    assert predictor.predict_json({"question": "When?", "passage": " "}) == {
        "answer": "",
        "score": 0,
        "start": 0,
        "end": 0,
    }
