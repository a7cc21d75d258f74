import csv
import json
from pathlib import Path

import pytest

from tests.support import read_lines, write_lines

SHEET = ("ratings", "sheet", "in.jsonl", "one.jsonl", "two.jsonl", "--output-file", "sheet.csv", "--key", "key.jsonl")
SCORE = ("ratings", "score", "--key", "key.jsonl", "--output-file", "means.json")


@pytest.fixture
def rows(command):
    """The header and rows of a sheet in which system `one` writes formulas, and `two` dates."""
    write_lines("in.jsonl", [{"id": n, "text": f"@text\n{n}", "label": int(n > 2)} for n in range(20)])
    for name, text in (("one", "=1+1"), ("two", "1/2")):
        write_lines(f"{name}.jsonl", [{"id": n, "text": text, "label": int(n <= 2)} for n in range(20)])
    assert command(*SHEET, "--count", 6, "--name", "0=negative")[0] == 0
    return list(csv.reader(Path("sheet.csv").read_text(encoding="utf-8-sig").splitlines()))


def save(name, rows, delimiter=",", encoding="utf-8"):
    with open(name, "w", newline="", encoding=encoding) as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    return name


def test_a_sheet_is_blind_shuffled_balanced_empty_and_text(rows):
    assert ".jsonl" not in Path("sheet.csv").read_text()
    systems = [entry["system"] for entry in read_lines("key.jsonl")]
    assert sorted(systems) == ["one.jsonl"] * 6 + ["two.jsonl"] * 6
    assert systems not in (sorted(systems), ["one.jsonl", "two.jsonl"] * 6)
    assert sorted(row[3] for row in rows[1:]) == ["“1”"] * 6 + ["“negative”"] * 6
    assert all(row[4:] == ["", "", ""] and {cell[0] for cell in row[1:4]} == {"“"} for row in rows[1:])


def test_two_raters_sheets_are_scored_by_hand(rows, command):
    first = [row[:4] + (["Yes", "4", "5"] if "=" in row[2] else ["no", "1", ""]) for row in rows[1:]]
    second = [row[:4] + (["n", "2,5", "3"] if "=" in row[2] else [""] * 3) for row in reversed(rows[1:])]
    assert command(*SCORE, save("a.csv", [rows[0], *first]), save("b.csv", [rows[0], *second], ";", "cp1252"))[0] == 0
    assert json.loads(Path("means.json").read_text()) == {
        "one.jsonl": {"style": 0.5, "content": 3.25, "fluency": 4, "rated": 12},
        "two.jsonl": {"style": 0, "content": 1, "rated": 6},
    }


def test_mistakes(rows, command):
    filled = [*rows[1][:4], "yes", "1", "1"]
    assert "Nothing is rated" in command(*SCORE, "sheet.csv")[2]
    assert "line 2: '6' is no answer" in command(*SCORE, save("a.csv", [rows[0], [*filled[:6], "6"]]))[2]
    assert "rated twice" in command(*SCORE, save("a.csv", [rows[0], filled, filled]))[2]
    assert "the key has no" in command(*SCORE, save("a.csv", [rows[0], ["item-0", *filled[1:]]]))[2]
    renamed = [*rows[0][:6], "flow"]
    assert "no column 'fluency (0 to 5)'" in command(*SCORE, save("a.csv", [renamed, filled]))[2]
    assert "Pass --force" in command(*SHEET)[2]
    write_lines("two.jsonl", read_lines("two.jsonl")[::-1])
    assert "has another id" in command(*SHEET, "--force")[2]
    assert not Path("means.json").exists()
