"""Sentences that have a tag for each word."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from overrides import override
from pydantic import Field

from gistnlp.data.fields.labels import Tags
from gistnlp.data.fields.text import Text
from gistnlp.data.readers.reader import DatasetReader
from gistnlp.errors import DataError
from gistnlp.files import STANDARD_INPUT, Record, Row, bad_row, display_name, read_text

Delimiter = Annotated[str, Field(min_length=1)]


class TaggedReader(DatasetReader):
    """Sentences in a text format that a subclass reads, or in JSON Lines."""

    fields = {"tokens": Text(), "tags": Tags()}
    tag_label = "ner"

    @override
    def _read(self, path: Path) -> Iterator[Record]:
        is_json = path == STANDARD_INPUT or {".jsonl", ".json"} & set(map(str.lower, path.suffixes))
        return super()._read(path) if is_json else self._read_sentences(path)

    def _read_sentences(self, path: Path) -> Iterator[Record]:
        raise NotImplementedError

    @override
    def parse(self, row: Row) -> Record:
        if row.get("tokens") is not None:
            tokens = row.require("tokens", list, "a list")
        else:
            tokens = self.tokenizer.tokenize(row.text("sentence" if row.get("text") is None else "text"))
        tags = row.get("tags", row.get(f"{self.tag_label}_tags"))  # The second is as in Hugging Face's datasets.
        if isinstance(tags, list) and len(tags) != len(tokens):
            raise DataError(f"{row.where}: there are {len(tokens)} tokens but {len(tags)} tags.")
        return {"tokens": tokens, "tags": tags}


@DatasetReader.register("sequence_tagging")
class SequenceTaggingReader(TaggedReader):
    """A sentence on each line, as `word###TAG` pairs.

    Standard input and files named `.jsonl` or `.json` hold JSON Lines instead: a `sentence` or a list of
    `tokens`, and a list of `tags`.

    Args:
        word_tag_delimiter: The separator between a word and its tag.
        token_delimiter: The separator between two pairs. By default, white space.
    """

    def __init__(
        self, word_tag_delimiter: Delimiter = "###", token_delimiter: Delimiter | None = None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.word_tag_delimiter, self.token_delimiter = word_tag_delimiter, token_delimiter

    @override
    def _read_sentences(self, path: Path) -> Iterator[Record]:
        for number, line in enumerate(io.StringIO(read_text(path), newline=None), start=1):
            where = f"{display_name(path)}, line {number}"
            try:
                pairs = [self._split(pair, where) for pair in line.split(self.token_delimiter) if pair.strip()]
            except DataError as error:
                yield bad_row(error)
                continue
            if pairs:
                yield Row({"tokens": [word for word, _ in pairs], "tags": [tag for _, tag in pairs]}, where)

    def _split(self, pair: str, where: str) -> tuple[str, str]:
        word, _, tag = (part.strip() for part in pair.rpartition(self.word_tag_delimiter))
        if not word or not tag:
            raise DataError(
                f"{where}: {pair[:40]!r} is not a word, then {self.word_tag_delimiter!r}, then a tag. "
                "Check word_tag_delimiter and token_delimiter. JSON Lines need a name that ends in .jsonl."
            )
        return word, tag
