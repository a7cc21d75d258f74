from gistnlp import Predictor
from tests.support import dialogue, write_lines

SIZES = [9, 1, 7, 3, 8, 2, 6, 4]
RECORDS = [{"id": n} | dialogue("it " * size, ["red", "black"][n % 2]) for n, size in enumerate(SIZES)]


def test_a_file_is_batched_by_length_and_answered_in_order(trained):
    predictor, widths = Predictor.from_path(trained, cuda_device=-1), []
    alone = list(map(predictor.predict_json, RECORDS))
    predictor.model.register_forward_pre_hook(
        lambda _, __, batch: widths.append(batch["source"].mask.sum(1).tolist()), with_kwargs=True
    )
    assert list(predictor.predict_file(write_lines("in.jsonl", RECORDS), batch_size=3)) == alone
    assert widths == [[2, 3, 4], [5, 7, 8], [9, 10]]
