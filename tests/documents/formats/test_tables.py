"""Merged cells and headers, which all formats share, and finding the tables of a PDF."""

import itertools
import random

import pytest

from gistnlp import Gist
from gistnlp.errors import DataError
from tests.documents.files import pdf
from tests.documents.formats.reading import cells, contents, needed_by, place_of, read


def table(*rows):
    return read(f"<table>{''.join(f'<tr>{row}' for row in rows)}</table>", "a.html")


@pytest.mark.parametrize("seed", range(20))
def test_each_slot_holds_the_cell_that_covers_it(seed):
    rng, slots, rows = random.Random(seed), {}, []
    for row in range(6):
        rows.append(f"<td>row {row}")
        for column in range(4):
            if (row, column) not in slots:
                free = next((at for at in range(column, 4) if (row, at) in slots), 4) - column
                width, height = (rng.randint(1, min(2, free)), rng.randint(1, 3)) if 0 < row < 5 else (1, 1)
                slots |= dict.fromkeys(
                    itertools.product(range(row, row + height), range(column, column + width)), f"v{row}{column}"
                )
                rows[-1] += f"<td colspan={width} rowspan={height}>v{row}{column}"
    assert cells(table(*rows)) == [[f"row {row}", *(slots[row, column] for column in range(4))] for row in range(6)]


def test_a_financial_statement_has_one_header_and_groups_of_rows():
    document = table(
        "<td colspan=6>Results",
        "<td><td colspan=5>Year ended May 31,",
        "<td><td colspan=2>2024<td colspan=3>2023",
        "<td>Sales:",
        "<td>Boats<td>$<td>610<td>$<td>(40<td>)",
        "<td>Total<td colspan=2>610<td colspan=2>7<td>",
        "<td>Tax<td><td>9<td><td>8<td>",
    )
    header, *rows = cells(document)
    assert header == ["", "Year ended May 31, 2024", "Year ended May 31, 2023"]
    assert rows == [["Sales:", "", ""], ["Boats", "$610", "$(40)"], ["Total", "610", "7"], ["Tax", "9", "8"]]
    assert [needed_by(document, words)[0][:8] for words in ("Year", "Boats", "Tax")] == [
        "Results",
        "| Sales:",
        "|  | Yea",
    ]


def test_a_first_row_of_data_can_be_kept_alone():
    document = table("<td>Rent<td>900", "<td>Water<td>30")
    assert "900" in Gist.load().compress(document, words=7, question="How much is the rent?")


@pytest.mark.parametrize("row", ["<th>{}<td>{}", "<td>{}:<td>{}"])
def test_a_table_of_names_and_values_has_no_labels(row):
    document = table(row.format("Type", "Public"), row.format("Founders", "<ul><li>Ann<li>Bo</ul>"))
    assert [values[1] for values in cells(document)] == ["", "Public", "Ann; Bo"]


def test_wide_spans_cost_no_more_than_their_cells():
    document = table(*["<td colspan=1000>a<td colspan=1000>b"] * 50)
    assert cells(document) == [["a", "b"]] * 50
    with pytest.raises(DataError, match="3,000,000 cells"):
        table("<td>a" * 2000, *["<td>b"] * 2000)


def right_aligned(height, text, edge):
    return (height, 10, text, edge - sum(2.78 if character == "," else 5.56 for character in text))


@pytest.mark.parametrize("order", ["rows", "columns"])
@pytest.mark.parametrize("seed", range(8))
def test_a_pdf_table_without_rules_keeps_its_empty_cells(seed, order):
    rng = random.Random(seed)
    width, height = rng.randint(2, 5), rng.randint(3, 20)
    rows = [["Item", *(str(2020 + column) for column in range(width))]]
    for number in range(height):
        values = [f"{rng.randrange(10 ** rng.randint(1, 6)):,}" for _ in range(width)]
        if number and rng.random() < 0.3:
            values[rng.randrange(width)] = ""
        rows.append([f"{rng.choice(['Rope', 'Paint and tar', 'Dues'])} {chr(65 + number)}", *values])
    slots = [(row, column) for row in range(height + 1) for column in range(width + 1) if rows[row][column]]
    page = [
        right_aligned(700 - 14 * row, rows[row][column], 180 + 65 * column)
        if column
        else (700 - 14 * row, 10, rows[row][0])
        for row, column in sorted(slots, key=lambda slot: slot[::-1] if order == "columns" else slot)
    ]
    assert cells(read(pdf([page]))) == rows


def test_a_pdf_table_with_two_levels_of_labels_goes_on_over_a_page():
    edges = (300, 360, 440, 500)

    def line(height, label, *values):
        return [(height, 10, label), *map(right_aligned, [height] * 4, values, edges)]

    first = [(720, 10, "The results were as follows."), (690, 10, "Quarter", 300), (690, 10, "Half year", 438)]
    first += [
        *line(676, "", "2024", "2023", "2024", "2023"),
        (662, 10, "Sales:"),
        *line(648, "Boats", "1", "2", "3", "4"),
    ]
    document = read(pdf([first, [*line(700, "Sails", "5", "6", "7", "8"), (660, 10, "All of them were sold.")]]))
    assert cells(document)[0] == ["", "Quarter 2024", "Quarter 2023", "Half year 2024", "Half year 2023"]
    assert cells(document)[-1] == ["Sails", "5", "6", "7", "8"]
    assert (needed_by(document, "Sails")[0][:8], place_of(document, "Sails").page) == ("| Sales:", 2)
    assert contents(document)[-1] == "All of them were sold."


@pytest.mark.parametrize("drop", [0, 6, 12], ids=["top", "middle", "bottom"])
def test_a_pdf_cell_of_two_lines_is_one_cell(drop):
    page = [
        (700, 10, "Code"),
        (700, 10, "Remedy", 150),
        (682 - drop, 10, "E1"),
        (682, 10, "Close the door. Wait.", 150),
    ]
    page += [(670, 10, "Press Start.", 150), (652, 10, "E2"), (652, 10, "Check the fuse", 150)]
    assert cells(read(pdf([page]))) == [
        ["Code", "Remedy"],
        ["E1", "Close the door. Wait. Press Start."],
        ["E2", "Check the fuse"],
    ]


def test_a_header_that_is_repeated_on_each_page_is_read_once():
    rows = [("Boat", "Length", "Fee"), *((f"Boat {letter}", "9", "40") for letter in "ABCDEF")]
    pages = [[rows[0], *rows[start : start + 2]] for start in (1, 3, 5)]
    drawn = [
        [(770 - 14 * at, 10, text, 72 + 90 * column) for at, row in enumerate(page) for column, text in enumerate(row)]
        for page in pages
    ]
    assert cells(read(pdf(drawn))) == list(map(list, rows))


@pytest.mark.parametrize("count", [3, 30])
def test_two_columns_of_prose_are_not_a_table(count):
    columns = [[f"and the {side} column has line {at}" for at in range(count)] for side in ("left", "right")]
    page = [
        (700 - 12 * at, 10, line, left)
        for left, lines in zip((72, 320), columns, strict=True)
        for at, line in enumerate(lines)
    ]
    assert read(pdf([page])).text.split() == " ".join(itertools.chain(*columns)).split()


def test_a_pdf_list_is_not_a_table():
    page = [
        one for at in range(4) for one in [(700 - 14 * at, 10, f"{at + 1}."), (700 - 14 * at, 10, "Drain it.", 100)]
    ]
    assert contents(read(pdf([page]))) == [f"{number}. Drain it." for number in (1, 2, 3, 4)]
