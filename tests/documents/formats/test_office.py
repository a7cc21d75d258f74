import struct

import pytest

from gistnlp.documents import Place
from gistnlp.errors import DataError
from tests.documents.files import docx, pptx, run, xlsx, zipped
from tests.documents.formats.reading import cells, contents, needed_by, place_of, read


def test_a_word_document_with_tracked_changes_and_a_footnote():
    body = (
        f'<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr>{run("Rent")}</w:p>'
        f"<w:p>{run('It is ')}<w:del><w:r><w:delText>not </w:delText></w:r></w:del>"
        f"<w:moveFrom>{run('Now ')}</w:moveFrom>"
        f"<w:ins>{run('due ')}</w:ins><w:moveTo>{run('now.')}</w:moveTo>"
        '<w:r><w:footnoteReference w:id="7"/></w:r></w:p>'
    )
    note = f'<w:footnote w:id="7"><w:p>{run(" Except in May.")}</w:p></w:footnote>'
    document = read(
        docx(body, footnotes=note, styles='<w:style w:styleId="Heading1"><w:name w:val="heading 1"/></w:style>'),
        "upload",
    )
    assert contents(document) == ["# Rent", "It is due now.[1]", "# Notes", "[1] Except in May."]
    assert place_of(document, "due") == Place(section="Rent")


def test_a_zip_bomb_is_refused_whether_or_not_it_states_its_size(monkeypatch):
    pytest.importorskip("lxml")
    monkeypatch.setattr("gistnlp.documents.formats.converted.package.MAX_BYTES", 3_000_000)
    bomb = docx(" " * 3_100_000)
    with pytest.raises(DataError, match="unpacks to more than 3 MB"):
        read(bomb, "bomb.docx")
    size = bomb.index(b"PK\x01\x02") + 24
    with pytest.raises(DataError, match="damaged"):
        read(bomb[:size] + struct.pack("<I", 1000) + bomb[size + 4 :], "bomb.docx")


def field(data):
    begin = f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{data}</w:ffData></w:fldChar></w:r>'
    return f'{begin}<w:r><w:instrText> FORM </w:instrText></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>'


STYLES = '<w:style w:styleId="Draft"><w:rPr><w:vanish/></w:rPr></w:style>'
STYLES += '<w:style w:styleId="Note"><w:basedOn w:val="Draft"/></w:style>'
RAISED, FIXED = '<w:vertAlign w:val="superscript"/>', '<w:rFonts w:ascii="Consolas"/>'


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        (run("It is ") + run("not ", "<w:vanish/>") + run("due", '<w:vanish w:val="0"/>'), "It is due"),
        (run("It is ") + run("not ", '<w:rStyle w:val="Note"/>') + run("due"), "It is due"),
        (run("10") + run("-", RAISED) + run("6", RAISED) + run(" g"), "10^-6 g"),
        (run("5 ") + run("m", '<w:rFonts w:ascii="Symbol"/>') + run("g"), "5 μg"),
        ('<w:r><w:sym w:font="Symbol" w:char="F02D"/><w:t>4</w:t><w:noBreakHyphen/><w:t>5</w:t></w:r>', "−4-5"),
        (run("$90", "<w:dstrike/>") + run(" $120"), "~~$90~~ $120"),
        (run("Use ") + run("a_b", FIXED), "Use `a_b`"),
        (
            field('<w:ddList><w:result w:val="1"/><w:listEntry w:val="Day"/><w:listEntry w:val="Week"/></w:ddList>'),
            "Week",
        ),
        (field("<w:checkBox><w:checked/></w:checkBox>") + run(" A ") + field("<w:checkBox/>") + run(" B"), "☒ A ☐ B"),
        (f'<w:fldSimple w:instr="MERGEFIELD sum">{run("$312")}</w:fldSimple>', "$312"),
    ],
)
def test_a_word_paragraph_reads_as_it_looks(runs, expected):
    assert contents(read(docx(f"<w:p>{runs}</w:p>", styles=STYLES))) == [expected]


def test_an_old_equation_leaves_a_mark_and_a_warning():
    document = read(docx(f'<w:p>{run("So ")}<w:r><w:object><o ProgID="Equation.3"/></w:object></w:r></w:p>'))
    assert (contents(document), len(document.warnings)) == (["So [equation]"], 1)


