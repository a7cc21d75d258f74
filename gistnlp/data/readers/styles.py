"""Texts with a style."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from overrides import override
from pydantic import PositiveInt

from gistnlp.data.fields.labels import Label
from gistnlp.data.fields.text import Text, TypedText
from gistnlp.data.readers.reader import DatasetReader
from gistnlp.data.tokenizers.tokenizer import Tokenizer, WordTokenizer
from gistnlp.errors import DataError
from gistnlp.files import Record, Row, located_lines, read_json_lines, read_table, read_text

_COMPRESSED = r"(?:\.(?:gz|xz|bz2))?"
_TABLE = re.compile(rf".*\.[ct]sv{_COMPRESSED}", re.IGNORECASE)
_JSON = re.compile(rf".*\.(?:jsonl?|ndjson){_COMPRESSED}", re.IGNORECASE)
_ONE_STYLE = re.compile(
    rf"(?:.*\.)?(?P<split>train|dev|val|valid|test|reference)\.(?P<style>[^.]+)(?:\.txt)?{_COMPRESSED}", re.IGNORECASE
)
_PLAIN = re.compile(rf"(?P<style>.+)\.txt{_COMPRESSED}", re.IGNORECASE)


def style_file(path: Path) -> tuple[str, str] | None:
    """The split and the style of a file that is named as Shen et al. name theirs: `sentiment.train.0`."""
    match = _ONE_STYLE.fullmatch(path.name)
    if not match or any(pattern.fullmatch(path.name) for pattern in (_TABLE, _JSON)) or match["style"].lower() == "txt":
        return None
    return match["split"].lower(), match["style"]


def read_one_style(path: Path, style: str) -> Iterator[Row]:
    """A text on each line. What follows a tab is a rewrite of it."""
    for line, where in located_lines(read_text(path), path):
        text, *rewrites = (part.strip() for part in line.strip().split("\t"))
        yield Row({"text": text, "label": style, "references": rewrites}, where)


def read_rows(path: Path) -> Iterator[Row]:
    """The rows of a table, of JSON Lines or of one style's file, as its name says."""
    if _TABLE.fullmatch(path.name):
        return read_table(path, ["text", "label"])
    if named := style_file(path):
        return read_one_style(path, named[1])
    plain = _PLAIN.fullmatch(path.name)
    return read_one_style(path, plain["style"]) if plain else read_json_lines(path)


def read_styles(path: Path) -> Iterator[Row]:
    """The rows of a file, or of all the files in a folder."""
    files = sorted(file for file in path.glob("[!.]*") if file.is_file()) if path.is_dir() else [path]
    if len(splits := {named[0] for named in map(style_file, files) if named}) > 1:
        raise DataError(
            f"{path} holds several splits ({', '.join(sorted(splits))}). "
            f"Run `gistnlp prepare reviews OUT --from {path}`, and use the files in OUT."
        )
    for file in files:
        yield from read_rows(file)


@DatasetReader.register("styles")
class StyleReader(DatasetReader):
    """Records of `text`, its style `label`, and optionally `references`: rewrites in the style to transfer to.

    They come from JSON Lines, CSV or TSV, or from files of one style with a text on each line, which are named
    as `sentiment.train.0` or `formal.txt`. A folder stands for all the files in it.

    Args:
        tokenizer: By default `words`, in lower case and with compounds split.
        max_tokens: How many of a text's first tokens are read; `null` reads all.
        label: What the label is to the model: an `input` to transfer, a classifier's `target`, or `unused`.
        keep_text: Also give the model each `text` as it was typed, which the style editor needs to make a prediction.
    """

    def __init__(
        self,
        tokenizer: Tokenizer | None = None,
        max_tokens: PositiveInt | None = 200,
        label: Literal["input", "target", "unused"] = "input",
        keep_text: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(tokenizer or WordTokenizer(split_compounds=True), **kwargs)
        labels = {} if label == "unused" else {"label": Label(target=label == "target")}
        typed = {"text": TypedText(self.tokenizer)} if keep_text else {}
        self.fields = {"tokens": Text(max_tokens, source_key="text"), **labels, **typed}
        self.needs_label = label == "input"

    @override
    def _read(self, path: Path) -> Iterator[Record]:
        return map(self.parse_row, read_styles(path))

    @override
    def _label_advice(self, name: str) -> str:
        file = Path(name)
        if not (style_file(file) or _PLAIN.fullmatch(file.name) or file.is_dir()):
            return ""
        return (
            " The texts of a plain text file take their style from its name. Name it STYLE.txt, after the style that "
            "they are in now, or give a CSV or JSON Lines file with `text` and `label`."
        )

    @override
    def parse(self, row: Row) -> Record:
        record = {"tokens": row.text("text"), "label": row.get("label")}
        if "text" in self.fields:
            record["text"] = record["tokens"]
        if self.needs_label and not Label.normalize(row.require("label", str | int | float, "the text's style")):
            raise DataError(f"{row.where}: the field 'label' is empty. Give the style that the text is in.")
        references = [text for text in row.texts("references") if text.strip()]
        return record | {"references": references} if references else record
