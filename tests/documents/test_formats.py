import gzip
import pickle
import struct
import sys
from pathlib import Path

import pytest

from gistnlp.documents import Document, Place, document_from_bytes, read_document
from gistnlp.errors import DataError
from tests.documents.files import docx, pdf, run


@pytest.fixture
def extra():
    for module in ("pypdfium2", "mammoth", "markdownify", "lxml"):
        pytest.importorskip(module)


def contents(document):
    return [document.text[block.start : block.end] for block in document.blocks]


def place_of(document, words):
    return document.locate(document.text.index(words))


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_is_located_by_line(line_end):
    document = Document.from_text(line_end.join(["one", "", "two three", "four"]))
    assert [place_of(document, word).line for word in ("one", "two", "three", "four")] == [1, 3, 3, 4]


def test_places_as_people_read_them():
    places = [Place(line=2), Place(page=3), Place(time=3723.5), Place(time=0), Place(section="Fees"), Place()]
    assert list(map(str, places)) == ["line 2", "page 3", "1:02:03", "0:00:00", 'section "Fees"', "the start"]
    assert Place(time=0).as_dict() == {"time": 0}


def test_subtitles_are_turns_with_times():
    cues = ["<v Ann>The kiln is not", "<v Ann>cool yet.", "<v Bo>Then we wait."]
    source = "WEBVTT\n\n" + "".join(f"00:0{at}.000 --> 00:0{at + 1}.000\n{cue}\n\n" for at, cue in enumerate(cues))
    document = document_from_bytes(source.encode(), "any.txt")
    assert contents(document) == ["Ann: The kiln is not cool yet.", "Bo: Then we wait."]
    assert [document.text[start:end] for start, end in document.markup] == ["Ann: ", "Bo: "]
    assert [place_of(document, word).time for word in ("Ann", "cool", "Bo")] == [0, 1, 2]


def report_page(number, lines, *notes):
    body = [(700 - 12 * index, 10, line) for index, line in enumerate(lines)]
    return [(760, 9, f"Harbour Board report, page {number + 6}"), *body, *notes, (40, 9, str(number + 6))]


def test_a_pdf_has_paragraphs_without_its_line_breaks_and_running_headers(extra):
    first = [
        "The board met on the \x01rst of May to discuss how the new depart-",
        "ment of ferries will be paid for.",
        "Those who run a ferry of their own, and who are therefore self-",
        "employed, were told by the chairman that they will certainly not",
    ]
    second = ["be charged for a berth.", "Owners of boats must not:", "1. moor at the steps;", "2. sell fish."]
    third = ["The co-op had asked for a longer pier, which the members of the co-", "op would have paid for."]
    note = (120, 7, "1 The minutes are kept at the office.")
    document = document_from_bytes(
        pdf([report_page(1, first, note), report_page(2, second), report_page(3, third)]), ""
    )
    assert contents(document) == [
        "The board met on the first of May to discuss how the new department of ferries will be paid for.",
        "Those who run a ferry of their own, and who are therefore self-employed, were told by the chairman that they "
        "will certainly not be charged for a berth.",
        "1 The minutes are kept at the office.",
        *second[1:],
        "The co-op had asked for a longer pier, which the members of the co-op would have paid for.",
    ]
    assert [block.needs for block in document.blocks] == [(), (), (), (), (3,), (3,), ()]
    pages = [place_of(document, word).page for word in ("certainly", "charged", "minutes", "Owners", "pier")]
    assert pages == [1, 2, 1, 2, 3]
    assert pickle.loads(pickle.dumps(document)) == document


def test_lines_that_differ_in_their_figures_are_not_running_headers(extra):
    pages = [[(760, 10, f"Rent of {rent} pounds"), (700, 10, f"It is due on day {rent}.")] for rent in (40, 75, 90)]
    assert document_from_bytes(pdf(pages), "").text.count("pounds") == 3


def test_a_page_without_text_is_reported(extra):
    document = document_from_bytes(pdf([[(700, 10, "Some text.")], "0 0 99 99 re f", ""]), "part.pdf")
    assert contents(document) == ["Some text."]
    assert document.warnings == ("These pages have no text, and need OCR if they are scans: 2.",)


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