def test_clauses_have_words_numbers_and_need_their_parents():
    level = '<w:lvl w:ilvl="{}"><w:start w:val="1"/><w:numFmt w:val="{}"/><w:lvlText w:val="{}"/></w:lvl>'
    levels = (
        level.format(0, "decimal", "%1.") + level.format(1, "decimal", "%1.%2") + level.format(2, "lowerLetter", "(%3)")
    )
    numbering = f'<w:abstractNum w:abstractNumId="1">{levels}</w:abstractNum>'
    numbering += '<w:num w:numId="1"><w:abstractNumId w:val="1"/></w:num>'
    clause = '<w:p><w:pPr><w:numPr><w:ilvl w:val="{}"/><w:numId w:val="1"/></w:numPr></w:pPr>{}</w:p>'
    body = "".join(clause.format(depth, run(text)) for depth, text in [(0, "Rent"), (1, "Never:"), (2, "pay late")])
    document = read(docx(f"{body}<w:p>{run('Aside.')}</w:p>{clause.format(1, run('Always.'))}", numbering=numbering))
    assert [text.strip() for text in contents(document)] == [
        "1. Rent",
        "1.1 Never:",
        "(a) pay late",
        "Aside.",
        "1.2 Always.",
    ]
    assert needed_by(document, "late") == ["   1.1 Never:"]


def test_code_and_embedded_html_in_a_word_document():
    lines = [run("if a * b:", FIXED), "", f"<w:r><w:rPr>{FIXED}</w:rPr><w:tab/><w:t>go()</w:t></w:r>"]
    body = "".join(f"<w:p><w:pPr><w:rPr>{FIXED}</w:rPr></w:pPr>{line}</w:p>" for line in lines)
    document = read(docx(f'{body}<w:altChunk r:id="aFChunk"/>', embedded="<p>The lift is shut."))
    assert contents(document) == ["```\nif a * b:\n\n    go()\n```", "The lift is shut."]


def test_a_merged_cell_is_repeated_in_each_row():
    cell = "<w:tc><w:tcPr>{}</w:tcPr><w:p>{}</w:p></w:tc>".format
    rows = [("", "Depot", "Kind"), ('<w:vMerge w:val="restart"/>', "North", "Vans"), ("<w:vMerge/>", "", "Cars")]
    table = "".join(f"<w:tr>{cell(merge, run(one))}{cell('', run(two))}</w:tr>" for merge, one, two in rows)
    assert cells(read(docx(f"<w:tbl>{table}</w:tbl>"))) == [["Depot", "Kind"], ["North", "Vans"], ["North", "Cars"]]


def test_a_text_box_follows_its_paragraph_and_a_deleted_row_is_left_out():
    box = f"<w:r><w:pict><w:txbxContent><w:p>{run('Take care.')}</w:p></w:txbxContent></w:pict></w:r>"
    row = f"<w:tr><w:trPr>{{}}</w:trPr><w:tc><w:p>{run('{}')}</w:p></w:tc></w:tr>".format
    table = f"<w:tbl>{row('<w:del/>', 'Gone')}{row('', 'Kept')}</w:tbl>"
    document = read(docx(f"<w:p>{run('Rinse ')}{box}{run('it.')}</w:p>{table}"))
    assert contents(document) == ["Rinse it.", "Take care.", "Kept"]


def test_a_million_empty_paragraphs_are_refused():
    with pytest.raises(DataError, match="too large"):
        read(docx(f"<w:p>{run('Hello', RAISED)}</w:p>" + "<w:p/>" * 1_000_001))


def row(number, *values, hidden=0):
    """Its cells start in column B. A value is text, or a style and a number."""
    written = "".join(
        f'<c r="{column}{number}" t="inlineStr"><is><t>{value}</t></is></c>'
        if isinstance(value, str)
        else f'<c r="{column}{number}" s="{value[0]}"><v>{value[1]}</v></c>'
        for column, value in zip("BCD", values, strict=False)
    )
    return f'<row r="{number}" hidden="{hidden}">{written}</row>'


