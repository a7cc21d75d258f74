import pickle
import zlib

import pytest

from gistnlp.errors import DataError
from tests.documents.files import drawn, pdf
from tests.documents.formats.reading import asides, contents, place_of, read


def report_page(number, lines, *notes):
    body = [(700 - 12 * index, 10, line) for index, line in enumerate(lines)]
    return [(760, 9, f"Harbour Board report, page {number + 6}"), *body, *notes, (40, 9, str(number + 6))]


def test_a_pdf_has_paragraphs_without_its_line_breaks_and_running_headers():
    first = [
        "The board met on the \x01rst of May to discuss how the new depart-",
        "ment of ferries will be paid for.",
        "Those who run a ferry of their own, and who are therefore self-",
        "employed, were told by the chairman that they will certainly not",
    ]
    second = ["be charged for a berth.", "Owners of boats must not:", "1. moor at the steps;", "2. sell fish."]
    third = ["The co-op had asked for a longer pier, which the members of the co-", "op would have paid for."]
    note = (120, 7, "1 The minutes are kept at the office.")
    document = read(pdf([report_page(1, first, note), report_page(2, second), report_page(3, third)]), "")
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


def test_lines_that_differ_in_their_figures_are_not_running_headers():
    pages = [[(760, 10, f"Rent of {rent} pounds"), (700, 10, f"It is due on day {rent}.")] for rent in (40, 75, 90)]
    assert read(pdf(pages), "").text.count("pounds") == 3


def test_a_page_without_text_is_reported():
    document = read(pdf([[(700, 10, "Some text.")], "0 0 99 99 re f", ""]), "part.pdf")
    assert contents(document) == ["Some text.", *asides(document)]
    assert asides(document) == ["[a page with no text, which may be a scan]"]
    assert document.warnings == ("These pages have no text, and need OCR if they are scans: 2.",)


def body(*lines, top=700):
    return [(top - 14 * index, 11, line) for index, line in enumerate(lines)]


def test_lines_that_repeat_far_from_the_margin_are_content():
    visits = [("Ann", "nuts"), ("Bo", "none"), ("Cy", "nuts")]
    pages = [[*body(f"Patient: {name}", "Seen today."), (590, 11, f"Allergy: {what}")] for name, what in visits]
    document = read(pdf([*pages, [*body("Swifts counted at the mill:"), (640, 11, "386")]]))
    assert [document.text.count(words) for words in ("nuts", "none", "386")] == [2, 1, 1]
    assert not asides(document)


def test_a_records_number_is_not_a_page_number():
    pages = [
        [(765, 11, f"Order {5080 + at}"), *body(f"Send {goods}.")] for at, goods in enumerate(["rye", "tea", "oil"])
    ]
    assert read(pdf(pages)).text.count("Order 508") == 3


def test_a_footer_that_floats_ranks_last_and_does_not_break_a_sentence():
    texts = ["The quay was rebuilt in the spring, at a cost to the board which", "was less than feared.", "It is open."]
    pages = [
        [*body(text), (500 - 90 * at, 8, f"Harbour Ltd | Third quarter | {at + 1}")] for at, text in enumerate(texts)
    ]
    document = read(pdf(pages))
    assert "which was less" in document.text
    assert asides(document) == [f"Harbour Ltd | Third quarter | {number}" for number in (1, 2, 3)]


@pytest.mark.parametrize(
    ("operators", "expected"),
    [
        ("(At most 10) Tj /F 7 Tf 4 Ts (4) Tj /F 11 Tf 0 Ts ( cells.) Tj", "At most 10^4 cells."),
        ("(It is 10) Tj /F 7 Tf 4 Ts (-3) Tj", "It is 10^-3"),
        ("(A fee of $45) Tj 4 Ts (1) Tj 0 Ts (, on the 2) Tj /F 7 Tf 4 Ts (nd) Tj", "A fee of $45^1, on the 2nd"),
        ("(Pure H) Tj /F 7 Tf -2 Ts (2) Tj /F 11 Tf 0 Ts (O is safe.) Tj", "Pure H2O is safe."),
        (r"[(The caf) -111 (\302) 444 (e in Z) -111 (\310) 444 (urich, x ^ y.)] TJ", "The café in Zürich, x ^ y."),
        ("(Pay now. ) Tj 1 g (Or never. ) Tj 0 g (Thanks.) Tj", "Pay now. Thanks."),
        ("(Pay now.) Tj 0 -14 Td 3 Tr (Unpainted) Tj 0 Tr 900 0 Td (Beyond the page) Tj", "Pay now."),
        ("ET 60 690 200 30 re f BT /F 11 Tf 72 700 Td 1 g (White on black.) Tj", "White on black."),
    ],
)
def test_a_line_reads_as_it_looks(operators, expected):
    assert contents(read(pdf([f"BT /F 11 Tf 72 700 Td {operators} ET"]))) == [expected]


