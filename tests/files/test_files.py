import bz2
import csv
import gzip
import lzma
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gistnlp.data import read_json_lines, read_table
from gistnlp.errors import DataError
from gistnlp.files import read_lines, records
from gistnlp.paths import atomic, resolve

LINES = '{"text": "café \x85 x"}\n{"text": "b"}\n'
ROWS = [{"text": "café \x85 x"}, {"text": "b"}]


def saved(data, name="file"):
    Path(name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return name


@pytest.mark.parametrize(
    "data",
    [
        LINES,
        LINES.encode("utf-8-sig"),
        LINES.encode("utf-16"),
        "\n" + LINES.replace("\n", "\r\n \r\n"),
        *(module.compress(LINES.encode()) for module in (gzip, lzma, bz2)),
    ],
    ids=range(7),
)
def test_json_lines_however_they_are_saved(data):
    assert list(read_json_lines(saved(data))) == ROWS


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ('{"a": 1}\n\n{"a": \n', "file, line 3: not valid JSON"),
        ("[1]\n", "line 1: expected a JSON object"),
        ('{"a": 1}\n{"a": "café"}\n'.encode("cp1252"), "line 2: this is not UTF-8"),
        ("[" * 100_000, "line 1: .* at most 100 deep"),
        (gzip.compress(LINES.encode() * 50)[:-12], "cannot be read"),
    ],
    ids=range(5),
)
def test_broken_json_lines_name_the_place(data, message):
    with pytest.raises(DataError, match=message):
        list(read_json_lines(saved(data)))


def test_a_record_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(records, "MAX_RECORD_CHARACTERS", 16)
    with pytest.raises(DataError, match="at most 16 characters"):
        list(read_json_lines(saved(LINES)))


def test_a_member_of_a_zip():
    with zipfile.ZipFile("all.zip", "w") as archive:
        archive.writestr("inner/a.jsonl", LINES)
    assert list(read_json_lines(resolve("all.zip!inner/a.jsonl"))) == ROWS


TABLE = "text,label\nun café crème à emporter,1\nb,0\n"


@pytest.mark.parametrize(
    "data",
    [
        *(TABLE.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        TABLE.replace("\n", "\r\n,\r\n\r\n"),
        TABLE.replace(",", ";"),
        TABLE.replace(",", "\t"),
        TABLE.replace("text,label", "Text, LABEL"),
        "Export of March,\n\n" + TABLE,
        "Tickets, as exported in March\n\n" + TABLE.replace(",", ";"),
        "sep=;\n" + TABLE.replace(",", ";"),
    ],
    ids=range(11),
)
def test_tables_however_they_are_saved(data):
    rows = [(row["text"], row["label"]) for row in read_table(saved(data))]
    assert rows == [("un café crème à emporter", "1"), ("b", "0")]


@given(st.lists(st.text('ab,;"\n\t\x85', min_size=1).map("x{}".format), min_size=1), st.sampled_from(",;"))
def test_tables_read_what_the_csv_module_wrote(texts, delimiter):
    with open("file", "w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows([["text", "n"], *([text, 1] for text in texts)])
    assert [row["text"] for row in read_table("file")] == texts


def test_a_table_of_one_column():
    assert [row["text"] for row in read_table(saved('text\n"a, b"\n"c, d"\ne; f\n'))] == ["a, b", "c, d", "e; f"]


def test_a_quote_in_a_tsv_swallows_nothing():
    rows = read_table(saved('text\tlabel\n"open\t1\n"said" he\t0\n"a ""b"""\t1\n'))
    assert [row["text"] for row in rows] == ['"open', '"said" he', 'a "b"']


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("text,label\na,b,c\n", "line 2: 3 cells"),
        ('text,label\na,1\n"b,0\n', "line 3"),
        ("body,label\na,1\n", "line 2: the field 'text' is missing"),
        ("text,Text\na,b\n", "twice"),
    ],
)
def test_broken_tables_name_the_place(data, message):
    with pytest.raises(DataError, match=message):
        [row["text"] for row in read_table(saved(data))]


def test_only_line_feeds_end_lines():
    assert list(read_lines(saved("a\x85b\x0bc\r\n\nd"))) == ["a\x85b\x0bc", "d"]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def fail():
        with atomic(Path(saved("old"))) as partial:
            partial.write_text("new")
            raise OSError("full")

    with pytest.raises(OSError, match="full"):
        fail()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("text", ["BMW’s café", "MZ is a country code", "ID3 tags", "GIF89a is a format"])
def test_text_is_not_taken_for_a_binary_format(text, encoding):
    assert list(read_lines(saved(text.encode(encoding)))) == [text]


@pytest.mark.parametrize(
    ("data", "message"),
    [(b"%PDF-1.4\n", "a PDF file"), (b"PK\x03\x04\x14\0", "a ZIP file"), ("café".encode("utf-16")[:-1], "not text")],
)
def test_a_binary_or_truncated_file_is_named(data, message):
    with pytest.raises(DataError, match=message):
        list(read_lines(saved(data)))