def test_a_workbook_keeps_its_number_formats_and_its_row_numbers():
    rows = row(2, "Loans") + row(4, "Zip", "Rate", "Secret") + row(5, (2, 2134), (1, 0.075), "x")
    rows += (
        row(6, (2, 1), (1, 1), hidden=1)
        + row(9, (2, 90210), (1, 0.5))
        + row(12, "Bank", "Branches")
        + row(13, "Tay", (0, 4))
    )
    columns = '<cols><col min="1" max="1" hidden="1"/><col min="4" max="16384" hidden="1"/></cols>'
    sheets = {
        "Old": f"<sheetData>{row(1, 'Gone')}</sheetData>",
        "Blank": "<sheetData/>",
        "Rates": f"{columns}<sheetData>{rows}</sheetData>",
    }
    document = read(xlsx(sheets, hidden=["Old"]))
    assert contents(document)[:2] == ["# Rates", "Loans"]
    assert cells(document) == [
        ["Zip", "Rate"],
        ["02134", "7.50%"],
        ["90210", "50.00%"],
        ["Bank", "Branches"],
        ["Tay", "4"],
    ]
    places = [place_of(document, words) for words in ("Loans", "02134", "90210", "Tay")]
    assert places == [Place(sheet="Rates", row=number) for number in (2, 5, 9, 13)]
    assert needed_by(document, "Tay") == ["| Bank | Branches |\n|---|---|"]


def test_a_merged_label_and_a_stray_cell_in_the_last_row():
    rows = row(1, "Depot", "Kind", "Count") + row(2, "North", "Vans", (0, 14)) + row(3, "", "Cars", (0, 6))
    rows += '<row r="1048576"><c r="XFD1048576"><v>7</v></c></row>'
    document = read(xlsx({"A": f'<sheetData>{rows}</sheetData><mergeCells><mergeCell ref="B2:B3"/></mergeCells>'}))
    assert cells(document)[1:] == [["North", "Vans", "14"], ["North", "Cars", "6"]]
    assert place_of(document, "7") == Place(sheet="A", row=1048576)


def test_a_formula_that_was_never_calculated_is_shown_with_a_warning():
    document = read(xlsx({"A": '<sheetData><row r="1"><c r="A1"><f>1+2</f><v/></c></row></sheetData>'}))
    assert (contents(document), len(document.warnings)) == (["# A", "=1+2"], 1)


def shape(text, placeholder="", hidden=0, raised=""):
    properties = f'<p:nvSpPr><p:cNvPr id="2" name="" hidden="{hidden}"/><p:nvPr>{placeholder}</p:nvPr></p:nvSpPr>'
    runs = f'<a:r><a:t>{text}</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>{raised}</a:t></a:r>'
    return f"<p:sp>{properties}<p:txBody><a:p>{runs}</a:p></p:txBody></p:sp>"


def test_slides_are_numbered_and_start_with_their_titles():
    first = shape("Up by 10", raised="3") + shape("Sales", '<p:ph type="title"/>') + shape("Draft", hidden=1)
    document = read(pptx([first, shape("Skipped"), shape("Thank you.")], hidden=[2]))
    assert contents(document) == ["## Sales", "Up by 10^3", "## Slide 3", "Thank you."]
    assert [place_of(document, words).slide for words in ("Sales", "Up", "Thank")] == [1, 1, 3]


def test_open_document_text():
    names = " ".join(
        f'xmlns:{one}="urn:oasis:names:tc:opendocument:xmlns:{one}:1.0"'
        for one in ("office", "text", "style", "drawing")
    )
    style = '<style:style style:name="{}" style:family="text"><style:text-properties {}/></style:style>'.format
    styles = style("Up", 'style:text-position="super 58%"') + style("Gone", 'text:display="none"')
    span = '<text:span text:style-name="{}">{}</text:span>'.format
    text = (
        f'<text:h text:outline-level="1">Dose</text:h><text:p>10{span("Up", 6)} is {span("Gone", "not ")}safe</text:p>'
    )
    box = "<drawing:frame><drawing:text-box><text:p>Boxed.</text:p></drawing:text-box></drawing:frame>"
    text += f"<text:p>Take <office:annotation><text:p>Why?</text:p></office:annotation>one{box} daily.</text:p>"
    body = f"<office:automatic-styles>{styles}</office:automatic-styles>"
    body += f"<office:body><office:text>{text}</office:text></office:body>"
    content = f"<office:document-content {names}>{body}</office:document-content>"
    data = zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})
    assert contents(read(data, "a.odt")) == ["# Dose", "10^6 is safe", "Take one daily.", "Boxed."]


def test_rich_text():
    fonts = r"{\fonttbl{\f0\froman Times;}{\f1\fmodern\fcharset0 Courier New;}{\f2\fcharset2 Symbol;}}"
    text = r"10\super 6\nosupersub  is {\v not }{\deleted never }5 {\f2 m}g, caf\'e9\par {\f1 if x:\par \tab go()\par}"
    assert contents(read(rf"{{\rtf1\ansi{fonts}{text}}}")) == ["10^6 is 5 μg, café", "```\nif x:\n    go()\n```"]
