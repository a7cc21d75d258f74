"""Human evaluation of style transfer, as in the Gist Detector paper's Table 5: a blinded sheet, and its scores."""

import hashlib
import itertools
import json
import random
import re
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from gistnlp.data import Label, Record
from gistnlp.errors import DataError
from gistnlp.files import Row

__all__ = ["COLUMNS", "QUESTIONS", "make_sheet", "score_sheets"]

QUESTIONS = {
    "style": "in that style? (yes or no)",
    "content": "content kept (0 to 5)",
    "fluency": "fluency (0 to 5)",
}
"""Each question's name in the results, and its column in the sheet."""
COLUMNS = ["item", "original", "rewrite", "wanted style", *QUESTIONS.values()]
"""The header of a sheet."""

_ANSWERS = dict.fromkeys(["yes", "y", "true", "1"], 1.0) | dict.fromkeys(["no", "n", "false", "0"], 0.0)


class Sheet(NamedTuple):
    """The `rows` for raters, under `COLUMNS`, and the `key`, hidden from them, with each item's system and record."""

    rows: list[list[str]]
    key: list[Record]


def make_sheet(
    sources: Sequence[Row], systems: Mapping[str, Sequence[Row]], count: int, seed: int, names: Mapping[str, str]
) -> Sheet:
    """A rating sheet with every system's output for `count` sources, balanced across styles and shuffled.

    Args:
        sources: The records that were transferred.
        systems: Each system's predictions, in the same order.
        count: How many of the sources are used.
        seed: Seeds the choice of sources and the order of the rows.
        names: The name to show raters for each label.
    """
    for system, predictions in systems.items():
        _check_alignment(sources, system, predictions)
    generator = random.Random(seed)
    styles: dict[str, list[int]] = {}
    for index in generator.sample(range(len(sources)), len(sources)):
        styles.setdefault(_label(sources[index]), []).append(index)
    in_turn = [index for turn in itertools.zip_longest(*styles.values()) for index in turn if index is not None]
    items = list(itertools.product(in_turn[:count], systems))
    generator.shuffle(items)
    sheet = Sheet([], [])
    for index, system in items:
        prediction = systems[system][index]
        texts = [sources[index].text("text"), prediction.text("text"), names.get(label := _label(prediction), label)]
        # The id is a hash of the content, so that a sheet cannot be scored with another sheet's key.
        item = "item-" + hashlib.sha256(json.dumps([seed, index, system, texts]).encode()).hexdigest()[:12]
        sheet.rows.append([item, *map(_as_text, texts), *[""] * len(QUESTIONS)])
        sheet.key.append({"item": item, "system": system, "record": index + 1})
    return sheet


def _check_alignment(sources: Sequence[Row], system: str, predictions: Sequence[Row]) -> None:
    remedy = "Run `gistnlp predict` on the same input."
    if len(predictions) != len(sources):
        raise DataError(f"{system} has {len(predictions):,} predictions for {len(sources):,} records. {remedy}")
    for source, prediction in zip(sources, predictions, strict=True):
        if prediction.get("id", source.get("id")) != source.get("id"):
            raise DataError(f"{prediction.where} has another id than {source.where}. {remedy}")


def _label(row: Row) -> str:
    return Label.normalize(row.require("label", str | int | float, "a style"))


def _as_text(text: str) -> str:
    """One line in quotation marks, which no spreadsheet takes for a formula, a number or a date."""
    return f"“{' '.join(text.split())}”"


def score_sheets(sheets: Iterable[Iterable[Row]], key: Iterable[Row]) -> dict[str, Record]:
    """For each system, the mean answer to each question, and how many rows were `rated`. Blanks are ignored."""
    systems = {row.text("item"): row.text("system") for row in key}
    answers: dict[str, list[dict[str, float]]] = {system: [] for system in sorted(set(systems.values()))}
    for sheet in sheets:
        seen: set[str] = set()
        for row in sheet:
            if (item := row.text("item").strip().lower()) not in systems:
                raise DataError(f"{row.where}: the key has no {item!r}. Use the key that was written with this sheet.")
            if item in seen:
                raise DataError(f"{row.where}: {item} is rated twice. Keep a file for each rater.")
            seen.add(item)
            cells = {question: _cell(row, column) for question, column in QUESTIONS.items()}
            if given := {question: _answer(question, cell, row.where) for question, cell in cells.items() if cell}:
                answers[systems[item]].append(given)
    if not any(answers.values()):
        raise DataError(f"Nothing is rated. Fill in the columns {', '.join(map(repr, QUESTIONS.values()))}.")
    return {system: _means(rows) | {"rated": len(rows)} for system, rows in answers.items()}


def _cell(row: Row, column: str) -> str:
    if row.get(column) is None and len(row) >= len(COLUMNS):  # A shorter row has only lost its empty cells.
        raise DataError(f"{row.where}: there is no column {column!r}. Keep the sheet's header as it was written.")
    return str(row.get(column, "")).strip()


def _answer(question: str, cell: str, where: str) -> float:
    if question == "style" and cell.lower() in _ANSWERS:
        return _ANSWERS[cell.lower()]
    if question != "style" and re.fullmatch(r"[0-4]([.,]\d+)?|5([.,]0+)?", cell):
        return float(cell.replace(",", "."))
    raise DataError(f"{where}: {cell[:20]!r} is no answer to {QUESTIONS[question]!r}. Correct it, or leave it blank.")


def _means(rows: list[dict[str, float]]) -> dict[str, float]:
    columns = {question: [row[question] for row in rows if question in row] for question in QUESTIONS}
    return {question: fmean(values) for question, values in columns.items() if values}
