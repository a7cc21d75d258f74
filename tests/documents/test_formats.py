import gzip
import sys
from pathlib import Path

import pytest

from gistnlp.documents import Document, Place, document_from_bytes, read_document
from gistnlp.errors import DataError
from tests.documents.files import docx, pdf, zipped
from tests.documents.formats.reading import contents, place_of, read


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_is_located_by_line(line_end):
    document = Document.from_text(line_end.join(["one", "", "two three", "four"]))
    assert [place_of(document, word).line for word in ("one", "two", "three", "four")] == [1, 3, 3, 4]


def test_places_as_people_read_them():
    places = [Place(line=2), Place(page=3), Place(time=3723.5), Place(time=0), Place(section="Fees"), Place()]
    assert list(map(str, places)) == ["line 2", "page 3", "1:02:03", "0:00:00", 'section "Fees"', "the start"]
    assert [str(Place(sheet="Fares", row=4)), str(Place(slide=2))] == ['sheet "Fares", row 4', "slide 2"]
    assert Place(time=0).as_dict() == {"time": 0}


def test_subtitles_are_turns_with_times():
    cues = ["<v Ann>The kiln is not", "<v Ann>cool yet.", "<v Bo>Then we wait."]
    source = "WEBVTT\n\n" + "".join(f"00:0{at}.000 --> 00:0{at + 1}.000\n{cue}\n\n" for at, cue in enumerate(cues))
    document = document_from_bytes(source.encode(), "any.txt")
    assert contents(document) == ["Ann: The kiln is not cool yet.", "Bo: Then we wait."]
    assert [document.text[start:end] for start, end in document.markup] == ["Ann: ", "Bo: "]
    assert [place_of(document, word).time for word in ("Ann", "cool", "Bo")] == [0, 1, 2]


PAPER = """On Tides

Harbour Institute, Dunharrow
tides@example.org

Abstract

The tide comes in twice a day.

References

A. Author and B. Author. 1999. Tides. Sea Press.

C. Author. 2004. More Tides. Journal of Tides, 4(2).

D. Author. 2011. Fewer Tides. Sea Press.

Appendix

We counted the tides by hand in 2012.
"""


def test_a_papers_addresses_and_bibliography_are_not_content():
    document = Document.from_text(PAPER)
    expected = ["On Tides", "Abstract", "The tide comes in twice a day.", "Appendix", PAPER.splitlines()[-1]]
    assert [PAPER[block.start : block.end] for block in document.blocks if not block.is_aside] == expected
    assert document.blocks[-1].heading == len(document.blocks) - 2


def test_other_sections_called_references_are_content():
    text = "# Pointers\n\nThey hold addresses.\n\n# References\n\nThey came in 1985, and changed in 1998 and 2011."
    assert [block.is_aside for block in Document.from_text(text).blocks] == [False] * 4


LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >> /ID [<00> <00>]"
BAD_FILES = {
    "scan.pdf": (pdf(["0 0 99 99 re f"]), "no text, probably a scan"),
    "locked.pdf": (pdf([[(700, 10, "Hush")]], LOCK), "locked with a password"),
    "cut.pdf": (pdf([[(700, 10, "Hush")]])[:60], "damaged PDF"),
    "cut.docx": (docx("")[:60], "damaged"),
    "locked.docx": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "has a password"),
    "program": (b"\x7fELF" + bytes(range(32)) * 9, "ELF"),
    "app.html": (b"<div id='root'></div><script>go()</script>", "no text"),
    "locked.xlsx": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "Save it as XLSX without a password"),
    "empty.docx": (docx("<w:p/>"), "no text"),
    "other.pptx": (zipped({"notes.txt": "Hush"}), "is not a PPTX file"),
    "other.epub": (zipped({"notes.txt": "Hush"}), "is not an EPUB book"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_named_with_the_cause(name):
    data, cause = BAD_FILES[name]
    with pytest.raises(DataError, match=f"^{name} .*{cause}"):
        read(data, name)


def test_a_page_that_is_nested_too_deeply_is_never_cut_short():
    """Whether libxml2 can read it depends on its version."""
    try:
        outcome = read(b"<p>First</p>" + b"<div>" * 5000 + b"last", "deep.html").text
    except DataError as error:
        outcome = str(error)
    assert outcome.endswith("last\n") or outcome.startswith("deep.html cannot be read")


def test_a_file_past_the_limit_is_refused(monkeypatch):
    with open("large.txt", "wb") as file:
        file.truncate(200_000_001)
    with pytest.raises(DataError, match="200,000,000 bytes"):
        read_document("large.txt")
    monkeypatch.setattr("gistnlp.documents.reading.MAX_BYTES", 2_000_000)
    Path("large.txt.gz").write_bytes(gzip.compress(b"a" * 4_000_000))
    with pytest.raises(DataError, match="2,000,000 bytes"):
        read_document("large.txt.gz")


def test_without_the_extra_a_message_names_it(monkeypatch):
    for module in [name for name in sys.modules if name.startswith("gistnlp.documents.formats.pdf.")]:
        monkeypatch.delitem(sys.modules, module)
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(DataError, match=r"gistnlp\[documents\]"):
        document_from_bytes(pdf([]), "a.pdf")
