"""Texts that each have one label."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from overrides import override
from pydantic import PositiveInt

from gistnlp.data.fields.labels import Label, NumberedLabel
from gistnlp.data.fields.text import Cut, FittedText, Text, shortener_for
from gistnlp.data.readers.reader import DatasetReader
from gistnlp.errors import ConfigurationError, DataError
from gistnlp.files import (
    Record,
    Row,
    bad_row,
    decode_text,
    display_name,
    located_lines,
    read_bytes,
    read_json_lines,
    read_table,
)

logger = logging.getLogger(__name__)


def _read_fdu_mtl(path: Path) -> Iterator[Row]:
    data = read_bytes(path)
    try:
        text = decode_text(data, display_name(path))
    except DataError:  # dvd.task.train is published with one broken line.
        text = data.decode("utf-8-sig", errors="replace")
        logger.warning("%s has bytes that are not UTF-8. They are read as U+FFFD.", display_name(path))
    for line, where in located_lines(text, path):
        label, tab, review = line.partition("\t")
        if not tab or len(label.split()) > 1:
            yield bad_row(DataError(f"{where}: expected a label, a tab, and then the text."))
        elif (label.lower(), review.strip().lower()) != ("label", "text"):
            yield Row({"label": label, "text": review}, where)


_SUFFIXES = {".csv": "table", ".tsv": "table", ".task": "fdu_mtl"}


@DatasetReader.register("classification")
class ClassificationReader(DatasetReader):
    """A text and its label, from JSON Lines, a CSV or TSV file with a header, or FDU-MTL's `label<TAB>text`.

    Args:
        text_key: The text's field or column. Where a record lacks it, `text` or `sentence` is read.
        label_key: The label's field or column. Where a record lacks it, `label` is read.
        max_sequence_length: How many of a text's first tokens are read.
        skip_label_indexing: Labels are the numbers 0, 1, 2..., and each is its own id.
        format: The layout of every file. By default `table` for `.csv` and `.tsv`, `fdu_mtl` for `.task.*`,
            and otherwise `jsonl`.
        cut: How a text is shortened to `max_sequence_length` or the tokenizer's `max_length`. `end` truncates it, and
            `gist` drops the sentences that the word detector finds least important.
    """

    def __init__(
        self,
        text_key: str = "text",
        label_key: str = "label",
        max_sequence_length: PositiveInt | None = None,
        skip_label_indexing: bool = False,
        format: Literal["jsonl", "table", "fdu_mtl"] | None = None,
        cut: Cut = "end",
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.text_key, self.label_key, self.format = text_key, label_key, format
        self._shortener = shortener_for(cut)
        text = Text(max_sequence_length, source_key=text_key)
        if self._shortener:
            if not (limits := list(filter(None, [max_sequence_length, self.tokenizer._max_length]))):
                raise ConfigurationError("cut is 'gist', but there is no limit to cut to. Set max_sequence_length.")
            text = FittedText(self._shortener, min(limits), text_key)
        self.fields = {"tokens": text, "label": (NumberedLabel if skip_label_indexing else Label)(source_key=label_key)}

    @override
    def _read(self, path: Path) -> Iterator[Record]:
        named = [_SUFFIXES[suffix] for suffix in map(str.lower, path.suffixes) if suffix in _SUFFIXES]
        layout = self.format or ["jsonl", *named][-1]
        if layout == "table":
            return map(self.parse_row, read_table(path, [self.text_key, self.label_key, "text", "sentence", "label"]))
        return map(self.parse_row, _read_fdu_mtl(path) if layout == "fdu_mtl" else read_json_lines(path))

    @override
    def parse(self, row: Row) -> Record:
        key = next((key for key in (self.text_key, "text", "sentence") if row.get(key) is not None), self.text_key)
        return {"tokens": row.text(key), "label": row.get(self.label_key, row.get("label"))}


@DatasetReader.register("text_classification_json")
class TextClassificationJsonReader(ClassificationReader):
    """AllenNLP's name for the `classification` reader. It reads JSON Lines, whatever the file's name.

    Args:
        segment_sentences: Only `false`. No built-in model reads a text as a list of sentences.
    """

    def __init__(self, segment_sentences: Literal[False] = False, **kwargs: Any) -> None:
        super().__init__(**{"format": "jsonl", **kwargs})
