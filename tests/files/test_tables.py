import csv
import logging
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gistnlp.data import Dataset, Vocabulary
from gistnlp.data.cache import read_dataset
from gistnlp.data.readers.labelled import ClassificationReader
from gistnlp.data.tokenizers.tokenizer import WhitespaceTokenizer
from gistnlp.files import read_table

CELLS = st.text('ab ,;"\n', max_size=8).map("x{}".format)


def rows(text, *columns):
    Path("file").write_bytes(text.encode())
    return [tuple(row.values()) for row in read_table("file", columns)]


@given(
    st.integers(1, 3).flatmap(lambda width: st.lists(st.tuples(*[CELLS] * width), min_size=1)), st.sampled_from(",;\t")
)
def test_every_row_that_a_spreadsheet_writes_is_read_once(written, delimiter):
    with open("file", "w", newline="", encoding="utf-8") as file:
        header = ["body", "queue", "note"][: len(written[0])]
        csv.writer(file, delimiter=delimiter).writerows([["Tickets, March; all"], header, *written])
    assert [tuple(row.values()) for row in read_table("file", ["body"])] == written


@given(
    st.lists(st.tuples(*[st.text('ab "', max_size=4).filter(lambda text: text[:1] != '"' or '"' not in text[1:])] * 2))
)
def test_a_tsv_without_quoting_has_a_row_for_each_line(written):
    text = "".join(f"{first}\t{second}\t{number}\n" for number, (first, second) in enumerate(written))
    assert [row[-1].rpartition("\t")[2] for row in rows(f"text\tlabel\tid\n{text}")] == list(
        map(str, range(len(written)))
    )


@pytest.mark.parametrize(
    ("text", "columns", "expected"),
    [
        ("Harbour tickets, May\ntext,label\nA net tore.,gear\n", [], [("A net tore.", "gear")]),
        (
            "Harbour tickets, May\nBy Ines, on Monday\nBody,Queue\nA net tore.,gear\n",
            ["body"],
            [("A net tore.", "gear")],
        ),
        ("text\nA net tore; it was old\nLate, again\n", [], [("A net tore; it was old",), ("Late, again",)]),
        (
            "body\nA net tore; it was old.\nA rope broke; it was new.\n",
            [],
            [("A net tore; it was old.",), ("A rope broke; it was new.",)],
        ),
        ("body,kind\nA net tore.,text\n", [], [("A net tore.", "text")]),
        ('text\tid\n"open\t1\nshut"\t2\n', [], [('"open', "1"), ('shut"', "2")]),
    ],
    ids=range(6),
)
def test_the_header_is_the_row_that_names_the_fields(text, columns, expected):
    assert rows(text, *columns) == expected


def test_rows_that_are_not_data_are_counted(caplog):
    assert rows("May\ntext,weight\n(free),(kg)\nnet,4\ntext,weight\nrope,2\n```") == [("net", "4"), ("rope", "2")]
    assert "4 lines are not a row of data, and left out. The first is line 1: 'May'" in caplog.text


def test_a_line_break_without_quotes_is_reported(caplog):
    assert len(rows("text\tid\nA net\ntore.\t1\n")) == 2
    assert "fewer cells than the header, the first at line 2" in caplog.text


def test_quotes_that_never_close_take_linear_time():
    started = time.process_time()
    assert len(rows("text\tid\n" + 'a"\t"b\n' * 20_000)) == 20_000
    assert time.process_time() - started < 2


def labels(*values):
    reader = ClassificationReader(tokenizer=WhitespaceTokenizer())
    return Dataset.from_records(reader, [{"tokens": "a", "label": value} for value in values], "train")


def test_a_whole_number_is_one_label_however_it_is_spelt():
    counts = labels(1, "1", "1.0", 1.0, " 1.00", "-3.0", "1.10", "1.000").counts()["labels"]
    assert counts == {"1": 5, "-3": 1, "1.10": 1, "1.000": 1}


def test_a_vocabulary_that_has_the_decimal_spelling_still_finds_it():
    assert labels("1.0", "0", 1).batcher(Vocabulary({"labels": ["0.0", "1.0"]}))([0, 1, 2])["label"].tolist() == [
        1,
        0,
        1,
    ]


def test_the_cache_repeats_what_was_said_of_a_file(caplog):
    Path("a.csv").write_bytes("text,label\nplain,1\ncafé,0\n".encode("cp1252"))
    for _ in range(2):
        caplog.clear()
        read_dataset(ClassificationReader(tokenizer=WhitespaceTokenizer()), "a.csv", "train", {})
        (warning,) = (record.getMessage() for record in caplog.records if record.levelno == logging.WARNING)
        assert "read as Windows-1252, because line 3 is not UTF-8" in warning
