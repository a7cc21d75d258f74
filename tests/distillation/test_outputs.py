"""A generator's outputs as a student's targets."""

import pytest

from gistnlp import Predictor
from gistnlp.distillation import distill
from gistnlp.errors import ConfigurationError
from tests.support import DIALOGUES, ROOT, read_lines, write_lines

RELEASED = ROOT / "tests" / "released" / "1"


def test_a_dialogue_keeps_its_descriptions_and_gains_the_teachers(trained, command):
    records = read_lines(DIALOGUES / "dev.jsonl")[:5]
    records[1] = {"turns": records[1]["turns"], "Descriptions": "Mine.", "note": "kept"}
    del records[2]["descriptions"]
    status, _, errors = command(
        "distill", f"outputs:{trained}", write_lines("in.jsonl", records), "--output-file", "out"
    )
    assert status == 0, errors
    said = [one["description"] for one in Predictor.from_path(trained).predict_batch_json(records)]
    found = read_lines("out")
    assert found[1] == {"turns": records[1]["turns"], "note": "kept", "descriptions": ["Mine.", said[1]]}
    assert found[2]["descriptions"] == [said[2]]
    assert found[0]["descriptions"] == [*records[0]["descriptions"], said[0]]
    distill([f"outputs:{trained}"], "out", "again")
    assert read_lines("again")[2]["descriptions"] == [said[2]] * 2


def test_what_was_cut_is_said_once_for_the_whole_file(trained, command):
    records = [{"turns": [{"text": "a dog " * 1001}]}] * 2 + [{"turns": [{"text": "a dog"}]}] * 40
    given = write_lines("in.jsonl", records[1:] + records[:1])
    errors = command("distill", f"outputs:{trained}", given, "--output-file", "out")[2]
    assert [line for line in errors.splitlines() if " cut " in line] == [
        "out: 42 records; dialogue cut to 2000 tokens (2)."
    ]


def test_a_summary_is_replaced():
    teacher, record = RELEASED / "teacher_coverage.tar.gz", {"text": "The ferry sank at noon.", "summary": "Mine."}
    distill([f"outputs:{teacher}"], write_lines("in.jsonl", [record]), "out")
    (said,) = Predictor.from_path(teacher).predict_json(record).values()
    assert read_lines("out") == [record | {"summary": said}]


@pytest.mark.parametrize(
    ("teachers", "message"),
    [
        ([f"outputs:{RELEASED / 'tagger.tar.gz'}"], "generates no text"),
        ([f"outputs:{RELEASED / 'pgn.tar.gz'}", "summary_overlap"], "no other teacher"),
        ([f"outputs:{RELEASED / 'teacher_coverage.tar.gz'}"] * 2, "give one teacher"),
        (["outputs:"], "needs an archive"),
    ],
)
def test_mistakes(teachers, message):
    with pytest.raises(ConfigurationError, match=message):
        distill(teachers, write_lines("in.jsonl", [{"text": "A."}]), "out")
