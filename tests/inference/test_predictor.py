from pathlib import Path

from gistnlp import Predictor
from tests.support import ROOT, dialogue, serving, write_lines

STYLE_MODEL = ROOT / "tests" / "released" / "1" / "arae.tar.gz"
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


def test_a_table_by_url_with_bad_rows_keeps_them_in_place():
    Path("in.csv").write_text("id,text,label\n1,good soup,positive\n2,a,b,c\n3,cold soup,pirate\n4,bad,negative\n")
    predictor = Predictor.from_path(STYLE_MODEL)
    with serving(Path.cwd()) as url:
        rows = list(predictor.predict_file(f"{url}/in.csv", skip_errors=True))
    assert [(row.get("id"), "error" in row) for row in rows] == [("1", False), (None, True), ("3", True), ("4", False)]
    assert "'pirate' did not occur in training" in rows[2]["error"]


def test_a_bad_file_in_a_folder_keeps_its_row(trained):
    Path("calls").mkdir()
    for name, text in {"a.txt": "Nobody speaks here.", "b.txt": "A: is it red"}.items():
        Path("calls", name).write_text(text)
    rows = Predictor.from_path(trained).predict_file("calls", skip_errors=True)
    assert [(row["id"], "error" in row) for row in rows] == [("a.txt", True), ("b.txt", False)]


def test_a_style_that_comes_from_a_files_name_is_explained(command):
    Path("notes.txt").write_text("good soup\n")
    status, _, errors = command("predict", STYLE_MODEL, "notes.txt")
    assert (status, "take their style from its name. Name it STYLE.txt" in errors) == (2, True)