PAGE = """<!DOCTYPE html><html><head><title>Site</title><style>p {color: red}</style></head><body>
<header><a href="/">Home</a></header><nav><a href="/a">About</a></nav><div class="cookie-banner">Accept</div>
<form><h1>Kiln care<a class="headerlink" href="#top">¶</a></h1>
<p>Do <em>not</em> open the <a href="/lid">lid</a>.<sup><a href="#n1">1</a></sup><script>track()</script>
<p hidden>Secret<p>It holds 10<sup>3</sup> pots, and &lt;b&gt; is a tag.
<h2 id="menu">Menu</h2><p>Never:<ul><li>kick it<li>wash it</ul>
<pre><code>say ```
  twice</code></pre>
<table><tr><td>Cone<td>Heat<tr><td>5 | 6<td>1222</table></form>
<footer>Copyright</footer></body></html><p>Late words."""


def test_a_web_page_is_markdown_without_its_navigation(extra):
    document = document_from_bytes(PAGE.encode(), "standard input")
    assert contents(document) == [
        "# Kiln care",
        "Do *not* open the lid.",
        r"It holds 10^3 pots, and \<b> is a tag.",
        "## Menu",
        "Never:",
        "- kick it",
        "- wash it",
        "````\nsay ```\n  twice\n````",
        "| Cone | Heat |\n| --- | --- |",
        r"| 5 \| 6 | 1222 |",
        "Late words.",
    ]
    assert place_of(document, "wash") == Place(section="Menu")


@pytest.mark.parametrize(
    "source",
    [
        "<div>Log in</div><main><p>The kiln is hot.</p></main>",
        "<div class='sidebar'><p>The kiln is hot.</p></div>",
        "<table><tr><td><table><tr><td>The kiln is hot.</td></tr></table></td></tr></table>",
        "<font>" * 1000 + "The kiln is hot.",
        "<?xml version='1.0' encoding='utf-8'?><html><body><p>The kiln is hot.</p></body></html>",
    ],
    ids=range(5),
)
def test_the_content_of_a_page_is_found(source, extra):
    assert contents(document_from_bytes(source.encode(), "page.HTML")) == ["The kiln is hot."]


def test_a_word_document_with_tracked_changes_and_a_footnote(extra):
    body = (
        f'<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr>{run("Rent")}</w:p>'
        f"<w:p>{run('It is ')}<w:del><w:r><w:delText>not </w:delText></w:r></w:del>"
        f"<w:moveFrom>{run('Now ')}</w:moveFrom>"
        f"<w:ins>{run('due ')}</w:ins><w:moveTo>{run('now.')}</w:moveTo>"
        '<w:r><w:footnoteReference w:id="7"/></w:r></w:p>'
    )
    note = f'<w:footnote w:id="7"><w:p>{run(" Except in May.")}</w:p></w:footnote>'
    document = document_from_bytes(docx(body, note), "upload")
    assert contents(document) == ["# Rent", "It is due now.[1]", "# Notes", "[1] Except in May."]
    assert place_of(document, "due") == Place(section="Rent")


def test_a_zip_bomb_is_refused_whether_or_not_it_states_its_size(extra):
    bomb = docx(" " * 31_000_000)
    with pytest.raises(DataError, match="unpacks to more than 30 MB"):
        document_from_bytes(bomb, "bomb.docx")
    size = bomb.index(b"PK\x01\x02") + 24
    with pytest.raises(DataError, match="damaged"):
        document_from_bytes(bomb[:size] + struct.pack("<I", 1000) + bomb[size + 4 :], "bomb.docx")


LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >> /ID [<00> <00>]"
BAD_FILES = {
    "scan.pdf": (pdf(["0 0 99 99 re f"]), "no text, probably a scan"),
    "locked.pdf": (pdf([[(700, 10, "Hush")]], LOCK), "locked with a password"),
    "cut.pdf": (pdf([[(700, 10, "Hush")]])[:60], "damaged PDF"),
    "cut.docx": (docx("")[:60], "damaged"),
    "locked.docx": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "has a password"),
    "program": (b"\x7fELF" + bytes(range(32)) * 9, "ELF"),
    "app.html": (b"<div id='root'></div><script>go()</script>", "no text"),
    "deep.html": (b"<div>" * 1500 + b"word", "nested too deeply"),
    "deeper.html": (b"<p>word</p>" + b"<div>" * 5000 + b"word", "cannot be read"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_named_with_the_cause(name, extra):
    data, cause = BAD_FILES[name]
    with pytest.raises(DataError, match=f"^{name} .*{cause}"):
        document_from_bytes(data, name)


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
    for module in ("gistnlp.documents.formats.pdf", "gistnlp.documents.formats.pdf_lines"):
        monkeypatch.delitem(sys.modules, module, raising=False)
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(DataError, match=r"gistnlp\[documents\]"):
        document_from_bytes(pdf([]), "a.pdf")
