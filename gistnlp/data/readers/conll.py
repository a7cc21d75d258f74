"""The column files of the CoNLL shared tasks on chunking (2000) and named entities (2003)."""

import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal

from overrides import override

from gistnlp.config import note_unneeded
from gistnlp.data.fields.labels import Label, Tags
from gistnlp.data.fields.text import Text
from gistnlp.data.readers.reader import DatasetReader
from gistnlp.data.readers.tagged import TaggedReader
from gistnlp.data.tag_schemes import convert, is_tag
from gistnlp.errors import DataError
from gistnlp.files import Record, Row, bad_row, display_name, read_text, split_lines


class _ConllReader(TaggedReader):
    """A word and its tags on each line, separated by spaces or tabs, and a blank line after each sentence.

    Args:
        feature_labels: No effect: the built-in taggers read only the words.
        convert_to_coding_scheme: Rewrite the tags of spans in this scheme, whichever scheme the file has.
        coding_scheme: `BIOUL` converts the tags to that scheme. The other values leave them as they are.
        label_namespace: The vocabulary's namespace of the tags.
    """

    columns: ClassVar[tuple[str, ...]]

    def __init__(
        self,
        tag_label: str,
        feature_labels: Sequence[Literal["pos", "chunk", "ner"]] = (),
        convert_to_coding_scheme: Literal["BIO", "BIOUL"] | None = None,
        coding_scheme: Literal["IOB1", "BIO", "BIOUL"] | None = None,
        label_namespace: str = "labels",
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        note_unneeded("the taggers read only the words", feature_labels=feature_labels)
        self.tag_label = tag_label
        self.scheme = convert_to_coding_scheme or (coding_scheme if coding_scheme == "BIOUL" else None)
        self.fields = {"tokens": Text(), "tags": Tags(label_namespace)}

    @override
    def _read_sentences(self, path: Path) -> Iterator[Record]:
        name, width = display_name(path), 0
        lines = enumerate(map(_cells, split_lines(read_text(path))), start=1)
        for is_sentence, group in itertools.groupby(lines, lambda line: line[1][0] not in ("", "-DOCSTART-")):
            if is_sentence:
                numbers, rows = zip(*group, strict=True)
                width = width or len(rows[0])
                try:
                    record = self._sentence(rows, width, [f"{name}, line {number}" for number in numbers])
                except DataError as error:
                    record = bad_row(error)
                yield self.parse_row(record)

    def _sentence(self, rows: Sequence[list[str]], width: int, places: list[str]) -> Row:
        for cells, where in zip(rows, places, strict=True):
            if len(cells) != width:
                raise DataError(
                    f"{where}: there are {len(cells)} columns, but the file's first line has {width}. Write a word and "
                    "its tags on each line, and nothing else. JSON Lines need a name that ends in .jsonl."
                )
        words, *tags = map(list, zip(*rows, strict=True))
        if not tags:
            return Row({"tokens": words}, places[0])
        if width == len(self.columns):
            return Row({"tokens": words, "tags": tags[self.columns.index(self.tag_label) - 1]}, places[0])
        if self.tag_label != self.columns[-1]:
            raise DataError(f"{places[0]}: tag_label {self.tag_label!r} needs the columns {', '.join(self.columns)}.")
        return Row({"tokens": words, "tags": tags[-1]}, places[0])

    @override
    def parse(self, row: Row) -> Record:
        record = super().parse(row)
        if self.scheme and self.tag_label != "pos" and isinstance(record["tags"], list):
            tags = list(map(Label.normalize, record["tags"]))
            for tag in itertools.filterfalse(is_tag, tags):
                raise DataError(
                    f"{row.where}: the tag {tag!r} cannot be converted to {self.scheme}. Write `O`, or a prefix and a "
                    "kind, such as `B-PER`."
                )
            record["tags"] = convert(tags, self.scheme)
        return record


def _cells(line: str) -> list[str]:
    """A line's columns. Where tabs separate them, a word may have a space in it."""
    line = line.strip(" \t\r")
    return re.split(r" *\t[ \t]*" if "\t" in line else " +", line) if line.strip() else [""]


@DatasetReader.register("conll2003")
class Conll2003Reader(_ConllReader):
    """CoNLL-2003's columns: a word, its part of speech, its chunk tag and its entity tag.

    In a file with another number of columns, the last is the entity tag. Standard input and files named `.jsonl` or
    `.json` hold JSON Lines instead: a `sentence` or a list of `tokens`, and a list of `tags`.

    Args:
        tag_label: The column to predict.
    """

    columns = ("word", "pos", "chunk", "ner")

    def __init__(self, tag_label: Literal["ner", "pos", "chunk"] = "ner", **kwargs: Any) -> None:
        super().__init__(tag_label, **kwargs)


@DatasetReader.register("conll2000")
class Conll2000Reader(_ConllReader):
    """CoNLL-2000's columns: a word, its part of speech and its chunk tag. Otherwise it is like `conll2003`.

    Args:
        tag_label: The column to predict.
    """

    columns = ("word", "pos", "chunk")

    def __init__(self, tag_label: Literal["chunk", "pos"] = "chunk", **kwargs: Any) -> None:
        super().__init__(tag_label, **kwargs)