def test_text_outside_the_crop_box_is_left_out():
    data = pdf([[(700, 11, "Shown."), (300, 11, "Cropped.")]], page_entries="/CropBox [0 500 612 792]")
    assert contents(read(data)) == ["Shown."]


@pytest.mark.parametrize("drawn_first", [True, False])
def test_line_numbers_are_not_read_into_sentences(drawn_first):
    lines = ["The distance that a male covered in a night was", "900 metres, and the females kept much closer to"]
    lines += ["their nests, which were seldom more than about", "40 metres from the hedge."]
    numbers = [(700 - 14 * at, 8, str(31 + at), 45) for at in range(4)]
    page = (
        [*numbers, *body(*lines)]
        if drawn_first
        else [one for pair in zip(numbers, body(*lines), strict=True) for one in pair]
    )
    assert contents(read(pdf([page]))) == [" ".join(lines)]


def test_code_keeps_its_lines_and_typewritten_prose_does_not():
    code = [(670, 10, "if x  > 1:", 90, "M"), (658, 10, "stop(x)", 114, "M"), (634, 10, "go()", 90, "M")]
    assert contents(read(pdf([[*body("Run this:"), *code]])))[1] == "```\nif x  > 1:\n    stop(x)\n\ngo()\n```"
    typed = ["The board met in May and agreed that the", "quay is to be rebuilt. Nobody objected."]
    assert contents(read(pdf([[(*line, 72, "M") for line in body(*typed)]]))) == [" ".join(typed)]


def test_what_was_typed_into_a_form_stands_beside_its_label():
    widget = "<< /Type /Annot /Subtype /Widget /T ({}) /Rect [{} {} {} {}] {} >>"
    ticked = "/FT /Btn /V /{0} /AS /{0} /AP << /N << /Yes 7 0 R >> >>"
    fields = [
        widget.format("a", 150, 695, 300, 712, "/FT /Tx /V (Grey Petrel)"),
        widget.format("b", 150, 670, 160, 682, ticked.format("Off")),
        widget.format("c", 220, 670, 230, 682, ticked.format("Yes")),
        widget.format("d", 320, 695, 400, 712, "/FT /Tx /V (Secret) /F 2"),
        "<< /Length 0 >>\nstream\n\nendstream",
    ]
    listed = "[3 0 R 4 0 R 5 0 R 6 0 R]"
    page = [(700, 11, "Boat:"), (672, 11, "Insured:"), (672, 11, "Yes", 165), (672, 11, "No", 235)]
    data = pdf([page], "", f"/Annots {listed}", f"/AcroForm << /Fields {listed} >>", fields)
    assert contents(read(data)) == ["Boat: Grey Petrel", "Insured: ☐ Yes ☒ No"]


def test_values_that_are_drawn_last_join_their_labels():
    page = [*body("Arrival:", "Deposit:"), (686, 11, "$150", 160), (700, 11, "4 August", 160)]
    assert contents(read(pdf([page]))) == ["Arrival: 4 August", "Deposit: $150"]


def test_a_label_with_a_distant_value_is_a_paragraph_of_its_own():
    page = [
        *body("The goods were sent by the evening boat, and", "Total Due", "Please pay at the office."),
        (686, 11, "None", 400),
    ]
    document = read(pdf([sorted(page, key=lambda line: -line[0])]))
    assert (contents(document)[1], document.blocks[1].kind.name) == ("Total Due None", "prose")


def test_text_that_cannot_be_decoded_leaves_a_mark_and_a_warning():
    document = read(pdf([body("The minutes follow."), body(r"\004\005\006\007 \016\017!\020 \021\022\023")]))
    assert contents(document) == ["The minutes follow.", "[unreadable text]"]
    assert document.warnings[0].endswith("need OCR: 2.")


def test_too_much_text_is_refused_after_a_few_pages(monkeypatch):
    pages = pytest.importorskip("gistnlp.documents.formats.pdf.pages")
    seen, original = [], pages._page
    monkeypatch.setattr(pages, "_page", lambda *arguments: seen.append(1) or original(*arguments))
    monkeypatch.setattr(pages, "_SAMPLED_CHARACTERS", 100)
    monkeypatch.setattr(pages, "MAX_CHARACTERS", 2000)
    with pytest.raises(DataError, match="too long"):
        read(pdf([body("Forty characters stand on this one line.")] * 100))
    assert len(seen) < 5


def test_a_page_that_unpacks_to_millions_of_characters_is_refused():
    packed = zlib.compress(drawn(700, 9, "word " * 40).encode() * 100_000).decode("latin-1")
    stream = f"<< /Length {len(packed)} /Filter /FlateDecode >>\nstream\n{packed}\nendstream"
    with pytest.raises(DataError, match="a page may have at most"):
        read(pdf([""], extra=[stream]))
